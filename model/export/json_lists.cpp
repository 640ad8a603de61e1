#include "model/export/json_lists.h"

#include "model/base/text.h"
#include "model/table/writers.h"

namespace kernlane {

void JsonElements::addNumber(std::int64_t number)
{
    const fmt::format_int digits(number);
    m_text.append(digits.data(), digits.size());
}

void JsonElements::addJson(std::string_view json)
{
    m_text += json;
    if (contains(json, "\n") || contains(json, "\r")) {
        std::replace_if(
            m_text.end() - std::ssize(json), m_text.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    }
}

JsonLists::JsonLists(
    std::string_view head, const std::function<void(std::string_view)>& write, const ExportJob& job, Packing packing)
    : m_write(write)
    , m_job(job)
    , m_packing(packing)
{
    addText(head);
    if (packing == Packing::Gzip) {
        write(GzipFrame::header());
    }
}

void JsonLists::beginList(std::string_view name)
{
    add(",\n\"{}\":[", name);
    m_isListEmpty = true;
}

void JsonLists::finish()
{
    addText("}\n");
    writeOwnText();
    if (m_packing == Packing::Gzip) {
        m_write(m_gzip.trailer());
    }
}

void JsonLists::writeIfFull()
{
    if (m_text.size() > 1U << 20U) {
        throwIfStopped(m_job.stop());
        writeOwnText();
    }
}

void JsonLists::addRows(std::size_t count, const std::function<void(JsonElements&, std::size_t, std::size_t)>& add)
{
    writeOwnText();
    const auto prepare = [&](JsonElements& piece, std::size_t first, std::size_t end) {
        piece.m_isListEmpty = m_isListEmpty && first == 0;
        add(piece, first, end);
        pack(piece);
    };
    m_job.writeInPieces<JsonElements>(count, prepare, [this](JsonElements& piece) { writePacked(piece); });
    m_isListEmpty = m_isListEmpty && count == 0;
}

void JsonLists::addTable(std::string_view name, const Table& table)
{
    std::vector<std::string> keys;
    std::ranges::transform(
        table.columns, std::back_inserter(keys), [](const Column& column) { return jsonString(column.name) + ':'; });
    beginList(name);
    addRows(table.rowCount, [&](JsonElements& out, std::size_t first, std::size_t end) {
        for (std::size_t row = first; row < end; ++row) {
            throwIfStopped(m_job.stop());
            out.beginElement();
            out.addText("{");
            std::string_view comma;
            for (std::size_t index = 0; index < keys.size(); ++index) {
                if (const Cell cell = table.columns[index].cell(row); !isEmpty(cell)) {
                    out.addText(std::exchange(comma, ","));
                    out.addText(keys[index]);
                    out.addJson(jsonOfCell(cell, table.columns[index].type));
                }
            }
            out.addText("}");
        }
    });
    endList();
}

void JsonLists::pack(JsonElements& elements) const
{
    if (m_packing == Packing::Gzip) {
        elements.m_deflated.assign(elements.m_text);
    }
}

void JsonLists::writePacked(JsonElements& elements)
{
    if (m_packing == Packing::Gzip) {
        m_gzip.count(elements.m_deflated);
    }
    m_write(m_packing == Packing::Gzip ? elements.m_deflated.bytes() : elements.m_text);
    elements.m_text.clear();
}

void JsonLists::writeOwnText()
{
    pack(*this);
    writePacked(*this);
}

} // namespace kernlane

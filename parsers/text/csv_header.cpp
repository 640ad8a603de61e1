#include "parsers/text/csv_header.h"

#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

std::string columnKey(std::string_view name)
{
    // Removing all non-ASCII bytes also removes a spreadsheet's no-break spaces and stray byte order marks.
    std::string key = lowered(name);
    std::erase_if(
        key, [](char c) { return isSpace(c) || c == '_' || c == '-' || static_cast<unsigned char>(c) >= 0x80; });
    return key;
}

} // namespace

std::optional<CsvHeader> CsvHeader::find(PeekStream& in, Test test)
{
    constexpr std::size_t searchedBytes = 262'144;
    constexpr std::size_t searchedLines = 50;
    const std::string_view head = in.peek(searchedBytes);
    const std::size_t firstBreak = head.find_first_of("\r\n");
    const bool endsInReturn = firstBreak != std::string_view::npos && head[firstBreak] == '\r'
        && !head.substr(firstBreak).starts_with("\r\n") && !head.substr(firstBreak).starts_with("\r\r\n");

    CsvHeader header;
    header.m_dialect.lineEnd = endsInReturn ? '\r' : '\n';
    CsvCells cells;
    while (header.m_byteCount < head.size() && header.m_lineCount < searchedLines) {
        std::string_view line = head.substr(header.m_byteCount);
        line = line.substr(0, std::min(line.find(header.m_dialect.lineEnd), line.size() - 1) + 1);
        header.m_byteCount += line.size();
        ++header.m_lineCount;
        for (const char delimiter : {',', ';', '\t', '|'}) {
            cells.split(line, delimiter);
            header.m_dialect.delimiter = delimiter;
            header.m_names.clear();
            header.m_keys.clear();
            std::ranges::transform(cells.all(), std::back_inserter(header.m_names), validUtf8);
            std::ranges::transform(cells.all(), std::back_inserter(header.m_keys), columnKey);
            if (test(header)) {
                return header;
            }
        }
    }
    return std::nullopt;
}

CsvHeader CsvHeader::recognised(PeekStream& in, Test test)
{
    if (std::optional<CsvHeader> header = find(in, test)) {
        return std::move(*header);
    }
    throw std::logic_error("a CSV reader was given a file that it did not recognise");
}

CsvColumn CsvHeader::column(std::initializer_list<std::string_view> names) const
{
    for (const std::string_view name : names) {
        const auto found = std::ranges::find(m_keys, columnKey(name));
        if (found != m_keys.end()) {
            return static_cast<std::size_t>(found - m_keys.begin());
        }
    }
    return std::nullopt;
}

std::size_t CsvHeader::require(std::string_view name, std::string_view advice) const
{
    if (const CsvColumn found = column({name})) {
        return *found;
    }
    const std::string present = fmt::format("{}", fmt::join(m_names, ", "));
    throw InputError(FilePosition::row(m_lineCount - 1),
        fmt::format("no \"{}\" column among {}", name, elided(present, 200)), std::string(advice));
}

} // namespace kernlane

#include "parsers/formats/database/tables.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/export/chrome_json.h"
#include "model/sql/schema.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::database {
namespace {

class JsonTables final : public Tables {
public:
    JsonTables(PeekStream& in, const std::stop_token& stop)
        : m_in(in)
        , m_stop(stop)
    {
    }

    void open(std::string_view table) override
    {
        if (table == "counters") {
            m_kind = Kind::Counters;
            return;
        }
        m_kind = table == "events" ? Kind::Events : Kind::Rows;
        // The line that opens a list, `"name":[`, is an object once it is closed.
        const std::string_view list = m_kind == Kind::Events ? "traceEvents" : table;
        while (!line().ends_with('[') || !JsonView(fmt::format("{{{}]}}", line()))[list]) {
            readLine();
        }
        readLine();
    }

    bool next() override
    {
        for (; !line().starts_with(']'); readLine()) {
            parseLine();
            if (m_kind == Kind::Events && member("ph").text() == "C") {
                return false;
            }
            // Events with no id exist only for other viewers.
            if (m_kind != Kind::Events || member("event_id")) {
                readLine();
                return true;
            }
        }
        return false;
    }

    std::optional<Cell> value(std::string_view column) override
    {
        if (m_kind != Kind::Rows) {
            return valueOfEvent(column);
        }
        const JsonView found = member(column);
        if (found.isString() || found.isContainer()) {
            return Cell(std::string_view(m_text = found.text()));
        }
        if (const std::optional<std::int64_t> integer = parseInteger(found.json())) {
            return *integer;
        }
        return column.ends_with("_ns") ? timeIn(found, unitNs) : toCell(found.real());
    }

private:
    enum class Kind : std::uint8_t { Rows, Events, Counters };

    [[nodiscard]] std::string_view line() const { return trimmed(m_line); }

    void readLine()
    {
        m_lineNumber += 1;
        throwIfStopped(m_stop);
        for (std::size_t size = 1024;; size *= 2) {
            const std::string_view ahead = m_in.peek(size);
            if (constexpr std::size_t longestExportLine = 1U << 30U; size > longestExportLine) {
                throw InputError(FilePosition::row(m_lineNumber - 1),
                    "the line is longer than 1 GiB, which is the limit", "Export the trace as .sqlite.");
            }
            if (ahead.empty()) {
                throw InputError(FilePosition::row(m_lineNumber - 1),
                    m_in.fault().empty() ? "the export is cut short" : m_in.fault(), "Copy or export it again.");
            }
            if (const std::size_t end = ahead.find('\n'); end != std::string_view::npos || ahead.size() < size) {
                m_line = ahead.substr(0, end);
                m_in.skip(std::min(m_line.size() + 1, ahead.size()));
                return;
            }
        }
    }

    void parseLine()
    {
        m_row = line().substr(0, line().size() - (line().ends_with(',') ? 1 : 0));
        m_members = JsonView(m_row).members();
        if (m_members.empty()) {
            throw InputError(FilePosition::row(m_lineNumber - 1),
                m_in.peek(1).empty() ? "the export is cut short"
                                     : "the export is damaged: the line is not a JSON object",
                "Copy or export it again.");
        }
    }

    [[nodiscard]] JsonView member(std::string_view key) const { return findMember(m_members, key); }

    static std::optional<Cell> timeIn(JsonView value, const TimeUnit& unit)
    {
        if (!value) {
            return Cell();
        }
        const std::optional<std::int64_t> time = parseScaled(value.json(), unit.exponent);
        return time ? std::optional<Cell>(Picoseconds(*time)) : std::nullopt;
    }

    std::optional<Cell> valueOfEvent(std::string_view column)
    {
        if (column == "start_ns" || column == "time_ns" || column == "duration_ns") {
            return timeIn(member(column == "duration_ns" ? "dur" : "ts"), unitUs);
        }
        if (column == "track_id") {
            const std::int64_t tid = member("tid").integer().valueOr(0);
            return tid > 0 ? Cell(tid - 1) : Cell();
        }
        if (column == "id" || column == "source_id") {
            return toCell(member(column == "id" ? "event_id" : column).integer());
        }
        if (column == "value") {
            return toCell(member("args")["value"].real());
        }
        m_text = member(column == "category" ? "cat" : column).text();
        return column == "form" && m_text.empty() ? sliceFormNames.front() : toCell(m_text);
    }

    PeekStream& m_in;
    const std::stop_token& m_stop;
    Kind m_kind = Kind::Rows;
    /// The line after the current row.
    std::string m_line;
    std::uint64_t m_lineNumber = 0;
    std::string m_row;
    std::vector<JsonMember> m_members;
    std::string m_text;
};

} // namespace

std::optional<std::int64_t> jsonExportVersion(PeekStream& in)
{
    const std::string_view head = in.peek(64);
    const std::string_view line = trimmed(head.substr(0, head.find('\n')));
    if (!line.starts_with(chromeExportMark) || !line.ends_with(',')) {
        return std::nullopt;
    }
    return parseInteger(line.substr(chromeExportMark.size(), line.size() - chromeExportMark.size() - 1));
}

std::unique_ptr<Tables> openJsonTables(PeekStream& in, const std::stop_token& stop)
{
    return std::make_unique<JsonTables>(in, stop);
}

} // namespace kernlane::database

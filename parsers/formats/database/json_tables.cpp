#include "parsers/formats/database/json_tables.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/chrome_json.h"
#include "model/sql/schema.h"

#include <fmt/core.h>
#include <simdjson.h>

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
        const std::string heading = fmt::format("\"{}\":[", m_kind == Kind::Events ? "traceEvents" : table);
        while (line() != heading) {
            readLine();
        }
        readLine();
    }

    bool next() override
    {
        for (; !line().starts_with(']'); readLine()) {
            if (m_kind == Kind::Events && line().starts_with(R"({"ph":"C")")) {
                return false;
            }
            parseLine();
            // The events with no id are for other viewers.
            if (m_kind != Kind::Events || member("event_id") != nullptr) {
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
        const Member* found = member(column);
        if (found == nullptr || found->isText) {
            return found != nullptr ? Cell(found->value) : Cell();
        }
        if (const std::optional<std::int64_t> integer = parseInteger(found->value)) {
            return *integer;
        }
        return column.ends_with("_ns") ? timeIn(found, unitNs) : toCell(parseReal(found->value));
    }

private:
    enum class Kind : std::uint8_t { Rows, Events, Counters };

    struct Member {
        std::string_view name;
        /// A string's content, a container's JSON or a number's digits.
        std::string_view value;
        bool isText = false;
    };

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
        m_parsed = line().substr(0, line().size() - (line().ends_with(',') ? 1 : 0));
        const std::size_t length = m_parsed.size();
        m_parsed.resize(length + simdjson::SIMDJSON_PADDING, ' ');
        m_members.clear();
        try {
            simdjson::ondemand::document document = m_parser.iterate(m_parsed.data(), length, m_parsed.size());
            for (simdjson::ondemand::field field : document.get_object()) {
                m_members.push_back(memberOf(field));
            }
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::MEMALLOC) {
                throw std::bad_alloc();
            }
            throw InputError(FilePosition::row(m_lineNumber - 1),
                m_in.peek(1).empty() ? "the export is cut short" : "the export is damaged: this is no JSON object",
                "Copy or export it again.");
        }
    }

    static Member memberOf(simdjson::ondemand::field& field)
    {
        const std::string_view name = field.unescaped_key();
        simdjson::ondemand::value value = field.value();
        const std::string_view token = trimmed(value.raw_json_token());
        if (token.starts_with('"')) {
            return {name, value.get_string(), true};
        }
        if (token.starts_with('{')) {
            return {name, trimmed(value.get_object().value().raw_json()), true};
        }
        if (token.starts_with('[')) {
            return {name, trimmed(value.get_array().value().raw_json()), true};
        }
        return {name, token};
    }

    [[nodiscard]] const Member* member(std::string_view name) const
    {
        const auto found = std::ranges::find(m_members, name, &Member::name);
        return found != m_members.end() ? &*found : nullptr;
    }

    static std::optional<Cell> timeIn(const Member* found, const TimeUnit& unit)
    {
        if (found == nullptr) {
            return Cell();
        }
        const std::optional<std::int64_t> time = parseScaled(found->value, unit.exponent);
        return time ? std::optional<Cell>(Picoseconds(*time)) : std::nullopt;
    }

    [[nodiscard]] std::optional<Cell> valueOfEvent(std::string_view column) const
    {
        const auto textOf = [&](std::string_view name) {
            const Member* found = member(name);
            return found != nullptr ? found->value : std::string_view();
        };
        if (column == "start_ns" || column == "time_ns" || column == "duration_ns") {
            return timeIn(member(column == "duration_ns" ? "dur" : "ts"), unitUs);
        }
        if (column == "track_id") {
            const std::int64_t tid = parseInteger(textOf("tid")).value_or(0);
            return tid > 0 ? Cell(tid - 1) : Cell();
        }
        if (column == "id" || column == "source_id") {
            return toCell(Maybe<std::int64_t>(parseInteger(textOf(column == "id" ? "event_id" : column))));
        }
        if (column == "form") {
            return textOf(column).empty() ? sliceFormNames.front() : textOf(column);
        }
        if (column == "value") {
            const std::string_view number = textOf("args").substr(textOf("args").find(':') + 1);
            return toCell(parseReal(number.substr(0, number.find('}'))));
        }
        return toCell(textOf(column == "category" ? "cat" : column));
    }

    PeekStream& m_in;
    const std::stop_token& m_stop;
    Kind m_kind = Kind::Rows;
    /// The one after the current row.
    std::string m_line;
    std::uint64_t m_lineNumber = 0;
    std::string m_parsed;
    simdjson::ondemand::parser m_parser;
    std::vector<Member> m_members;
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

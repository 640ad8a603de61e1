#include "model/sql/shortcut_columns.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/text.h"
#include "model/reports/contents/trace_tables.h"
#include "model/sql/connection.h"
#include "model/trace/arguments.h"
#include "model/trace/record_members.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <sqlite3.h>

#include <algorithm>
#include <charconv>

namespace kernlane {
namespace {

/// Where a row's `args` come from.
struct RowRecord {
    std::uint32_t source = 0;
    Maybe<RecordId> record;
    /// Known if the event that ended this slice has arguments too.
    Maybe<SliceId> mergedSlice;
};
using RecordOfRow = std::function<RowRecord(std::size_t row)>;

RecordOfRow recordsOfTable(std::string_view name, const Table& table, const SelectionPtr& selection)
{
    if (name == "launches") {
        return [selection](std::size_t row) {
            const LaunchRef ref = selection->launches[row].ref;
            return RowRecord{ref.source, selection->trace->field(ref, &Launch::record)};
        };
    }
    if (name == "signposts") {
        return [selection, refs = signpostsInScope(*selection)](std::size_t row) {
            return RowRecord{refs[row].source, selection->trace->signpost(refs[row]).record};
        };
    }
    return [selection, idOf = table.column("id").cell, sourceOf = table.column("source_id").cell](std::size_t row) {
        const auto index = static_cast<std::uint32_t>(std::get<std::int64_t>(sourceOf(row)));
        const auto slice = static_cast<SliceId>(std::get<std::int64_t>(idOf(row)) - selection->trace->eventId({index}));
        const Source& source = selection->trace->source(index);
        const bool isMerged
            = std::ranges::binary_search(source.endRecords, slice, {}, &std::pair<SliceId, RecordId>::first);
        return RowRecord{index, source.slices[slice].record, isMerged ? slice : Maybe<SliceId>()};
    };
}

/// The values of one argument in some rows.
struct ArgumentValues {
    /// By row, an index in `cells`. Most events lack most arguments, so the first cell is NULL.
    std::vector<std::uint16_t> places;
    std::vector<Cell> cells{Cell()};
    StringPool texts;
};

/// Gives the values of SQLite's `args ->> 'key'`, on one thread.
class ArgumentExtractor {
public:
    ArgumentExtractor(const Trace& trace, std::string_view key)
        : m_trace(trace)
        , m_key(key)
    {
    }

    /// A text lasts until the next call.
    Cell valueOf(const RowRecord& row)
    {
        if (row.mergedSlice) {
            return converted(m_merged.of(SliceRef{row.source, *row.mergedSlice})[m_key]);
        }
        if (!row.record) {
            return {};
        }
        if (!m_records || m_source != row.source) {
            m_source = row.source;
            m_records.emplace(m_trace.source(row.source).records, std::vector{std::string(m_key)});
        }
        m_records->moveTo(*row.record);
        return converted((*m_records)[0]);
    }

private:
    Cell converted(JsonView value)
    {
        const std::string_view json = value.json();
        if (!value) {
            return {};
        }
        if (value.isContainer() || (value.isString() && !contains(json, "\\"))) {
            return value.isString() ? json.substr(1, json.size() - 2) : json;
        }
        std::int64_t integer = 0;
        if (const auto [end, error] = std::from_chars(json.data(), json.data() + json.size(), integer);
            error == std::errc() && end == json.data() + json.size()) {
            return integer;
        }
        // SQLite has its own ways with reals and escapes.
        if (!m_connection) {
            m_conversion = m_connection.emplace(std::stop_token()).prepare("SELECT ? ->> '$'");
        }
        sqlite3_reset(m_conversion.handle());
        m_conversion.bind(0, json);
        m_conversion.step();
        return m_conversion.value(0);
    }

    const Trace& m_trace;
    std::string_view m_key;
    ArgumentReader m_merged{m_trace};
    std::uint32_t m_source = 0;
    std::optional<RecordMembers> m_records;
    std::optional<Connection> m_connection;
    Statement m_conversion{nullptr};
};

/// Reads an argument for a stretch of rows when a query first asks for one of them.
class ArgumentColumn {
public:
    ArgumentColumn(TracePtr trace, std::string key, RecordOfRow recordOf, std::size_t rowCount, unsigned threads,
        std::stop_token stop)
        : m_trace(std::move(trace))
        , m_key(std::move(key))
        , m_recordOf(std::move(recordOf))
        , m_rowCount(rowCount)
        , m_threads(threads)
        , m_stop(std::move(stop))
        , m_pieces((rowCount + rowsInPiece - 1) / rowsInPiece)
    {
    }

    Cell operator()(std::size_t row)
    {
        const std::unique_ptr<ArgumentValues>& piece = m_pieces[row / rowsInPiece];
        if (!piece) {
            readStretchOf(row / rowsInPiece);
        }
        return piece->cells[piece->places[row % rowsInPiece]];
    }

private:
    void readStretchOf(std::size_t piece)
    {
        const std::size_t length = 8 * std::size_t{std::max(m_threads, 1U)};
        const std::size_t first = piece / length * length;
        const std::size_t count = std::min(length, m_pieces.size() - first);
        parallelFor(count > 1 ? m_threads : 1, count, [&](std::size_t index) { readPiece(first + index); });
    }

    void readPiece(std::size_t piece)
    {
        auto values = std::make_unique<ArgumentValues>();
        std::optional<ArgumentExtractor>& kept = m_extractors.local();
        ArgumentExtractor& extractor = kept ? *kept : kept.emplace(*m_trace, m_key);
        const std::size_t end = std::min((piece + 1) * rowsInPiece, m_rowCount);
        for (std::size_t row = piece * rowsInPiece; row < end; ++row) {
            throwIfStopped(m_stop);
            Cell cell = extractor.valueOf(m_recordOf(row));
            if (auto* text = std::get_if<std::string_view>(&cell)) {
                *text = text->empty() ? "" : values->texts[values->texts.intern(*text)];
            }
            values->places.push_back(static_cast<std::uint16_t>(isEmpty(cell) ? 0 : values->cells.size()));
            if (!isEmpty(cell)) {
                values->cells.push_back(cell);
            }
        }
        values->cells.shrink_to_fit();
        m_pieces[piece] = std::move(values);
    }

    static constexpr std::size_t rowsInPiece = 16'384;

    TracePtr m_trace;
    std::string m_key;
    RecordOfRow m_recordOf;
    std::size_t m_rowCount;
    unsigned m_threads;
    std::stop_token m_stop;
    std::vector<std::unique_ptr<ArgumentValues>> m_pieces;
    tbb::enumerable_thread_specific<std::optional<ArgumentExtractor>> m_extractors;
};

/// Adds as SQLite does, so that a sum of reals is rounded alike.
std::function<Cell(std::size_t)> endsOfRows(const Table& table)
{
    return [startOf = table.column("start_ns").cell, durationOf = table.column("duration_ns").cell](std::size_t row) {
        const Cell start = sqlValue(startOf(row));
        const Cell duration = sqlValue(durationOf(row));
        if (isEmpty(start) || isEmpty(duration)) {
            return Cell();
        }
        const auto* wholeStart = std::get_if<std::int64_t>(&start);
        const auto* wholeDuration = std::get_if<std::int64_t>(&duration);
        return wholeStart != nullptr && wholeDuration != nullptr ? Cell(*wholeStart + *wholeDuration)
                                                                 : Cell(numberIn(start) + numberIn(duration));
    };
}

} // namespace

void addShortcutColumns(
    SqlTable& table, const SelectionPtr& selection, std::span<const Shortcut> shortcuts, unsigned threads)
{
    if (table.name != "launches" && table.name != "events" && table.name != "signposts") {
        return;
    }
    std::vector<std::string> keys;
    for (const Shortcut& shortcut : shortcuts) {
        if (std::ranges::count(table.hiddenColumns, shortcut.column) == 0) {
            table.hiddenColumns.push_back(shortcut.column);
            keys.push_back(shortcut.key);
        }
    }
    table.load = [load = table.load, name = table.name, stop = table.stop, selection, keys, threads] {
        Table loaded = load();
        for (const std::string& key : keys) {
            Column column{.type = ColumnType::Number, .cell = endsOfRows(loaded)};
            if (!key.empty()) {
                const auto values = std::make_shared<ArgumentColumn>(
                    selection->trace, key, recordsOfTable(name, loaded, selection), loaded.rowCount, threads, stop);
                column.cell = [values](std::size_t row) { return (*values)(row); };
            }
            loaded.columns.push_back(std::move(column));
        }
        return loaded;
    };
}

} // namespace kernlane

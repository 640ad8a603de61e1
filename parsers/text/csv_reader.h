#pragma once

#include "model/base/parallel.h"
#include "model/base/text.h"
#include "parsers/format.h"
#include "parsers/text/csv_header.h"

namespace kernlane {

/// What one worker gathers from one chunk, besides its rows.
struct CsvBatch {
    StringPool strings;
    RecordStore records;
    Diagnostics diagnostics;
    std::size_t rowCount = 0;
    bool isCutShort = false;
};

/// The mark can differ between columns, because a spreadsheet rewrites only the columns that it reads as numbers.
enum class DecimalMark : std::uint8_t {
    Unknown,
    /// Unknown, but the file's delimiter is not a comma, so "1.234" may be an integer with a thousands separator.
    PerhapsComma,
    Point,
    Comma,
    /// This column does not show its mark, but another has commas.
    ProbablyComma,
};

/// Empty for "N/A" and "-", which profilers write for "not measured".
inline std::string_view unlessUnmeasured(std::string_view cell)
{
    return cell == "-" || (cell.size() == 3 && cell[1] == '/' && equalIgnoringCase(cell, "N/A")) ? std::string_view()
                                                                                                 : cell;
}

inline constexpr NoticeKind sumRow{Severity::Warning, "rows of totals added in a spreadsheet, skipped"};
/// Whether the text labels a row of totals, such as "Total".
bool isSumLabel(std::string_view text);

/// One row of data, as a format's reader sees it. A column that the file lacks gives an empty cell.
class CsvRow {
public:
    CsvRow(const CsvCells& cells, std::uint32_t line, std::span<const DecimalMark> marks, CsvBatch& batch)
        : m_cells(cells)
        , m_line(line)
        , m_marks(marks)
        , m_batch(batch)
    {
    }

    [[nodiscard]] std::string_view text(CsvColumn column) const { return unlessUnmeasured(asWritten(column)); }
    [[nodiscard]] std::string_view asWritten(CsvColumn column) const { return column ? m_cells[*column] : ""; }
    [[nodiscard]] StringId intern(std::string_view text) const { return m_batch.strings.intern(text); }
    [[nodiscard]] StringPool& strings() const { return m_batch.strings; }
    /// The cell times ten to the power of `exponent`. Other text gets a warning. Throws InputError for a
    /// number such as "1,234" that could be read in two ways.
    [[nodiscard]] Maybe<std::int64_t> number(CsvColumn column, int exponent = 0) const;
    /// Like `number`, but for a timestamp, which is useless once a spreadsheet has rounded it to "1.7E+15".
    [[nodiscard]] Maybe<std::int64_t> clockReading(CsvColumn column, int exponent = 0) const;

    void count(const NoticeKind& kind) const { m_batch.diagnostics.count(kind, FilePosition::row(m_line)); }

private:
    const CsvCells& m_cells;
    std::uint32_t m_line;
    std::span<const DecimalMark> m_marks;
    CsvBatch& m_batch;
};

/// Cuts the rows below a header into chunks, and handles rows that are empty, damaged or cut off.
class CsvChunker {
public:
    struct RowSpan {
        std::size_t offset = 0;
        std::uint32_t line = 0;
        CsvRowExtent extent;
        /// The row's part of `Chunk::cellEnds`, which is empty unless the row is plain.
        std::uint32_t firstCell = 0;
        std::uint32_t cellCount = 0;
    };
    struct Chunk {
        std::string text;
        std::vector<RowSpan> rows;
        std::vector<std::uint32_t> cellEnds;
        bool endsInFault = false;
    };
    using RowVisitor = std::function<void(const CsvRow& row, std::uint32_t line, RecordId record)>;

    /// Some profilers omit a row's last cells when they are empty, so a short row can be read. With other profilers
    /// any cell could be the missing one, and the rest of the row would land in the wrong columns.
    enum class ShortRows : std::uint8_t { Read, Skip };

    /// The first rows of `numberColumns` show which of these columns have decimal commas.
    CsvChunker(PeekStream& in, const CsvHeader& header, std::span<const CsvColumn> numberColumns,
        const ReadOptions& options, ShortRows shortRows = ShortRows::Read);

    /// False at the end of the file.
    bool fetch(Chunk& chunk);
    /// Safe on several threads at once.
    [[nodiscard]] CsvBatch parse(const Chunk& chunk, const RowVisitor& visit) const;
    [[nodiscard]] RecordStore::Decoder decoder() const;

private:
    /// Adds the row at `offset` and returns its length, or returns 0 if more of the row has to be read first.
    std::size_t addRow(Chunk& chunk, std::size_t offset);
    [[nodiscard]] bool isUsable(const Chunk& chunk, const RowSpan& row, const CsvCells& cells, CsvBatch& batch) const;

    PeekStream& m_in;
    const CsvHeader& m_header;
    const ReadOptions& m_options;
    ShortRows m_shortRows;
    std::vector<DecimalMark> m_marks;
    std::string m_unfinishedRow;
    std::uint32_t m_nextLine;
    bool m_hasEnded = false;
};

/// Reads the rows below `header` on all threads. `readRow(CsvRow)` runs in the workers and returns an optional value
/// with a member `launch`. `takeRow` gets those values in file order, with the launch's line, record and strings
/// made valid in `source`, and the new ids of any other strings.
template <class ReadRow, class TakeRow>
void readCsvRows(CsvChunker& chunker, unsigned threads, Source& source, const ReadRow& readRow, const TakeRow& takeRow)
{
    using Row = std::invoke_result_t<ReadRow, const CsvRow&>::value_type;
    struct Worker {
        CsvChunker& chunker;
        Source& source;
        const ReadRow& readRow;
        const TakeRow& takeRow;
        CsvChunker::Chunk chunk;
        CsvBatch batch;
        std::vector<Row> rows;

        bool fetch() { return chunker.fetch(chunk); }
        void parse()
        {
            rows.clear();
            batch = chunker.parse(chunk, [&](const CsvRow& cells, std::uint32_t line, RecordId record) {
                if (std::optional<Row> row = readRow(cells)) {
                    row->launch.line = line;
                    row->launch.record = record;
                    rows.push_back(*row);
                }
            });
        }
        void merge()
        {
            const PerString<StringId> ids = internAll(batch.strings, source.strings);
            const RecordId shift = source.records.append(std::move(batch.records));
            source.diagnostics.append(batch.diagnostics);
            source.eventCount += batch.rowCount;
            source.isCutShort = source.isCutShort || batch.isCutShort;
            for (Row& row : rows) {
                row.launch.translateStrings([&](StringId id) { return ids[id]; });
                row.launch.record = *row.launch.record + shift;
                takeRow(row, ids);
            }
        }
    };
    source.records.setDecoder(chunker.decoder());
    processInOrder(threads, [&] { return Worker{chunker, source, readRow, takeRow}; });
}

} // namespace kernlane

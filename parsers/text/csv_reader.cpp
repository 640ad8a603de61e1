#include "parsers/text/csv_reader.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::size_t longestCsvRow = 64U << 20U;

constexpr NoticeKind brokenQuote{
    Severity::Warning, "rows with a broken quote, or a quoted cell beyond the limit of 1 MiB, skipped"};
constexpr NoticeKind longRow{Severity::Warning, "rows with more cells than the header, skipped"};
constexpr NoticeKind shortRow{Severity::Warning, "rows with fewer cells than the header, read as far as they go"};
constexpr NoticeKind skippedShortRow{Severity::Warning, "rows with fewer cells than the header, skipped"};
constexpr NoticeKind textRow{Severity::Warning, "rows of a single cell, skipped"};
constexpr NoticeKind repeatedHeader{Severity::Note, "repeats of the header row, skipped"};
constexpr NoticeKind rowNotUtf8{
    Severity::Warning, "rows with bytes that are not UTF-8, each shown as U+FFFD and its hex digits"};
constexpr NoticeKind notANumber{Severity::Warning, "cells that should hold a number and do not, treated as unknown"};
constexpr NoticeKind roundedClock{Severity::Warning,
    "clock readings that a spreadsheet rounded (such as 1.7E+15), treated as unknown; open the original file for them"};

/// The decimal mark that a number implies. "1,234" and "1.234" imply none, because either could group thousands.
DecimalMark markShownBy(std::string_view number)
{
    const std::size_t last = number.find_last_of(".,");
    if (last == std::string_view::npos || number.find_first_not_of("0123456789.,+-eE") != std::string_view::npos) {
        return DecimalMark::Unknown;
    }
    const bool isComma = number[last] == ',';
    if (number.find(number[last]) != last) {
        return isComma ? DecimalMark::Point : DecimalMark::Comma;
    }
    const std::string_view whole = number.substr(0, last).substr(number.starts_with('-') ? 1 : 0);
    const bool couldGroup = number.size() - last == 4 && !whole.empty() && whole.size() <= 3 && !whole.starts_with('0');
    if (couldGroup) {
        return DecimalMark::Unknown;
    }
    return isComma ? DecimalMark::Comma : DecimalMark::Point;
}

std::vector<DecimalMark> sniffDecimalMarks(PeekStream& in, const CsvHeader& header, std::span<const CsvColumn> columns)
{
    constexpr std::size_t sniffedBytes = 1U << 20U;
    std::string_view text = in.peek(header.byteCount() + sniffedBytes).substr(header.byteCount());
    const CsvDialect dialect = header.dialect();
    std::vector<DecimalMark> marks(header.names().size(), DecimalMark::Unknown);
    CsvCells cells;
    for (CsvRowExtent row = findCsvRow(text, dialect, MoreText::None); row.status != CsvRowExtent::Status::Unterminated;
        row = findCsvRow(text, dialect, MoreText::None)) {
        cells.split(text.substr(0, row.length), dialect.delimiter);
        text.remove_prefix(row.length);
        for (const CsvColumn column : columns) {
            if (column && marks[*column] == DecimalMark::Unknown) {
                marks[*column] = markShownBy(cells[*column]);
            }
        }
    }
    if (std::ranges::count(marks, DecimalMark::Comma) > 0) {
        std::ranges::replace(marks, DecimalMark::Unknown, DecimalMark::ProbablyComma);
    } else if (dialect.delimiter != ',') {
        std::ranges::replace(marks, DecimalMark::Unknown, DecimalMark::PerhapsComma);
    }
    return marks;
}

/// Rewrites the number with a decimal point and without thousands separators.
std::string plainNumber(std::string_view number, DecimalMark mark)
{
    // In the code pages of Windows, this byte is the no-break space between thousands.
    static const std::string noBreakSpace = markedBytes("\xA0");
    std::string plain;
    for (; !number.empty(); number.remove_prefix(number.starts_with(noBreakSpace) ? noBreakSpace.size() : 1)) {
        const char c = number.front();
        if (c == (mark >= DecimalMark::Comma ? ',' : '.')) {
            plain += '.';
        } else if (c != ',' && c != '.' && c != ' ' && c != '\'' && static_cast<unsigned char>(c) < 0x80) {
            plain += c;
        }
    }
    return plain;
}

/// The slow path, for a number that a spreadsheet has written in its own way.
[[gnu::noinline]] Maybe<std::int64_t> reformattedNumber(
    std::string_view cell, int exponent, DecimalMark columnMark, FilePosition position)
{
    const DecimalMark shown = markShownBy(cell);
    const DecimalMark mark = shown != DecimalMark::Unknown ? shown : columnMark;
    const bool isNumberLike = cell.find_first_not_of("0123456789.,-") == std::string_view::npos;
    const bool hasComma = contains(cell, ",");
    if (isNumberLike
        && (hasComma ? mark == DecimalMark::Unknown : mark == DecimalMark::ProbablyComma && contains(cell, "."))) {
        throw InputError(position,
            fmt::format("the {} in \"{}\" could mark decimals or thousands", hasComma ? "comma" : "point", cell),
            "Open the profiler's own file, or save it with a decimal point and no thousands separators.");
    }
    return parseScaled(plainNumber(cell, mark), exponent);
}

bool hasContentFrom(const CsvCells& cells, std::size_t first)
{
    for (std::size_t index = first; index < cells.size(); ++index) {
        if (const std::string_view cell = cells[index]; !cell.empty() && cell != "\x1A") {
            return true;
        }
    }
    return false;
}

} // namespace

bool isSumLabel(std::string_view text)
{
    return std::ranges::any_of(std::array{"total", "totals", "grand total", "sum", "合计", "总计"},
        [text](std::string_view label) { return equalIgnoringCase(text, label); });
}

[[gnu::flatten]] Maybe<std::int64_t> CsvRow::number(CsvColumn column, int exponent) const
{
    const std::string_view cell = text(column);
    if (!column || cell.empty()) {
        return std::nullopt;
    }
    DecimalMark columnMark = m_marks[*column];
    if (columnMark == DecimalMark::PerhapsComma) {
        // Microseconds can have three decimals, but in nanoseconds and counts "1.234" probably groups thousands.
        columnMark = exponent == 0 && !contains(cell, ",") ? DecimalMark::ProbablyComma : DecimalMark::Unknown;
    }
    if (const Maybe<std::int64_t> plain
        = columnMark >= DecimalMark::Comma ? std::nullopt : parseScaled(cell, exponent)) {
        return plain;
    }
    const Maybe<std::int64_t> value = reformattedNumber(cell, exponent, columnMark, FilePosition::row(m_line));
    if (!value) {
        count(notANumber);
    }
    return value;
}

Maybe<std::int64_t> CsvRow::clockReading(CsvColumn column, int exponent) const
{
    // A double printed in full has 16 or 17 digits; a spreadsheet's default keeps 6.
    constexpr std::size_t fullMantissa = 16;
    const std::string_view cell = text(column);
    const std::size_t plus = cell.find('+');
    if (plus > 0 && plus < fullMantissa && (cell[plus - 1] == 'E' || cell[plus - 1] == 'e')) {
        count(roundedClock);
        return std::nullopt;
    }
    return number(column, exponent);
}

CsvChunker::CsvChunker(PeekStream& in, const CsvHeader& header, std::span<const CsvColumn> numberColumns,
    const ReadOptions& options, ShortRows shortRows)
    : m_in(in)
    , m_header(header)
    , m_options(options)
    , m_shortRows(shortRows)
    , m_marks(sniffDecimalMarks(in, header, numberColumns))
    , m_nextLine(static_cast<std::uint32_t>(header.lineCount()))
{
    if (!in.peek(header.byteCount()).ends_with(header.dialect().lineEnd)) {
        throw InputError(
            FilePosition::row(header.lineCount() - 1), "the file ends within its header", "Copy or record it again.");
    }
    in.skip(header.byteCount());
}

bool CsvChunker::fetch(Chunk& chunk)
{
    chunk.rows.clear();
    chunk.cellEnds.clear();
    chunk.text.replace(0, m_unfinishedRow.size(), m_unfinishedRow);
    std::size_t size = m_unfinishedRow.size();
    std::size_t offset = 0;
    while (chunk.rows.empty() && !m_hasEnded) {
        throwIfStopped(m_options.stop);
        m_hasEnded = !readAfter(m_in, chunk.text, size, std::max(m_options.chunkBytes, size));
        size = chunk.text.size();
        for (std::size_t length = 1; length > 0 && offset < size; offset += length) {
            length = addRow(chunk, offset);
        }
    }
    m_unfinishedRow = chunk.text.substr(offset, size - offset);
    chunk.endsInFault = m_hasEnded && !m_in.fault().empty();
    return !chunk.rows.empty();
}

std::size_t CsvChunker::addRow(Chunk& chunk, std::size_t offset)
{
    const std::string_view text = std::string_view(chunk.text).substr(offset);
    const auto firstCell = static_cast<std::uint32_t>(chunk.cellEnds.size());
    if (const std::size_t length = findPlainCsvRow(text, m_header.dialect(), chunk.cellEnds); length > 0) {
        chunk.rows.push_back({offset, m_nextLine++, {.length = length}, firstCell,
            static_cast<std::uint32_t>(chunk.cellEnds.size()) - firstCell});
        return length;
    }
    const CsvRowExtent extent = findCsvRow(text, m_header.dialect(), m_hasEnded ? MoreText::None : MoreText::MayFollow);
    const bool isUnterminated = extent.status == CsvRowExtent::Status::Unterminated;
    if (extent.length > longestCsvRow) {
        throw InputError(FilePosition::row(m_nextLine), "the row is longer than 64 MiB, which is the limit",
            "Check that the file is not damaged.");
    }
    if (isUnterminated && !m_hasEnded) {
        return 0;
    }
    chunk.rows.push_back({offset, m_nextLine, extent});
    m_nextLine += static_cast<std::uint32_t>(extent.lines);
    return extent.length;
}

CsvBatch CsvChunker::parse(const Chunk& chunk, const RowVisitor& visit) const
{
    CsvBatch batch;
    CsvCells cells;
    const bool isAllUtf8 = simdjson::validate_utf8(chunk.text);
    std::string repaired;
    for (const RowSpan& row : chunk.rows) {
        std::string_view text = std::string_view(chunk.text).substr(row.offset, row.extent.length);
        const bool isUtf8 = isAllUtf8 || simdjson::validate_utf8(text);
        if (!isUtf8) {
            repaired = validUtf8(text);
            text = repaired;
        }
        if (isUtf8 && row.cellCount > 0) {
            cells.assign(text, std::span(chunk.cellEnds).subspan(row.firstCell, row.cellCount));
        } else {
            cells.split(text, m_header.dialect().delimiter);
        }
        if (!isUsable(chunk, row, cells, batch)) {
            continue;
        }
        if (!isUtf8) {
            batch.diagnostics.count(rowNotUtf8, FilePosition::row(row.line));
        }
        ++batch.rowCount;
        visit(CsvRow(cells, row.line, m_marks, batch), row.line, batch.records.add(text));
    }
    batch.records.seal();
    return batch;
}

bool CsvChunker::isUsable(const Chunk& chunk, const RowSpan& row, const CsvCells& cells, CsvBatch& batch) const
{
    const std::vector<std::string>& names = m_header.names();
    const FilePosition position = FilePosition::row(row.line);
    const auto skip = [&](const NoticeKind& kind) {
        batch.diagnostics.count(kind, position);
        return false;
    };
    if (!hasContentFrom(cells, 0) && !row.extent.endsInsideQuotes) {
        return false;
    }
    if (row.extent.status == CsvRowExtent::Status::BrokenQuote) {
        return skip(brokenQuote);
    }
    const std::size_t expected = names.size() - (names.back().empty() ? 1 : 0);
    if (row.extent.status == CsvRowExtent::Status::Unterminated
        && (cells.size() < expected || row.extent.endsInsideQuotes || chunk.endsInFault)) {
        batch.isCutShort = true;
        batch.diagnostics.state(
            Severity::Warning, "the file is cut short inside a row; the rows before it are shown", position);
        return false;
    }
    if (row.extent.status == CsvRowExtent::Status::Unterminated) {
        batch.diagnostics.state(Severity::Note,
            "the last row has no line end; if the file was cut there, that row's last cell is incomplete", position);
    }
    if (std::ranges::equal(cells.all(), names)) {
        return skip(repeatedHeader);
    }
    if (cells.size() > names.size() && hasContentFrom(cells, names.size())) {
        return skip(longRow);
    }
    if (!hasContentFrom(cells, 1)) {
        return skip(textRow);
    }
    if (cells.size() < expected && m_shortRows == ShortRows::Skip) {
        return skip(skippedShortRow);
    }
    if (cells.size() < expected) {
        batch.diagnostics.count(shortRow, position);
    }
    return true;
}

RecordStore::Decoder CsvChunker::decoder() const
{
    return [names = m_header.names(), delimiter = m_header.dialect().delimiter](std::string_view raw) {
        CsvCells cells;
        cells.split(raw, delimiter);
        std::vector<std::string> members;
        for (std::size_t column = 0; column < names.size(); ++column) {
            if (!cells[column].empty()) {
                members.push_back(jsonString(names[column]) + ":" + jsonString(cells[column]));
            }
        }
        return fmt::format("{{{}}}", fmt::join(members, ","));
    };
}

} // namespace kernlane

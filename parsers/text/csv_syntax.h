#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

struct CsvDialect {
    char delimiter = ',';
    /// '\r' only for files whose lines end in a bare carriage return.
    char lineEnd = '\n';
};

struct CsvRowExtent {
    enum class Status : std::uint8_t {
        Complete,
        /// The text ends before the row does.
        Unterminated,
        /// A quote is never closed, or is closed in the middle of a cell. The row is taken to be its first line.
        BrokenQuote,
    };

    Status status = Status::Complete;
    /// The length in bytes, including the line end.
    std::size_t length = 0;
    std::size_t lines = 1;
    /// Set only for an unterminated row.
    bool endsInsideQuotes = false;
};

enum class MoreText : std::uint8_t { MayFollow, None };

/// Finds the end of the row that `text` starts with. It jumps from quote to quote, and never goes byte by byte.
CsvRowExtent findCsvRow(std::string_view text, CsvDialect dialect, MoreText more);

/// The cells of one row, unquoted and trimmed. Reusing the object saves its allocations.
class CsvCells {
public:
    /// The cells refer to `row`.
    void split(std::string_view row, char delimiter);

    [[nodiscard]] const std::vector<std::string_view>& all() const { return m_cells; }
    [[nodiscard]] std::size_t size() const { return m_cells.size(); }
    /// Empty past the row's end.
    std::string_view operator[](std::size_t index) const { return index < m_cells.size() ? m_cells[index] : ""; }

private:
    /// The slow path, for a cell that may be quoted or padded. Returns where the next cell begins, or npos.
    std::size_t addCell(std::string_view row, std::size_t start, char delimiter);
    std::string_view takeQuoted(std::string_view& rest);

    std::vector<std::string_view> m_cells;
    std::string m_unquoted;
};

} // namespace kernlane

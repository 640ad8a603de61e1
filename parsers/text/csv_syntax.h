#pragma once

#include <cstdint>
#include <ranges>
#include <span>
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

/// The fast path for a complete row of one line whose quotes all enclose whole cells, as nearly every row is. Appends
/// the end of each cell to `cellEnds`, and returns the row's length. For any other row, it appends nothing and returns
/// 0.
std::size_t findPlainCsvRow(std::string_view text, CsvDialect dialect, std::vector<std::uint32_t>& cellEnds);

/// The cells of one row. A cell is unquoted and trimmed when it is read, because most cells never are. Reusing the
/// object saves its allocations.
class CsvCells {
public:
    /// The cells refer to `row`.
    void split(std::string_view row, char delimiter);
    /// For a row that `findPlainCsvRow` has split. The cells refer to both arguments.
    void assign(std::string_view row, std::span<const std::uint32_t> cellEnds)
    {
        m_row = row;
        m_ends = cellEnds;
    }

    [[nodiscard]] auto all() const
    {
        return std::views::iota(std::size_t{0}, size())
            | std::views::transform([this](std::size_t index) { return (*this)[index]; });
    }
    [[nodiscard]] std::size_t size() const { return m_ends.size(); }
    /// Empty past the row's end.
    std::string_view operator[](std::size_t index) const
    {
        if (index >= size()) {
            return "";
        }
        const std::string_view cell(
            m_row.data() + (index > 0 ? m_ends[index - 1] + 1 : 0), m_row.data() + m_ends[index]);
        return cell.empty() || (cell.front() > '"' && cell.back() > ' ') ? cell : cleaned(cell);
    }

private:
    /// The slow path, for a cell that may be quoted or padded.
    [[nodiscard]] std::string_view cleaned(std::string_view cell) const;

    std::string_view m_row;
    std::span<const std::uint32_t> m_ends;
    std::vector<std::uint32_t> m_ownEnds;
    /// A cell without its doubled quotes lies at the same offset as in the row.
    mutable std::string m_unquoted;
};

} // namespace kernlane

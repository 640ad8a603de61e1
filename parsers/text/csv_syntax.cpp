#include "parsers/text/csv_syntax.h"

#include "model/base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kernlane {
namespace {

constexpr std::size_t notFound = std::string_view::npos;
/// A quoted cell that runs longer than this is assumed to lack its closing quote.
constexpr std::size_t longestQuotedCell = 1U << 20U;

bool isPadding(char c, char delimiter) { return c != delimiter && (c == ' ' || c == '\t'); }

constexpr std::size_t blockBytes = 64;

/// A bit for each byte of a block. Most cells are so short that calling memchr for each would take longer than this.
struct BlockMarks {
    std::uint64_t quotes = 0;
    std::uint64_t delimiters = 0;
    std::uint64_t lineEnds = 0;
};

BlockMarks marksIn(const char* block, CsvDialect dialect)
{
    BlockMarks marks;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (std::size_t first = 0; first < blockBytes; first += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + first));
        const auto matches = [&](char wanted) {
            return static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)))) << first;
        };
#else
    for (std::size_t first = 0; first < blockBytes; ++first) {
        const auto matches = [&](char wanted) { return std::uint64_t{block[first] == wanted} << first; };
#endif
        marks.quotes |= matches('"');
        marks.delimiters |= matches(dialect.delimiter);
        marks.lineEnds |= matches(dialect.lineEnd);
    }
    return marks;
}

/// Sets each bit that has an odd number of set bits at and below it.
std::uint64_t runningParity(std::uint64_t bits)
{
#pragma GCC unroll 6
    for (unsigned distance = 1; distance < blockBytes; distance *= 2) {
        bits ^= bits << distance;
    }
    return bits;
}

/// Where the cell's opening quote is, if it has one.
std::size_t openingQuote(std::string_view row, std::size_t start, char delimiter)
{
    while (start < row.size() && isPadding(row[start], delimiter)) {
        ++start;
    }
    return start < row.size() && row[start] == '"' ? start : notFound;
}

/// Quotes come in runs: Ascend writes a shape as `"""4,8"""`.
inline std::size_t nextQuote(std::string_view text, std::size_t from)
{
    return from < text.size() && text[from] == '"' ? from : text.find('"', from);
}

/// A quote has a meaning only at the start of a cell.
bool opensCell(std::string_view text, std::size_t quote, char delimiter)
{
    while (quote > 0 && isPadding(text[quote - 1], delimiter)) {
        --quote;
    }
    return quote == 0 || text[quote - 1] == delimiter;
}

std::size_t closingQuote(std::string_view text, std::size_t opening)
{
    std::size_t quote = nextQuote(text, opening + 1);
    while (quote != notFound && quote + 1 < text.size() && text[quote + 1] == '"') {
        quote = nextQuote(text, quote + 2);
    }
    return quote;
}

bool closesCell(std::string_view text, std::size_t quote, char delimiter)
{
    do {
        ++quote;
    } while (quote < text.size() && isPadding(text[quote], delimiter));
    return quote >= text.size() || text[quote] == delimiter || text[quote] == '\r' || text[quote] == '\n';
}

} // namespace

CsvRowExtent findCsvRow(std::string_view text, CsvDialect dialect, MoreText more)
{
    using enum CsvRowExtent::Status;
    const CsvRowExtent unterminated{Unterminated, text.size()};
    const std::size_t firstLineEnd = text.find(dialect.lineEnd);
    std::size_t end = firstLineEnd;
    for (std::size_t quote = text.substr(0, end).find('"'); quote != notFound;
        quote = text.substr(0, end).find('"', quote + 1)) {
        if (!opensCell(text, quote, dialect.delimiter)) {
            continue;
        }
        const std::size_t limit = quote + longestQuotedCell;
        const std::size_t closing = closingQuote(text.substr(0, limit), quote);
        if (closing == notFound && text.size() < limit && more == MoreText::MayFollow) {
            return unterminated;
        }
        if (closing == notFound || !closesCell(text, closing, dialect.delimiter)) {
            return firstLineEnd != notFound ? CsvRowExtent{BrokenQuote, firstLineEnd + 1}
                                            : CsvRowExtent{Unterminated, text.size(), 1, true};
        }
        quote = closing;
        end = closing > end ? text.find(dialect.lineEnd, closing) : end;
    }
    if (end == notFound) {
        return unterminated;
    }
    const auto innerLines = std::ranges::count(text.substr(firstLineEnd, end - firstLineEnd), dialect.lineEnd);
    return {Complete, end + 1, 1 + static_cast<std::size_t>(innerLines)};
}

std::size_t findPlainCsvRow(std::string_view text, CsvDialect dialect, std::vector<std::uint32_t>& cellEnds)
{
    constexpr unsigned lastBit = blockBytes - 1;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): mostly unused, and quicker to fill than the vector.
    std::array<std::uint32_t, 1024> found;
    std::uint32_t* next = found.data();
    // These three are of the block before. A row starts as if it followed a delimiter.
    std::uint64_t quoted = 0;
    std::uint64_t closing = 0;
    std::uint64_t marked = std::uint64_t{1} << lastBit;
    for (std::uint32_t block = 0; block + blockBytes <= std::min(text.size(), longestQuotedCell); block += blockBytes) {
        const auto [quotes, delimiters, lineEnds] = marksIn(text.data() + block, dialect);
        const auto followers = [](std::uint64_t& before, std::uint64_t bits) {
            return (bits << 1U) | (std::exchange(before, bits) >> lastBit);
        };
        quoted = runningParity(quotes) ^ (0 - (quoted >> lastBit));
        const std::uint64_t afterMark = followers(marked, quotes | delimiters | lineEnds);
        const std::uint64_t afterClosing = followers(closing, quotes & ~quoted);
        const std::uint64_t inRow = lineEnds ^ (lineEnds - 1);
        // A doubled quote passes for the end of one quoted cell and the start of another.
        if ((((quotes & quoted & ~afterMark) | (afterClosing & ~marked) | (lineEnds & quoted)) & inRow) != 0
            || next > found.data() + found.size() - blockBytes) {
            break;
        }
        for (std::uint64_t ends = (delimiters | lineEnds) & ~quoted & inRow; ends != 0; ends &= ends - 1) {
            *next++ = block + std::countr_zero(ends);
        }
        if (lineEnds != 0) {
            cellEnds.insert(cellEnds.end(), found.data(), next);
            return block + std::countr_zero(lineEnds) + 1;
        }
    }
    return 0;
}

void CsvCells::split(std::string_view row, char delimiter)
{
    m_ownEnds.clear();
    for (std::size_t start = 0; start <= row.size(); start = m_ownEnds.back() + 1) {
        const std::size_t opening = openingQuote(row, start, delimiter);
        const std::size_t end = row.find(delimiter, opening != notFound ? closingQuote(row, opening) : start);
        m_ownEnds.push_back(static_cast<std::uint32_t>(std::min(end, row.size())));
    }
    assign(row, m_ownEnds);
}

std::string_view CsvCells::cleaned(std::string_view cell) const
{
    const std::size_t opening = openingQuote(cell, 0, '\0');
    if (opening == notFound) {
        return trimmed(cell);
    }
    cell.remove_prefix(opening + 1);
    const std::size_t firstQuote = nextQuote(cell, 0);
    if (firstQuote >= cell.size() - 1) {
        return trimmed(cell.substr(0, firstQuote));
    }
    if (m_unquoted.size() < m_row.size()) {
        m_unquoted.resize(m_row.size());
    }
    char* const begin = m_unquoted.data() + (cell.data() - m_row.data());
    char* end = begin;
    for (std::size_t at = 0; at < cell.size(); ++at) {
        const bool isQuote = cell[at] == '"';
        at += isQuote ? 1 : 0;
        if (isQuote && (at == cell.size() || cell[at] != '"')) {
            break;
        }
        *end++ = cell[at];
    }
    return trimmed({begin, end});
}

} // namespace kernlane

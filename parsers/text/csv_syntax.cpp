#include "parsers/text/csv_syntax.h"

#include "model/base/text.h"

#include <algorithm>
#include <array>
#include <bit>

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

/// A bit mask of the bytes that equal `wanted` among the first `blockBytes`. Most cells are so short that calling
/// memchr for each would take longer than the search.
std::uint64_t matchMask(char wanted, std::string_view text)
{
    std::array<char, blockBytes> padded; // NOLINT(cppcoreguidelines-pro-type-member-init): mostly unused.
    const char* block = text.data();
    if (text.size() < blockBytes) {
        std::fill(std::ranges::copy(text, padded.begin()).out, padded.end(), '\0');
        block = padded.data();
    }
    std::uint64_t mask = 0;
#ifdef __SSE2__
    for (std::size_t first = 0; first < blockBytes; first += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + first));
        mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)))) << first;
    }
#else
    for (std::size_t index = 0; index < blockBytes; ++index) {
        mask |= std::uint64_t{block[index] == wanted} << index;
    }
#endif
    return mask;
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

void CsvCells::split(std::string_view row, char delimiter)
{
    m_cells.clear();
    m_unquoted.clear();
    m_unquoted.reserve(row.size()); // Cells point into this buffer, so it must never reallocate.
    std::size_t start = 0;
    for (std::size_t block = 0; block < row.size(); block = std::max(block + blockBytes, start)) {
        for (std::uint64_t mask = matchMask(delimiter, row.substr(block)); mask != 0; mask &= mask - 1) {
            const std::size_t end = block + std::countr_zero(mask);
            if (end == start || (end > start && row[start] > '"' && row[end - 1] > ' ')) {
                m_cells.emplace_back(row.data() + start, end - start);
                start = end + 1;
            } else if (end > start) {
                start = addCell(row, start, delimiter);
            }
        }
    }
    while (start != notFound) {
        start = addCell(row, start, delimiter);
    }
}

std::size_t CsvCells::addCell(std::string_view row, std::size_t start, char delimiter)
{
    std::string_view rest = row.substr(start);
    while (!rest.empty() && isPadding(rest.front(), delimiter)) {
        rest.remove_prefix(1);
    }
    const bool isQuoted = rest.starts_with('"');
    const std::string_view quoted = isQuoted ? takeQuoted(rest) : std::string_view();
    const std::size_t end = rest.starts_with(delimiter) ? 0 : rest.find(delimiter);
    m_cells.push_back(trimmed(isQuoted ? quoted : rest.substr(0, end)));
    return end == notFound ? notFound : row.size() - rest.size() + end + 1;
}

std::string_view CsvCells::takeQuoted(std::string_view& rest)
{
    const std::size_t closing = std::min(closingQuote(rest, 0), rest.size());
    const std::string_view body = rest.substr(1, closing - 1);
    rest.remove_prefix(std::min(closing + 1, rest.size()));
    if (nextQuote(body, 0) == notFound) {
        return body;
    }
    const std::size_t begin = m_unquoted.size();
    for (std::string_view left = body; !left.empty();) {
        const std::size_t length = std::min(nextQuote(left, 0), left.size() - 1) + 1;
        m_unquoted.append(left.substr(0, length));
        left.remove_prefix(std::min(length + 1, left.size()));
    }
    return std::string_view(m_unquoted).substr(begin);
}

} // namespace kernlane

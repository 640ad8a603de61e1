#include "parsers/text/csv_syntax.h"

#include "model/text.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace kernlane {
namespace {

constexpr std::size_t notFound = std::string_view::npos;
/// A quote that stays open for longer has lost its partner.
constexpr std::size_t longestQuotedCell = 1U << 20U;

bool isPadding(char c, char delimiter) { return c != delimiter && (c == ' ' || c == '\t'); }

/// Most cells are so short that a call of memchr would take longer than the search.
inline std::size_t findNear(std::string_view text, char wanted)
{
    constexpr std::size_t near = 16;
    if (text.size() < near || std::endian::native != std::endian::little) {
        return text.find(wanted);
    }
    constexpr std::uint64_t ones = 0x0101010101010101U;
    for (std::size_t first = 0; first < near; first += sizeof ones) {
        std::uint64_t word = 0;
        std::memcpy(&word, text.data() + first, sizeof word);
        word ^= ones * static_cast<unsigned char>(wanted);
        if (const std::uint64_t zeros = (word - ones) & ~word & (ones << 7U); zeros != 0) {
            return first + std::countr_zero(zeros) / 8;
        }
    }
    return text.find(wanted, near);
}

/// Elsewhere in a cell, a quote is just a character.
bool opensCell(std::string_view text, std::size_t quote, char delimiter)
{
    while (quote > 0 && isPadding(text[quote - 1], delimiter)) {
        --quote;
    }
    return quote == 0 || text[quote - 1] == delimiter;
}

std::size_t closingQuote(std::string_view text, std::size_t opening)
{
    std::size_t quote = text.find('"', opening + 1);
    while (quote != notFound && quote + 1 < text.size() && text[quote + 1] == '"') {
        quote = text.find('"', quote + 2);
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
    m_unquoted.reserve(row.size()); // So that it never moves under the cells that refer to it.
    while (true) {
        while (!row.empty() && isPadding(row.front(), delimiter)) {
            row.remove_prefix(1);
        }
        const bool isQuoted = row.starts_with('"');
        const std::string_view quoted = isQuoted ? takeQuoted(row) : std::string_view();
        const std::size_t end = findNear(row, delimiter);
        const std::string_view cell = trimmed(isQuoted ? quoted : row.substr(0, end));
        m_cells.emplace_back(cell.data(), cell.size());
        if (end == notFound) {
            return;
        }
        row.remove_prefix(end + 1);
    }
}

std::string_view CsvCells::takeQuoted(std::string_view& rest)
{
    const std::size_t closing = std::min(closingQuote(rest, 0), rest.size());
    const std::string_view body = rest.substr(1, closing - 1);
    rest.remove_prefix(std::min(closing + 1, rest.size()));
    if (!contains(body, "\"")) {
        return body;
    }
    const std::size_t begin = m_unquoted.size();
    for (std::string_view left = body; !left.empty();) {
        const std::size_t length = std::min(left.find('"'), left.size() - 1) + 1;
        m_unquoted.append(left.substr(0, length));
        left.remove_prefix(std::min(length + 1, left.size()));
    }
    return std::string_view(m_unquoted).substr(begin);
}

} // namespace kernlane

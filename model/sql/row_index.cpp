#include "model/sql/row_index.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/sql/connection.h"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace kernlane {
namespace {

/// Nothing for a text that SQLite cannot convert to a number.
std::optional<double> numberForIndex(const Cell& value)
{
    const auto* text = std::get_if<std::string_view>(&value);
    if (text == nullptr) {
        return numberIn(sqlValue(value));
    }
    std::string_view digits = trimmed(*text);
    digits.remove_prefix(digits.starts_with('+') ? 1 : 0);
    if (digits.empty() || (!isDigit(digits.back()) && digits.back() != '.')) {
        return std::nullopt;
    }
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

/// Nothing for NULL, which is how SQLite takes a NaN too. A text comes after all numbers.
std::optional<double> orderForIndex(const Cell& value)
{
    const double number = numberForIndex(value).value_or(std::numeric_limits<double>::infinity());
    return isEmpty(value) || std::isnan(number) ? std::nullopt : std::optional(number);
}

} // namespace

void IndexKey::addEqual(const Cell& value)
{
    // Rounding hides that SQLite may read the last digit of a real otherwise.
    const std::optional<double> number = numberForIndex(value);
    const auto* text = std::get_if<std::string_view>(&value);
    if (number || text == nullptr) {
        const double whole = std::round(number.value_or(0));
        constexpr double limit = 0x1p62;
        const bool fits = std::abs(whole) < limit;
        // Rows that are sorted by one integer column then need no further sorting.
        boost::hash_combine(hash, hash);
        hash += fits ? static_cast<std::size_t>(static_cast<std::int64_t>(whole)) : std::hash<double>()(whole);
    } else {
        boost::hash_combine(hash, std::hash<std::string_view>()(*text));
    }
}

RowIndex::RowIndex(const Table& table, const IndexColumns& columns, const std::stop_token& stop)
{
    m_entries.reserve(table.rowCount);
    for (std::uint32_t row = 0; row < table.rowCount; ++row) {
        throwIfStopped(stop);
        IndexKey key;
        const bool hasValues = std::ranges::all_of(columns.equal, [&](int column) {
            const Cell cell = table.columns[column].cell(row);
            key.addEqual(cell);
            return !isEmpty(cell);
        });
        const std::optional<double> value
            = columns.range ? orderForIndex(table.columns[*columns.range].cell(row)) : 0.0;
        if (hasValues && value) {
            m_entries.push_back({key.hash, *value, row});
        }
    }
    const auto keyOf = [](const Entry& entry) { return std::tuple(entry.hash, entry.value, entry.row); };
    if (!std::ranges::is_sorted(m_entries, {}, keyOf)) {
        std::uint32_t comparisons = 0;
        std::ranges::stable_sort(m_entries, [&](const Entry& left, const Entry& right) {
            if (++comparisons % 65'536 == 0) {
                throwIfStopped(stop);
            }
            return left.hash != right.hash ? left.hash < right.hash : left.value < right.value;
        });
    }
    if (columns.reach) {
        indexReaches(table.columns[*columns.reach]);
    }
}

void RowIndex::indexReaches(const Column& column)
{
    constexpr double none = -std::numeric_limits<double>::infinity();
    const std::size_t leaves = std::bit_ceil(m_entries.size());
    m_reaches.assign(2 * leaves, none);
    for (std::size_t position = 0; position < m_entries.size(); ++position) {
        m_reaches[leaves + position] = orderForIndex(column.cell(m_entries[position].row)).value_or(none);
    }
    for (std::size_t node = leaves - 1; node > 0; --node) {
        m_reaches[node] = std::max(m_reaches[2 * node], m_reaches[2 * node + 1]);
    }
}

std::pair<std::size_t, std::size_t> RowIndex::find(const IndexKey& key) const
{
    const auto first = std::ranges::partition_point(m_entries,
        [&](const Entry& entry) { return entry.hash != key.hash ? entry.hash < key.hash : entry.value < key.least; });
    const auto isFound = [&](const Entry& entry) { return entry.hash == key.hash && entry.value <= key.greatest; };
    // Most lookups find few rows, so the end is looked for nearby first.
    constexpr std::ptrdiff_t few = 8;
    const auto limit = m_entries.end() - first > few && !isFound(first[few]) ? first + few : m_entries.end();
    return {first - m_entries.begin(), std::partition_point(first, limit, isFound) - m_entries.begin()};
}

std::size_t RowIndex::nextFrom(std::size_t position, const IndexKey& key) const
{
    if (m_reaches.empty() || position >= m_entries.size()) {
        return position;
    }
    const std::size_t leaves = m_reaches.size() / 2;
    std::size_t node = leaves + position;
    while (m_reaches[node] < key.leastReach) {
        // The next subtree to the right is the sibling of the lowest ancestor that is a left child.
        node >>= static_cast<unsigned>(std::countr_one(node));
        if (node++ == 0) {
            return m_entries.size();
        }
    }
    while (node < leaves) {
        node = m_reaches[2 * node] >= key.leastReach ? 2 * node : 2 * node + 1;
    }
    return node - leaves;
}

} // namespace kernlane

#include "model/table/display_format.h"

#include "model/base/text.h"
#include "model/table/writers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace kernlane {
namespace {

constexpr std::size_t kernelLabelWidth = 50;
constexpr std::size_t pathWidth = 40;

bool isDurationType(ColumnType type)
{
    return type == ColumnType::Duration || type == ColumnType::DurationOffset || type == ColumnType::DurationChange;
}

std::vector<std::string_view> kernelNamesIn(const Table& table)
{
    std::vector<std::string_view> names;
    // Names are interned, so comparing addresses spares hashing a long name in every row.
    std::unordered_set<const char*> seen;
    for (const Column& column : table.columns) {
        for (std::size_t row = 0; column.type == ColumnType::KernelName && row < table.rowCount; ++row) {
            const Cell cell = column.cell(row);
            const auto* name = std::get_if<std::string_view>(&cell);
            if (name != nullptr && seen.insert(name->data()).second) {
                names.push_back(*name);
            }
        }
    }
    return names;
}

/// Drops whole folders from the front until the path fits.
std::string pathTail(std::string_view path, std::size_t width)
{
    const std::size_t slash = path.size() <= width ? std::string_view::npos
                                                   : std::min(path.find('/', path.size() - width), path.rfind('/'));
    return slash == std::string_view::npos ? std::string(path) : fmt::format("…{}", path.substr(slash));
}

/// "gemm_128x64 +2" for a list of three.
std::string firstKernelOf(std::string_view list)
{
    constexpr std::size_t width = 28;
    std::size_t others = 0;
    for (std::size_t at = list.find(kernelSeparator); at != std::string_view::npos;
        at = list.find(kernelSeparator, at + 1)) {
        ++others;
    }
    return elided(shortKernelName(list.substr(0, list.find(kernelSeparator))), width)
        + (others > 0 ? fmt::format(" +{}", others) : "");
}

/// Adds decimals until a value that is not 0 no longer looks like 0.
std::string fixedText(double value, int decimals, std::string_view plus)
{
    constexpr int mostDecimals = 6;
    while (value != 0 && std::abs(value) * std::pow(10, decimals) <= 0.5 && decimals < mostDecimals) {
        ++decimals;
    }
    return withThousands(fmt::format("{}{:.{}f}", value > 0 ? plus : "", value, decimals));
}

} // namespace

DisplayFormat::DisplayFormat(const Table& table, std::size_t textWidth)
    : m_labels(distinctLabels(kernelNamesIn(table), kernelLabelWidth))
    , m_textWidth(textWidth)
{
    for (const Column& column : table.columns) {
        m_columns.push_back(survey(column, table.rowCount));
    }
    chooseUnits();
}

DisplayFormat::ColumnFormat DisplayFormat::survey(const Column& column, std::size_t rowCount)
{
    ColumnFormat format{.type = column.type,
        .heading = printable(column.title),
        .isFilled = rowCount == 0 || column.type == ColumnType::Number};
    const bool needsLargest = column.type >= ColumnType::Share;
    for (std::size_t row = 0; row < rowCount && (needsLargest || !format.isFilled); ++row) {
        const Cell cell = column.cell(row);
        format.isFilled = format.isFilled || !isEmpty(cell);
        format.largest = std::max(format.largest, std::abs(numberIn(cell)));
    }
    return format;
}

void DisplayFormat::chooseUnits()
{
    // All durations of a table share a unit, so that a row can be read across.
    double longest = 0;
    for (const ColumnFormat& column : m_columns) {
        longest = isDurationType(column.type) ? std::max(longest, column.largest) : longest;
    }
    for (ColumnFormat& column : m_columns) {
        if (!isDurationType(column.type) && column.type != ColumnType::Timestamp) {
            continue;
        }
        const bool isTimestamp = column.type == ColumnType::Timestamp;
        const double milliseconds
            = (isTimestamp ? column.largest : longest) / static_cast<double>(unitMs.length.count());
        column.unit = milliseconds >= (isTimestamp ? 10 : 10'000) ? unitMs : unitUs;
        column.decimals = column.unit.length == unitUs.length && milliseconds >= 0.1 ? 1 : 3;
        if (milliseconds > 0 && milliseconds < 0.001) {
            column.unit = unitNs;
            column.decimals = 1;
        }
        column.heading += fmt::format(" ({})", column.unit.symbol);
    }
}

std::string DisplayFormat::text(std::size_t column, const Cell& cell) const
{
    const ColumnFormat& format = m_columns[column];
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        const auto label = format.type == ColumnType::KernelName ? m_labels.find(*text) : m_labels.end();
        if (label != m_labels.end()) {
            return label->second;
        }
        switch (format.type) {
        case ColumnType::KernelList:
            return printable(firstKernelOf(*text));
        case ColumnType::Path:
            return printable(pathTail(*text, pathWidth));
        case ColumnType::Json:
            return printable(*text);
        default:
            return printable(elided(*text, m_textWidth));
        }
    }
    if (const auto* time = std::get_if<Picoseconds>(&cell)) {
        return fixedText(
            inUnit(*time, format.unit), format.decimals, format.type >= ColumnType::DurationOffset ? "+" : "");
    }
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return format.type == ColumnType::Count ? withThousands(std::to_string(*integer)) : std::to_string(*integer);
    }
    if (const auto* real = std::get_if<double>(&cell)) {
        if (format.type <= ColumnType::Count) {
            return format.type == ColumnType::Count ? withoutTrailingZeros(fixedText(*real, 2, "")) : exactText(cell);
        }
        return withThousands(
                   fmt::format("{}{:.1f}", format.type == ColumnType::PercentChange && *real > 0 ? "+" : "", *real))
            + "%";
    }
    return {};
}

std::optional<TimeUnit> DisplayFormat::unit(std::size_t column) const
{
    const ColumnFormat& format = m_columns[column];
    return isDurationType(format.type) || format.type == ColumnType::Timestamp ? std::optional(format.unit)
                                                                               : std::nullopt;
}

std::vector<std::size_t> DisplayFormat::filledColumns() const
{
    std::vector<std::size_t> filled;
    for (std::size_t column = 0; column < m_columns.size(); ++column) {
        if (m_columns[column].isFilled) {
            filled.push_back(column);
        }
    }
    return filled;
}

std::string DisplayFormat::widestNumber(std::size_t column) const
{
    const ColumnFormat& format = m_columns[column];
    if (unit(column)) {
        return text(column, Picoseconds(static_cast<std::int64_t>(std::min(format.largest, 9e18))));
    }
    return format.type >= ColumnType::Share ? text(column, format.largest) : std::string();
}

double DisplayFormat::fraction(std::size_t column, const Cell& cell) const
{
    const double largest = m_columns[column].largest;
    return largest > 0 ? numberIn(cell) / largest : 0;
}

} // namespace kernlane

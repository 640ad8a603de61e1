#include "model/table/display_format.h"

#include "model/base/text.h"
#include "model/table/tree.h"
#include "model/table/writers.h"
#include "model/trace/shape.h"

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
    return type >= ColumnType::Duration && type <= ColumnType::DurationChange && type != ColumnType::Timestamp;
}

Picoseconds timeOf(double picoseconds) { return Picoseconds(static_cast<std::int64_t>(std::min(picoseconds, 9e18))); }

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

/// "… › MLP › Linear": as many of the last names as fit, and at least one.
std::string codePathTail(std::string_view path)
{
    constexpr std::size_t width = 56;
    std::vector<std::string_view> names = split(path, ';');
    std::string text;
    for (; !names.empty() && (text.empty() || text.size() + names.back().size() < width); names.pop_back()) {
        text.insert(0, elided(names.back(), width) + (text.empty() ? "" : " › "));
    }
    return (names.empty() ? "" : "… › ") + text;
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
std::string fixedText(double value, int decimals)
{
    constexpr int mostDecimals = 6;
    while (value != 0 && std::abs(value) * std::pow(10, decimals) <= 0.5 && decimals < mostDecimals) {
        ++decimals;
    }
    return withThousands(fmt::format("{:.{}f}", value, decimals));
}

std::string displayedNumber(const Cell& cell, ColumnType type)
{
    const double number = numberIn(cell);
    if (type == ColumnType::Quantity || type == ColumnType::Rate) {
        return type == ColumnType::Rate ? significantText(number, 3) : prefixedText(number);
    }
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return type == ColumnType::Count ? withThousands(std::to_string(*integer)) : std::to_string(*integer);
    }
    if (type <= ColumnType::Count) {
        return type == ColumnType::Count ? withoutTrailingZeros(fixedText(number, std::abs(number) < 100 ? 2 : 1))
                                         : exactText(cell);
    }
    return type == ColumnType::PercentChange ? signedPercentText(number) : percentText(number);
}

} // namespace

double roundStep(double step)
{
    const double decade = std::pow(10, std::floor(std::log10(step)));
    for (const double multiple : {1, 2, 5}) {
        if (multiple * decade >= step) {
            return multiple * decade;
        }
    }
    return 10 * decade;
}

std::vector<double> roundTicks(double low, double high, int count)
{
    std::vector<double> ticks;
    const double step = roundStep((high - low) / count);
    for (auto index = std::llround(std::ceil(low / step)); static_cast<double>(index) * step <= high; ++index) {
        ticks.push_back(static_cast<double>(index) * step);
    }
    return ticks;
}

std::uint32_t rgbOfName(std::string_view name)
{
    constexpr std::array<std::uint32_t, 14> colours{0x7FB2E5, 0xF2B26B, 0x85C99A, 0xE896A0, 0xB3A2E3, 0x6FC7C9,
        0xDCC866, 0xD9A0D0, 0xA5C973, 0xE5A585, 0x9AB0C9, 0xC9B291, 0x8FD0EB, 0x9FA8F0};
    // FNV-1a: unlike std::hash it is the same everywhere, so screenshots can be compared.
    std::uint32_t hash = 2166136261U;
    for (const char c : name.substr(0, 256)) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    }
    return colours.at((hash >> 8U) % colours.size());
}

TimeUnit unitOfFigures(Picoseconds longest)
{
    // Durations in nanoseconds soon pass four digits, and engineers think of kernels in microseconds.
    return std::chrono::abs(longest) < unitUs.length
        ? unitNs
        : fittingUnit(std::max(std::chrono::abs(longest) / 10, unitUs.length));
}

std::string figureText(Picoseconds time, const TimeUnit& unit) { return significantText(inUnit(time, unit), 3); }

std::string changeLabel(const CellChange& change)
{
    if (change.trend == 0) {
        return std::string(change.word);
    }
    return (change.isOnset ? "▶ " : "")
        + (change.word.empty() ? signedPercentText(change.percent.value_or(0)) : std::string(change.word));
}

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
        .labels = column.labels,
        .isFilled = rowCount == 0 || column.type == ColumnType::Number || column.change};
    const bool needsLargest = column.type >= ColumnType::Rate;
    for (std::size_t row = 0; row < rowCount && (needsLargest || !format.isFilled); ++row) {
        const Cell cell = column.cell(row);
        format.isFilled = format.isFilled || !isEmpty(cell);
        format.largest = std::max(format.largest, std::abs(numberIn(cell)));
    }
    return format;
}

void DisplayFormat::chooseUnits()
{
    // The durations of a table share a unit, so that a row can be read across. Those of single launches share another.
    std::array<double, 2> longest{};
    const auto longestLike = [&](const ColumnFormat& column) -> double& {
        return longest.at(column.type == ColumnType::SeparateDuration ? 1 : 0);
    };
    for (const ColumnFormat& column : m_columns) {
        longestLike(column) = std::max(longestLike(column), isDurationType(column.type) ? column.largest : 0);
    }
    for (ColumnFormat& column : m_columns) {
        if (column.type == ColumnType::Timestamp) {
            column.unit = unitOfFigures(timeOf(std::min(column.largest, static_cast<double>(unitS.length.count()))));
        } else if (isDurationType(column.type)) {
            column.unit = longestLike(column) > 0 ? unitOfFigures(timeOf(longestLike(column))) : unitUs;
        } else {
            continue;
        }
        column.heading += fmt::format(" ({})", column.unit.symbol);
    }
}

std::string DisplayFormat::labelOf(const ColumnFormat& format, std::string_view text) const
{
    if (const auto label = format.labels.find(text); label != format.labels.end()) {
        return label->second;
    }
    switch (format.type) {
    case ColumnType::KernelName: {
        const auto label = m_labels.find(text);
        return label != m_labels.end() ? label->second : printable(elided(text, m_textWidth));
    }
    case ColumnType::KernelList:
        return printable(firstKernelOf(text));
    case ColumnType::Shape:
        return printable(elided(shapeText(text), m_textWidth));
    case ColumnType::Path:
        return printable(pathTail(text, pathWidth));
    case ColumnType::CodePath:
        return printable(codePathTail(text));
    case ColumnType::Json:
    case ColumnType::Sentences:
        return printable(text);
    default:
        return printable(elided(text, m_textWidth));
    }
}

std::string DisplayFormat::text(std::size_t column, const Cell& cell) const
{
    const ColumnFormat& format = m_columns[column];
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        return labelOf(format, *text);
    }
    if (const auto* time = std::get_if<Picoseconds>(&cell)) {
        // Neighbouring timestamps differ only in their last digits.
        if (format.type == ColumnType::Timestamp) {
            return fixedText(inUnit(*time, format.unit), format.unit.length == unitMs.length ? 3 : 1);
        }
        return (format.type >= ColumnType::DurationOffset && time->count() > 0 ? "+" : "")
            + figureText(*time, format.unit);
    }
    if (!isEmpty(cell)) {
        return displayedNumber(cell, format.type);
    }
    return format.labels.contains("") ? format.labels.at("") : std::string();
}

std::string DisplayFormat::textOfRow(const Table& table, std::size_t row, std::size_t column) const
{
    const Column& definition = table.columns[column];
    const std::string value = indentOf(table, row, column) + text(column, definition.cell(row));
    const std::string change = definition.change ? changeLabel(definition.change(row)) : "";
    return change + (change.empty() || value.empty() ? "" : " → ") + value;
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
        return text(column, timeOf(format.largest));
    }
    return format.type >= ColumnType::Rate ? text(column, format.largest) : std::string();
}

double DisplayFormat::fraction(std::size_t column, const Cell& cell) const
{
    const double largest = m_columns[column].largest;
    return largest > 0 ? numberIn(cell) / largest : 0;
}

} // namespace kernlane

#include "views/table/column_filter.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/scope/scope.h"
#include "model/table/writers.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

using CellTest = std::function<bool(const Cell&)>;

bool holdsTimes(const Column& column)
{
    return column.type >= ColumnType::Duration && column.type <= ColumnType::DurationChange;
}

/// Parses a bound into the column's own cell type, so that large integers and times compare exactly.
Cell parseBound(std::string_view text, const Column& column)
{
    std::string digits(trimmed(text));
    std::erase_if(digits, [](char c) { return c == ',' || c == '%' || c == '+'; });
    if (holdsTimes(column)) {
        if (const std::optional<Picoseconds> time = parseTime(digits)) {
            return *time;
        }
    } else if (const std::optional<std::int64_t> integer = parseInteger(digits)) {
        return *integer;
    } else if (const std::optional<double> real = parseReal(digits)) {
        return *real;
    }
    throw UsageError(fmt::format("\"{}\" is not a {}. Try {}.", trimmed(text),
        holdsTimes(column) ? "time with a unit" : "number", conditionExamples(column)));
}

/// Unordered if the cell is empty or text.
std::partial_ordering againstBound(const Cell& cell, const Cell& bound)
{
    if (isEmpty(cell) || std::holds_alternative<std::string_view>(cell)) {
        return std::partial_ordering::unordered;
    }
    return cell.index() == bound.index() ? cell <=> bound : numberIn(cell) <=> numberIn(bound);
}

CellTest numberTest(std::string_view condition, const Column& column)
{
    if (const std::size_t dots = condition.find(".."); dots != std::string_view::npos) {
        return [low = parseBound(condition.substr(0, dots), column),
                   high = parseBound(condition.substr(dots + 2), column)](const Cell& cell) {
            return std::is_gteq(againstBound(cell, low)) && std::is_lteq(againstBound(cell, high));
        };
    }
    const std::string_view sign = condition.substr(0, condition.find_first_not_of("<>="));
    return [bound = parseBound(condition.substr(sign.size()), column), keepsLess = contains(sign, "<"),
               keepsMore = contains(sign, ">"), keepsEqual = sign.empty() || contains(sign, "=")](const Cell& cell) {
        const std::partial_ordering order = againstBound(cell, bound);
        return (keepsLess && std::is_lt(order)) || (keepsMore && std::is_gt(order))
            || (keepsEqual && std::is_eq(order));
    };
}

CellTest equalityTest(std::string_view value, const Column& column)
{
    if (value.empty()) {
        return isEmpty;
    }
    // A query's column can hold text beside numbers.
    const bool isNumber = column.isNumeric() && (column.type != ColumnType::Number || parseReal(value));
    return [value, bound = isNumber ? parseBound(value, column) : Cell()](const Cell& cell) {
        const auto* text = std::get_if<std::string_view>(&cell);
        if (text != nullptr || isEmpty(bound)) {
            return text != nullptr ? *text == value : exactText(cell) == value;
        }
        return std::is_eq(againstBound(cell, bound));
    };
}

} // namespace

void filterRows(RowIndices& rows, const Column& column, std::string_view condition, const std::stop_token& stop)
{
    const bool isNegated = condition.starts_with("!=");
    condition.remove_prefix(isNegated ? 1 : 0);
    const bool isEquality = condition.starts_with('=');
    if (!isEquality && !column.isNumeric()) {
        searchRows(rows, Table{{column}}, condition, stop);
        return;
    }
    const CellTest test = isEquality ? equalityTest(condition.substr(1), column) : numberTest(condition, column);
    std::erase_if(rows, [&](std::uint32_t row) {
        throwIfStopped(stop);
        return test(column.cell(row)) == isNegated;
    });
}

std::string conditionValue(const Cell& cell)
{
    if (const auto* time = std::get_if<Picoseconds>(&cell)) {
        const TimeUnit unit = fittingUnit(std::chrono::abs(*time));
        return exactText(*time, unit) + std::string(unit.symbol);
    }
    const auto* real = std::get_if<double>(&cell);
    return real != nullptr ? fmt::format("{}", *real) : exactText(cell);
}

std::string withUnit(std::string_view condition, const TimeUnit& unit)
{
    const auto completed = [&](std::string_view part) {
        part = trimmed(part);
        return fmt::format("{}{}", part, !part.empty() && isDigit(part.back()) ? unit.symbol : "");
    };
    const std::size_t dots = condition.find("..");
    return dots == std::string_view::npos
        ? completed(condition)
        : completed(condition.substr(0, dots)) + ".." + completed(condition.substr(dots + 2));
}

std::string_view conditionExamples(const Column& column)
{
    if (holdsTimes(column)) {
        return ">100us, <=2ms or 1ms..2ms";
    }
    return column.isNumeric() ? ">100, <=2, 10..20, 7 or !=7" : "part of the text, /an expression/, =whole or !=whole";
}

} // namespace kernlane

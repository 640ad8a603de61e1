#pragma once

#include "model/table/table.h"

namespace kernlane {

/// Keeps the rows whose cell meets the condition:
/// - `=VALUE` and `!=VALUE` in any column, where no VALUE stands for an empty cell;
/// - `>N`, `>=N`, `<N`, `<=N`, `N..M` and `N` for numbers, and with a unit for times;
/// - a TextFilter pattern for text.
/// Throws UsageError, with examples, for a condition that does not suit the column.
void filterRows(RowIndices& rows, const Column& column, std::string_view condition, const std::stop_token& stop = {});

/// The VALUE for which the condition `=VALUE` matches this cell.
std::string conditionValue(const Cell& cell);
/// Puts `unit` after each number that has none.
std::string withUnit(std::string_view condition, const TimeUnit& unit);
/// A few conditions that suit the column.
std::string_view conditionExamples(const Column& column);

} // namespace kernlane

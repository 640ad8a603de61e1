#pragma once

#include "model/scope/selection.h"

#include <functional>
#include <stop_token>

namespace kernlane {

/// The beginning of an export's first line. `exportVersion` and a comma follow.
inline constexpr std::string_view chromeExportMark = R"({"kernlane":)";

/// Writes the selection as a Chrome trace that any viewer draws. What that format cannot express, such as launches with
/// no time, ranks or the order of issue, goes in further top-level lists that hold the rows of the SQL tables. Each
/// event or row has a line of its own, and the lists come in the order in which they are read back.
void writeChromeJson(
    const SelectionPtr& selection, const std::function<void(std::string_view)>& write, const std::stop_token& stop);

} // namespace kernlane

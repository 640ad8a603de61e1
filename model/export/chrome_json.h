#pragma once

#include "model/export/export_job.h"
#include "model/scope/selection.h"

#include <functional>

namespace kernlane {

/// The beginning of an export's first line. `exportVersion` and a comma follow.
inline constexpr std::string_view chromeExportMark = R"({"kernlane":)";

enum class Packing : std::uint8_t { None, Gzip };

/// Writes the selection as a Chrome trace that any viewer draws. What that format cannot express, such as launches with
/// no time, ranks or the order of issue, goes in further top-level lists that hold the rows of the SQL tables. Each
/// event or row has a line of its own, and the lists come in the order in which they are read back.
void writeChromeJson(const SelectionPtr& selection, const std::function<void(std::string_view)>& write,
    const ExportJob& job, Packing packing = Packing::None);

} // namespace kernlane

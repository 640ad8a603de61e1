#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

struct Field {
    std::string name;
    std::string value;
    std::vector<Field> children;
    /// The second launch's value, when two launches are shown side by side.
    std::string otherValue;
    /// The field is a frame of a call stack: `name` is the function, and `value` its file and line.
    bool isFrame = false;
    /// For source code, the number of the value's first line in its file.
    int firstLine = 1;
};

/// The fields of one run, row, launch, slice or signpost, for the details pane.
struct Details {
    std::string title;
    std::vector<Field> fields;
    /// The slice that shows the item in the timeline.
    std::optional<SliceRef> slice;
    /// The column headings, when two launches are shown side by side.
    std::optional<std::pair<std::string, std::string>> sides;
};

Details runDetails(const Trace& trace);
/// The row's cells in full, except those in the columns `onShow`. The title is the first cell that is not empty.
Details rowDetails(const Table& table, std::size_t row, std::span<const std::size_t> onShow);
Details launchDetails(const Trace& trace, const Steps& steps, const SelectedLaunch& selected);
/// The fields that differ come first.
Details sideBySideDetails(
    const Trace& trace, const Steps& steps, const SelectedLaunch& first, const SelectedLaunch& second);
/// For the slice of a launch, the launch's details.
Details sliceDetails(const Trace& trace, const Steps& steps, SliceRef ref);
Details signpostDetails(const Trace& trace, SignpostRef ref);

} // namespace kernlane

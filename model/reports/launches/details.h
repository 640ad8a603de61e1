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
/// Every cell of the row in full. The title is the first cell that is not empty.
Details rowDetails(const Table& table, std::size_t row);
Details launchDetails(const Trace& trace, const Steps& steps, const SelectedLaunch& selected);
/// The fields that differ come first.
Details sideBySideDetails(
    const Trace& trace, const Steps& steps, const SelectedLaunch& first, const SelectedLaunch& second);
/// For the slice of a launch, the launch's details.
Details sliceDetails(const Trace& trace, const Steps& steps, SliceRef ref);
Details signpostDetails(const Trace& trace, SignpostRef ref);

} // namespace kernlane

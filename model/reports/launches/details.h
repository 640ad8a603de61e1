#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

struct Field {
    std::string name;
    std::string value;
    std::vector<Field> children;
    /// The second thing's, in details of two.
    std::string otherValue;
};

/// All that is known of one thing, for reading.
struct Details {
    std::string title;
    std::vector<Field> fields;
    /// Where the timeline draws it.
    std::optional<SliceRef> slice;
    /// The names of two things that are set side by side.
    std::optional<std::pair<std::string, std::string>> sides;
};

Details runDetails(const Trace& trace);
/// Every cell of the row in full. The title is its first text.
Details rowDetails(const Table& table, std::size_t row);
Details launchDetails(const Trace& trace, const SelectedLaunch& selected);
/// What differs comes first.
Details sideBySideDetails(const Trace& trace, const SelectedLaunch& first, const SelectedLaunch& second);
/// For the slice of a launch, the launch's details.
Details sliceDetails(const Trace& trace, SliceRef ref);
Details signpostDetails(const Trace& trace, SignpostRef ref);

} // namespace kernlane

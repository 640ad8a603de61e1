#pragma once

#include "model/analysis/selection.h"
#include "model/table/table.h"

namespace kernlane {

struct Field {
    std::string name;
    std::string value;
    std::vector<Field> children;
};

/// All that is known of one thing, for reading.
struct Details {
    std::string title;
    std::vector<Field> fields;
    /// Where the timeline draws it.
    std::optional<SliceRef> slice;
};

Details runDetails(const Trace& trace);
/// Every cell of the row in full. The title is its first text.
Details rowDetails(const Table& table, std::size_t row);
Details launchDetails(const Trace& trace, const SelectedLaunch& selected);
/// For the slice of a launch, the launch's details.
Details sliceDetails(const Trace& trace, SliceRef ref);
Details signpostDetails(const Trace& trace, SignpostRef ref);

} // namespace kernlane

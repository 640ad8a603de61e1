#pragma once

#include "model/analysis/selection.h"

namespace kernlane {

struct Field {
    std::string name;
    std::string value;
    std::vector<Field> children;
};

/// All that is known of one launch, slice or signpost, for reading.
struct Details {
    std::string title;
    std::vector<Field> fields;
    /// Where the timeline draws it.
    std::optional<SliceRef> slice;
};

Details launchDetails(const Trace& trace, const SelectedLaunch& selected);
/// For the slice of a launch, the launch's details.
Details sliceDetails(const Trace& trace, SliceRef ref);
Details signpostDetails(const Trace& trace, SignpostRef ref);

} // namespace kernlane

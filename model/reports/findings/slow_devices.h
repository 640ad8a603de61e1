#pragma once

#include "model/reports/highlights.h"
#include "model/scope/selection.h"

namespace kernlane {

/// How unevenly the devices of the first recording are loaded. Collectives do not count, since a fast device waits in
/// them.
struct SlowDevices {
    Picoseconds slowest{};
    Picoseconds fastest{};
    /// By how much the slowest device trails the slowest of the fast ones. 0 if no group of devices stands out.
    Picoseconds excess{};
    bool haveEqualLaunches = false;
    /// Has no text unless there is an excess.
    Finding finding;
};

/// Nothing with a single device, or with merged ones.
std::optional<SlowDevices> slowDevicesOf(const Selection& selection);

} // namespace kernlane

#pragma once

#include "model/reports/critical_path/waits.h"
#include "model/reports/findings/lost_time.h"
#include "model/reports/steps/elapsed_time.h"

namespace kernlane {

/// Whether the launch copies to or from host memory that is not pinned.
bool isPageableCopy(const Trace& trace, LaunchRef launch);

/// Charges each moment of `steps` in which none of a Process's devices works to its cause. `launches` are those of all
/// the devices, by start, and `steps` are in order.
void chargeIdleTime(const Trace& trace, const Process& process, const Waits& waits,
    std::span<const DeviceTimeline::Entry> launches, std::span<const TimeRange> steps, Ledger& ledger,
    const std::stop_token& stop);

} // namespace kernlane

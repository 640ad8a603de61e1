#pragma once

#include "model/reports/report.h"

namespace kernlane {

// A launch file lacks the host's events and all arguments. An analysis that reads them would not find them missing, but
// conclude that the host did nothing.

/// Empty unless the run was read from a launch file, or from an export of one.
std::string whyNoHostEvents(const Trace& trace);
/// Throws UsageError with that reason.
void requireHostEvents(const Trace& trace);

/// For a report's `whyNot`.
template <std::string (*WhyNot)(const Trace&)>
std::string withHostEvents(const Trace& trace)
{
    const std::string reason = whyNoHostEvents(trace);
    return reason.empty() ? WhyNot(trace) : reason;
}

} // namespace kernlane

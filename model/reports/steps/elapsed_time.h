#pragma once

#include "model/reports/steps/device_timelines.h"

namespace kernlane {

/// Why the trace's timestamps do not measure how long the work took. Empty if they do.
std::string_view whyElapsedTimeHasNoMeaning(const Trace& trace);

/// The scope's elapsed time in one Process, from the trace's start. Filters by kernel, kind or device do not change it.
/// Like a step, a range between signposts begins when earlier work ends, and lasts until its own work ends.
Intervals elapsedTimeOf(const Selection& selection, std::uint32_t process);

/// How long a serving engine waited for requests before the steps in scope, and after the last step if that is in
/// scope. Unknown without serving steps.
Maybe<Picoseconds> requestWaitOf(const Selection& selection, std::uint32_t process);

/// Whether this scope filters launches, or the scope with which the Process was exported did.
bool filtersLaunches(const Selection& selection, std::uint32_t process);

} // namespace kernlane

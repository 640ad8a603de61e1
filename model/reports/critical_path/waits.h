#pragma once

#include "model/trace/trace.h"

#include <stop_token>

namespace kernlane {

/// A launch that has a start and a duration. Times count from the trace's start.
struct TimedLaunch {
    LaunchRef ref;
    TimeRange time;
    /// When its host call began.
    Maybe<Picoseconds> issued;
    /// Of the launch before it on its stream and those that it is recorded to await, the last to end.
    Maybe<std::uint32_t> cause;
};

/// A host call in which a launch that it awaits ends.
struct HostWait {
    SliceRef call;
    TimeRange time;
    std::uint32_t launch = 0;
    /// The trace does not record what the call awaits.
    bool isInferred = false;
};

/// Who waits for whom in one Process. Launches are named by their index in `launches`.
struct Waits {
    /// By end.
    std::vector<TimedLaunch> launches;
    /// By end.
    std::vector<HostWait> ofHost;
    /// Whether the profiler recorded the waits between streams.
    bool areRecorded = false;
    /// The tracks that launch work or mark steps, by Source.
    std::vector<std::pair<std::uint32_t, TrackId>> threads;
};

/// They are found on first use, and last as long as the Trace.
const Waits& waitsOf(const Trace& trace, std::uint32_t process, const std::stop_token& stop);

} // namespace kernlane

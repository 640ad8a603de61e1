#pragma once

#include "model/table/table.h"
#include "model/trace/trace.h"

namespace kernlane {

/// Slices that stand out on the timeline.
struct SliceMatches {
    /// Owns the lanes.
    TracePtr trace;
    /// By start.
    std::vector<SliceRef> slices;
    /// For each lane that has some, a lane of only those.
    std::map<const Lane*, Lane> lanes;
};

using SliceMatchesPtr = std::shared_ptr<const SliceMatches>;

enum class SearchIn : std::uint8_t { Names, NamesAndArguments };

/// `pattern` is a TextFilter's.
SliceMatchesPtr searchSlices(
    const TracePtr& trace, std::string_view pattern, SearchIn where, const std::stop_token& stop);
/// All launches of the kernel, or with a `shape`, those that have it.
SliceMatchesPtr slicesOfKernel(const TracePtr& trace, std::string_view kernel, std::string_view shape);

struct TrackRef {
    std::uint32_t source = 0;
    TrackId track = 0;

    auto operator<=>(const TrackRef&) const = default;
};

/// By name, the slices of these tracks that touch `time`, with the part of their durations that lies within it.
Table totalsWithin(
    const TracePtr& trace, TimeRange time, std::span<const TrackRef> tracks, const std::stop_token& stop);

} // namespace kernlane

#pragma once

#include "model/table/table.h"
#include "model/trace/trace.h"

namespace kernlane {

/// The slices that the timeline highlights.
struct SliceMatches {
    /// Owns the lanes.
    TracePtr trace;
    /// By start.
    std::vector<SliceRef> slices;
    /// For each lane that has matches, a lane of only the matches.
    std::map<const Lane*, Lane> lanes;
};

using SliceMatchesPtr = std::shared_ptr<const SliceMatches>;

enum class SearchIn : std::uint8_t { Names, NamesAndArguments };

/// `pattern` has the syntax of TextFilter.
SliceMatchesPtr searchSlices(
    const TracePtr& trace, std::string_view pattern, SearchIn where, const std::stop_token& stop);
/// The launches of the kernel. A `shape` that is not empty keeps only the launches with that shape.
SliceMatchesPtr slicesOfKernel(const TracePtr& trace, std::string_view kernel, std::string_view shape);

SliceMatchesPtr slicesAmong(const TracePtr& trace, std::span<const SliceRef> slices);

struct TrackRef {
    std::uint32_t source = 0;
    TrackId track = 0;

    auto operator<=>(const TrackRef&) const = default;
};

/// For each name, the number of slices on these tracks that overlap `time`, and their total time within `time`.
Table totalsWithin(
    const TracePtr& trace, TimeRange time, std::span<const TrackRef> tracks, const std::stop_token& stop);

} // namespace kernlane

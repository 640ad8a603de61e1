#pragma once

#include "model/trace/source.h"

namespace kernlane::ascend {

/// Identifies a track. Tracks are shown in the order of these fields.
struct NpuTrack {
    /// Empty for a device's track. Otherwise it must be a string literal.
    std::string_view hostGroup;
    Maybe<std::int64_t> device;
    bool isCollectives = false;
    /// The stream's id, or the thread's globalTid.
    Maybe<std::int64_t> number;

    auto operator<=>(const NpuTrack&) const = default;
};

/// Creates, names and groups the tracks, and arranges the Source's slices in their lanes.
void buildTracks(Source& source, const std::map<NpuTrack, TrackId>& tracks, unsigned threads);

} // namespace kernlane::ascend

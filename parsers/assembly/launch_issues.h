#pragma once

#include "model/base/decimal.h"
#include "model/trace/source.h"

namespace kernlane {

/// The host's part in one launch.
struct Issue {
    TimeRange time;
    LaunchIndex launch = 0;
};
using IssuesByTrack = std::vector<std::vector<Issue>>;

/// The last word of "7", "stream 7" or "NPU 3".
inline Maybe<std::int64_t> trailingNumber(std::string_view text)
{
    return parseInteger(text.substr(text.rfind(' ') + 1));
}

inline Launch launchOf(const Source& source, SliceId id)
{
    const Slice& slice = source.slices[id];
    return {.start = slice.isPlaced() ? slice.start : Maybe<Picoseconds>(),
        .duration = slice.isTimed() ? slice.duration : Maybe<Picoseconds>(),
        .kernel = slice.name,
        .slice = id,
        .record = slice.record};
}

} // namespace kernlane

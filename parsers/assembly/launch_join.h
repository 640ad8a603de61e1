#pragma once

#include "model/base/decimal.h"
#include "parsers/assembly/event_set.h"
#include "parsers/graphs/capture.h"

namespace kernlane {

/// When and where the host issued one launch.
struct IssuingCall {
    TimeRange time;
    LaunchIndex launch = 0;
};
using IssuesByTrack = std::vector<std::vector<IssuingCall>>;

/// Parses the number at the end of a text such as "7", "stream 7" or "NPU 3".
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

/// An arrow from a moment on a host thread to the device slice that it issued.
struct IssueFlow {
    SliceId deviceSlice = 0;
    TrackId hostTrack = 0;
    Picoseconds time{};
};

/// A format's own rule for launches that have no correlation id. The rule adds the launches to the Source, and their
/// host times to `issues`.
using LaunchRule = void (*)(EventSet& events, std::vector<IssueFlow> flows, Source& source, IssuesByTrack& issues);

/// The host calls that no launch is joined to.
struct UnjoinedCalls {
    CapturedLaunches captured;
    std::vector<SliceId> others;
};

/// All that launches need to know of the calls, which can then be freed before the launches are made.
struct CallMatches {
    std::int64_t firstRecordedId = 0;
    /// For each device event.
    std::vector<Maybe<SliceId>> calls;
    std::vector<SliceId> unjoined;
};

/// Matches Kineto's device events to their calls by `correlation`. Its flows and its `External id` are not used: older
/// files have flows with one end only, and ids that name the wrong op. Unless there are issue flows, which need no
/// call, it frees the ops that have none. Of the Source, it changes only the diagnostics.
CallMatches matchHostCalls(EventSet& events, bool hasIssueFlows, Source& source, unsigned threads);

/// Makes the Source's launches, each joined to the host call and the op that issued it. It changes no slice.
UnjoinedCalls joinLaunches(EventSet& events, CallMatches matches, std::vector<IssueFlow> issueFlows,
    LaunchRule addOtherLaunches, Source& source, unsigned threads);

} // namespace kernlane

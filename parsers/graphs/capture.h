#pragma once

#include "model/vendors/gpu/graphs.h"

namespace kernlane {

/// A launch call that was recorded into a graph.
struct CapturedCall {
    bool isMemoryOp = false;
    /// Only ROCm records the kernel of a call.
    std::string kernel;
    std::string op;
    std::string shape;
    std::string dtype;
    bool continuesOpCall = false;
    /// The innermost frame, as an index in `Captures::frames`.
    Maybe<std::uint32_t> frame;
};

using CapturedGraph = std::vector<CapturedCall>;

/// The graphs that one step replays in turn: those under one mark, or a single graph that has no mark.
struct Capture {
    /// "capture_8192_PIECEWISE", or for a graph with no mark "capture " and a number.
    std::string name;
    /// The tokens that the graphs were captured for. Unknown without a mark.
    Maybe<std::int64_t> size;
    std::vector<CapturedGraph> graphs;
    /// The launches of the same Source that were issued during the capture, and in its mark.
    LaunchIndex firstLaunch = 0;
    LaunchIndex endLaunch = 0;
};

/// What a Source has captured. It is needed only until the load has matched the replays.
struct Captures : Attachment {
    std::vector<Capture> list;
    std::vector<CapturedFrame> frames;

    void save(SourceExport& /*out*/) const override { }
    bool shrink(const StringMapping& /*newId*/) override { return true; }
    void redact(const TextRewrite& rewrite) override;
};

/// Whether a host call of this name starts a kernel or a graph.
bool isLaunchCall(std::string_view name);
bool isGraphLaunchCall(std::string_view name);

/// For each graph, a stand-in launch for each of its calls, with `callSlice`, `issued` and `kind`.
using CapturedLaunches = std::vector<std::vector<Launch>>;

/// Takes the calls between a `BeginCapture` and the next `EndCapture` out of `calls`, which have no launch.
CapturedLaunches takeCapturedCalls(Source& source, std::vector<SliceId>& calls);
/// Adds the attachment `Captures`. The stand-ins must have their ops, and the Source its signposts.
void addCaptures(Source& source, const CapturedLaunches& graphs);

} // namespace kernlane

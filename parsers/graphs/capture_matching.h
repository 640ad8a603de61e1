#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Whether the Source holds the capture of graphs, and no replays apart from any under its capture marks.
bool isCaptureTrace(const Source& source);
/// Whether a capture trace that is opened with this Source belongs to it.
bool takesCaptures(const Source& source);

/// Gives the replayed launches of `source` the op, shape, types and stack that they have in its own captures or in
/// those of `traces`. Where a match is not certain, the launches stay as they are and a notice gives the reason.
void applyCaptures(Source& source, std::span<const Source* const> traces);

} // namespace kernlane

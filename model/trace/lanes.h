#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Gets the placed slices of each track, by start and then the longest first. Several threads call it at once.
using SortedTrackVisitor = std::function<void(TrackId track, std::span<const SliceId> byStart)>;

/// Fills the lanes of every track from the slices, and sets the Source's span. A nested slice lies below its parent;
/// one that overlaps another without nesting takes the first free lane, so none is hidden.
void arrangeLanes(Source& source, unsigned threads, const SortedTrackVisitor& visit = {});

/// The first slice of the lane that ends at or after `time`.
Lane::const_iterator firstEndingFrom(const Source& source, const Lane& lane, Picoseconds time);

/// The slices that hold this one, innermost first.
std::vector<SliceId> parentsOf(const Source& source, SliceId slice);

} // namespace kernlane

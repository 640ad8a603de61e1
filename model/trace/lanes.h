#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Receives a track's slices that have a start, sorted by start and then longest first. Threads call it concurrently.
using SortedTrackVisitor = std::function<void(TrackId track, std::span<const SliceId> byStart)>;

void forEachSortedTrack(const Source& source, unsigned threads, const SortedTrackVisitor& visit);

/// Fills the lanes of every track from the slices, and sets the Source's span. A nested slice lies below its parent;
/// one that overlaps another without nesting takes the first free lane, so none is hidden.
void arrangeLanes(Source& source, unsigned threads, const SortedTrackVisitor& visit = {});

/// Lanes for only these slices, which may come in any order.
std::vector<Lane> stackedInLanes(const Source& source, std::vector<SliceId> slices);

/// The first slice of the lane that ends at or after `time`.
Lane::const_iterator firstEndingFrom(const Source& source, const Lane& lane, Picoseconds time);

} // namespace kernlane

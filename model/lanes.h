#pragma once

#include "model/source.h"

namespace kernlane {

/// Fills the lanes of every track from the slices, and sets the Source's span. A nested slice lies below its parent;
/// one that overlaps another without nesting takes the first free lane, so none is hidden.
void arrangeLanes(Source& source, unsigned threads);

/// The first slice of the lane that ends at or after `time`.
Lane::const_iterator firstEndingFrom(const Source& source, const Lane& lane, Picoseconds time);

/// The innermost slice of the track that holds `time`, its ends included.
Maybe<SliceId> sliceAround(const Source& source, TrackId track, Picoseconds time);
/// The first slice of the track that starts at or after `time`.
Maybe<SliceId> sliceFrom(const Source& source, TrackId track, Picoseconds time);
/// The slices that hold this one, innermost first.
std::vector<SliceId> parentsOf(const Source& source, SliceId slice);

} // namespace kernlane

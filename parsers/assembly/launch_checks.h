#pragma once

#include "parsers/assembly/source_assembly.h"

// Checks that warn when a Source's launches may be wrong or incomplete.

namespace kernlane {

/// Warns of very long kernels within which later kernels of the same stream begin and end. A stream runs its kernels in
/// order, so the profiler got such a kernel's end wrong.
void warnOfImpossibleDurations(Source& source);

/// Fills `source.missing`, with a notice for each kind of work that is missing. The launches must be in issue order and
/// have their steps.
void findMissingLaunches(Source& source, const std::vector<SliceId>& callsWithoutLaunch);

/// Warns of slices of unknown meaning on a device's tracks, or on any track if the Source has no launches, since they
/// could be device work. `chosen` holds the sorted slices of `--launches-from`. A chosen slice marks only its own track
/// as a device track, whereas any other launch marks its whole process.
void warnOfUncountedSlices(
    const EventSet& events, RoleOfCategory roleOfCategory, std::span<const SliceId> chosen, Source& source);

/// For a reader that uses no EventSet. Adds the launches of `--launches-from`, and warns of the slices of each group
/// named "/device:…" that the reader did not recognise. The launches must have slices, and not be sorted yet.
void countUnknownDevices(Source& source, const ReadOptions& options);

} // namespace kernlane

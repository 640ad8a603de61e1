#pragma once

#include "parsers/assembly/launch_join.h"
#include "parsers/format.h"

namespace kernlane {

using RoleOfCategory = Role (*)(std::string_view category);

/// The format-specific settings for `assembleSource`.
struct Assembly {
    std::string_view format;
    /// Decides which slices are signposts.
    RoleOfCategory roleOfCategory = roleOf;
    /// Null unless the format has its own rule for launches.
    LaunchRule addOtherLaunches = nullptr;
    /// By default, the start of the earliest event.
    Maybe<Nanoseconds> origin;
};

Maybe<Nanoseconds> originOfEvents(const EventSet& events);

/// Runs the steps that need the whole file: finds the origin, pairs begin and end events, and builds lanes, flows,
/// launches and signposts. The records must be sealed and have their decoder.
Source assembleSource(EventSet events, const Assembly& how, const ReadOptions& options);

/// Adds `baseTime` to the origin, for a file whose times are relative to that base. Ignores an implausible base.
void moveOrigin(Source& source, Nanoseconds baseTime);

} // namespace kernlane

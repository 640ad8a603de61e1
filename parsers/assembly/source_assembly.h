#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/format.h"

namespace kernlane {

using RoleOfCategory = Role (*)(std::string_view category);

/// What differs between the formats whose events are assembled.
struct Assembly {
    std::string_view format;
    /// Tells which slices are signposts.
    RoleOfCategory roleOfCategory = roleOf;
    /// By default, that of the events.
    Maybe<Nanoseconds> origin;
};

Maybe<Nanoseconds> originOfEvents(const EventSet& events);

/// Does all that spans events, once the file has ended: the origin, begin and end pairs, lanes, flows, launches and
/// signposts. The records must be sealed and have their decoder.
Source assembleSource(EventSet events, const Assembly& how, const ReadOptions& options);

/// For a file whose times count from a moment that it gives apart. A moment that cannot be right is passed over.
void moveOrigin(Source& source, Nanoseconds baseTime);

} // namespace kernlane

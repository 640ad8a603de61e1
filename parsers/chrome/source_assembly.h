#pragma once

#include "parsers/chrome/envelope.h"
#include "parsers/chrome/event_set.h"
#include "parsers/format.h"

namespace kernlane::chrome {

/// Does all that spans events, once the file has ended: the origin, begin and end pairs, lanes, flows, launches and
/// signposts.
Source assembleSource(EventSet events, const Envelope& envelope, const ReadOptions& options);

} // namespace kernlane::chrome

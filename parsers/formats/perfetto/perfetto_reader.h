#pragma once

#include "parsers/format.h"

namespace kernlane::perfetto {

/// The track events of Perfetto's protobuf traces, as rocprofv3 and the Perfetto SDK write them.
Format format();

} // namespace kernlane::perfetto

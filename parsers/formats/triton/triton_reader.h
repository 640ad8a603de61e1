#pragma once

#include "parsers/format.h"

namespace kernlane::triton {

/// tritonparse's logs, raw or parsed: one line of JSON for each compilation and launch. They have no times.
/// Launches keep the file's order, by which tritonparse numbers them.
Format format();

} // namespace kernlane::triton

#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// AMD's profiler: the CSV files and rocpd databases of rocprofv3, and the results.csv of its first version.
Format format();

} // namespace kernlane::rocprof

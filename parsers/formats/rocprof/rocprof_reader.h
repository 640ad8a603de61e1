#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// AMD's profiler: the CSV files and rocpd databases of rocprofv3, and the kernel CSV of its earlier versions.
Format format();

/// rocprofv3's JSON. Its first key tells it, so it is tried before the formats that search a JSON file's text.
Format jsonFormat();

} // namespace kernlane::rocprof

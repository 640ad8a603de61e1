#pragma once

#include "parsers/format.h"

namespace kernlane::nsys {

/// The SQLite exports of NVIDIA's Nsight Systems.
Format format();

} // namespace kernlane::nsys

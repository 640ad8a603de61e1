#pragma once

#include "parsers/format.h"

namespace kernlane::database {

/// The SQLite files that `kernlane export` writes.
Format format();

} // namespace kernlane::database

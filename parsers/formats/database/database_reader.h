#pragma once

#include "parsers/format.h"

namespace kernlane::database {

/// The SQLite and JSON files that `kernlane export` writes. Both hold the same tables.
Format format();

} // namespace kernlane::database

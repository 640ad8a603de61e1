#pragma once

#include "parsers/format.h"

namespace kernlane::database {

/// The SQLite and JSON files that `kernlane export` writes. Both hold the same tables. It also reads launch files.
Format format();

} // namespace kernlane::database

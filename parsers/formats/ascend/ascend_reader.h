#pragma once

#include "parsers/format.h"

namespace kernlane::ascend {

/// kernel_details.csv and op_summary_*.csv: one table under two sets of column names, with a row for each launch.
/// The same profile as a database is read too.
Format format();

} // namespace kernlane::ascend

#pragma once

#include "model/reports/report.h"

namespace kernlane {

/// One self-contained page about `input.run`: the findings or, with a baseline, the verdict, and then each report that
/// applies. It has no script, host name or folder, and a fixed limit on each of its parts bounds its size.
/// `loadNotices` are about files that are in neither run.
std::string htmlReport(const ReportInput& input, std::vector<Notice> loadNotices = {});

} // namespace kernlane

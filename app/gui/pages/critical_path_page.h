#pragma once

#include "app/gui/pages/report_page.h"
#include "model/reports/critical_path/critical_path.h"

namespace kernlane {

/// What bounds each step, above the kernels, host functions and waits on the paths.
class CriticalPathPage : public ReportPage {
    Q_OBJECT

public:
    explicit CriticalPathPage(const Report& report);

private:
    void showInTimeline(PathList list, std::uint32_t row);
};

} // namespace kernlane

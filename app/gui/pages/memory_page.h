#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

/// The memory of the selected device over time, above the devices and what is allocated at their peaks.
class MemoryPage : public ReportPage {
    Q_OBJECT

public:
    explicit MemoryPage(const Report& report);
};

} // namespace kernlane

#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

/// The ops' distance from the roofline, above their chart and the launches of the selected rows.
class EfficiencyPage : public ReportPage {
    Q_OBJECT

public:
    explicit EfficiencyPage(const Report& report);
};

} // namespace kernlane

#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

/// The collectives, above charts of their bandwidth and of the waiting, and the launches of the selected rows.
class CollectivesPage : public ReportPage {
    Q_OBJECT

public:
    explicit CollectivesPage(const Report& report);
};

} // namespace kernlane

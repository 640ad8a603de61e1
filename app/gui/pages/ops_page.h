#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

/// The tests of an op-by-op report. If they are grouped, the page lists the groups above the selected groups' tests.
class OpsPage : public ReportPage {
    Q_OBJECT

public:
    explicit OpsPage(const Report& report);

private:
    OpsPage(const Report& report, QBoxLayout* bar);
    void showTests(const RowIndices& selectedGroups);

    TablePanel* m_tests;
};

} // namespace kernlane

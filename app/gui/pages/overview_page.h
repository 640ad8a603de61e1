#pragma once

#include "app/gui/pages/report_page.h"

class QMenu;

namespace kernlane {

class BreakdownView;

/// Summarises a run with the `steps` report, the largest kernels, and the run's gaps, signposts and files.
class OverviewPage : public ReportPage {
    Q_OBJECT

public:
    OverviewPage();

    void showRuns(const PageRuns& runs) override;

Q_SIGNALS:
    void signpostSelected(kernlane::SignpostRef signpost);
    void signpostActivated(kernlane::SignpostRef signpost);
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);

private:
    void connectLinks();
    void showOverview();
    void activateBreakdownRow(std::uint32_t row);

    BreakdownView* m_chart;
    // The `steps` report has already listed the kernels and the gaps, so these two panels run no report.
    TablePanel* m_kernels;
    TablePanel* m_gaps;
    ReportPanel* m_signposts;
    ReportPanel* m_files;
};

} // namespace kernlane

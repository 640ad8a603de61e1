#pragma once

#include "app/gui/pages/report_page.h"
#include "model/reports/compare/comparison.h"

class QMenu;
class QTabWidget;

namespace kernlane {

class BarListView;
class HistogramView;
class ScatterView;

/// Explains in words and charts why the candidate differs from the baseline. Below the table of changes, the page
/// shows both runs' launches and a histogram for the selected rows.
class ComparePage : public ReportPage {
    Q_OBJECT

public:
    explicit ComparePage(const Report& report);

Q_SIGNALS:
    void swapRequested();

private:
    [[nodiscard]] const ComparisonPtr& comparison() const { return m_table->data<ComparisonPtr>(); }
    QWidget* makeExplanation();
    void connectLaunches(LaunchPanel& panel, ComparedSide Comparison::* side, ComparedLaunches ComparisonRow::* half);
    void addRowActions(QMenu* menu, std::uint32_t row);
    void drawChart();

    QTabWidget* m_charts;
    BarListView* m_waterfall;
    ScatterView* m_scatter;
    LaunchPanel* m_baseLaunches;
    LaunchPanel* m_candidateLaunches;
    HistogramView* m_histogram;
};

} // namespace kernlane

#pragma once

#include "app/gui/pages/report_page.h"
#include "model/reports/compare/comparison.h"

class QMenu;
class QSplitter;
class QToolButton;

namespace kernlane {

class BarListView;
class CardTabs;
class FlameView;
class HistogramView;
class ScatterView;

/// One sentence and the key figures above the table of changes. Below the table are charts of the whole change, or both
/// runs' launches for the selected rows, and a histogram of those launches.
class ComparePage : public ReportPage {
    Q_OBJECT

public:
    explicit ComparePage(const Report& report);

    void showRuns(const PageRuns& runs) override;

private:
    [[nodiscard]] const ComparisonPtr& comparison() const { return m_table->data<ComparisonPtr>(); }
    void connectLaunches(LaunchPanel& panel, ComparedSide Comparison::* side, ComparedLaunches ComparisonRow::* half);
    void addRowActions(QMenu* menu, std::uint32_t row);
    void showColumns();
    void showFlameGraph();
    void showLowerCards();
    void drawChart();
    void drawHistogram(const RowIndices& rows);
    void showInTimeline();

    CardTabs* m_charts;
    BarListView* m_waterfall;
    ScatterView* m_scatter;
    FlameView* m_flame;
    LaunchPanel* m_baseLaunches;
    LaunchPanel* m_candidateLaunches;
    HistogramView* m_histogram;
    QToolButton* m_showsLaunches;
    QSplitter* m_splitter = nullptr;
    /// The names of A and B.
    std::array<QString, 2> m_names;
    BackgroundJob m_histogramJob{this};
};

} // namespace kernlane

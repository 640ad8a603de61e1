#pragma once

#include "app/gui/runs/run_set.h"
#include "model/reports/compare/output/explanation.h"
#include "model/table/table.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QMenu;
class QTabWidget;

namespace kernlane {

class BarListView;
class HistogramView;
class LaunchPanel;
class ScatterView;
class TablePanel;

/// Why the candidate differs from the baseline, in words and as a waterfall; the two side by side; and both sides'
/// launches and histograms for the selected rows.
class ComparePage : public QWidget {
    Q_OBJECT

public:
    explicit ComparePage(QWidget* parent = nullptr);

    /// Null unless both runs are open.
    void showRuns(const Run* baseline, const Run* candidate);

Q_SIGNALS:
    void swapRequested();

private:
    QWidget* makeExplanation();
    void addControls();
    void connectLaunches(LaunchPanel& panel, ComparedSide Comparison::* side, ComparedLaunches ComparisonRow::* half);
    void addRowActions(QMenu* menu, std::uint32_t row);
    void drawChart();
    void recompare();
    void present(const ComparisonPtr& comparison, const std::vector<std::string>& account);
    void showMessage(const QString& message);

    QLabel* m_headline;
    QLabel* m_warnings;
    QLabel* m_account;
    QLabel* m_notes;
    QTabWidget* m_charts;
    BarListView* m_waterfall;
    ScatterView* m_scatter;
    QComboBox* m_match;
    QComboBox* m_per;
    QDoubleSpinBox* m_threshold;
    TablePanel* m_rows;
    LaunchPanel* m_baseLaunches;
    LaunchPanel* m_candidateLaunches;
    HistogramView* m_histogram;

    SelectionPtr m_base;
    SelectionPtr m_candidate;
    /// What the user chose, as against what suits the runs.
    CompareOptions m_chosen;
    /// What the table's rows, and so the charts' bars and points, refer to.
    ComparisonPtr m_shown;
    /// The label of the row that stays selected when the scope or a run changes.
    std::string m_wantedRow;
    BackgroundJob m_job;
};

} // namespace kernlane

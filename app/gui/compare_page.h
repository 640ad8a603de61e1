#pragma once

#include "app/gui/run_set.h"
#include "model/analysis/comparison.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace kernlane {

class HistogramView;
class LaunchPanel;
class TablePanel;

/// The baseline and the candidate side by side, above both sides' launches and histograms for the selected rows.
class ComparePage : public QWidget {
    Q_OBJECT

public:
    explicit ComparePage(QWidget* parent = nullptr);

    /// Null unless both runs are open.
    void showRuns(const Run* baseline, const Run* candidate);

Q_SIGNALS:
    void swapRequested();

private:
    void recompare();
    void present(ComparisonPtr comparison);
    void showMessage(const QString& message);
    void showLaunches(const RowIndices& rows);

    QLabel* m_headline;
    QLabel* m_notes;
    QComboBox* m_match;
    QComboBox* m_per;
    TablePanel* m_rows;
    LaunchPanel* m_baseLaunches;
    LaunchPanel* m_candidateLaunches;
    HistogramView* m_histogram;

    SelectionPtr m_base;
    SelectionPtr m_candidate;
    /// What the user chose, as against what suits the runs.
    std::optional<GroupBy> m_chosenMatch;
    Per m_chosenPer = Per::Auto;
    /// The comparison that the table is about to show, and the one that its rows refer to now.
    ComparisonPtr m_next;
    ComparisonPtr m_shown;
    BackgroundJob m_job;
};

} // namespace kernlane

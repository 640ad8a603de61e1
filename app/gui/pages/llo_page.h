#pragma once

#include "app/gui/runs/run_set.h"
#include "model/vendors/tpu/llo_tables.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace kernlane {

class TablePanel;
class TimelineView;
class UtilisationView;

/// A TPU's low-level instructions: their totals beside each unit's utilisation, above the units' lanes.
class LloPage : public QWidget {
    Q_OBJECT

public:
    explicit LloPage(QWidget* parent = nullptr);

    /// Null for none.
    void showRun(const Run* run);

Q_SIGNALS:
    void sliceSelected(const kernlane::TracePtr& trace, kernlane::SliceRef slice);
    void sliceActivated();

private:
    struct Content {
        LloInstructionsPtr instructions;
        LloGrouping by = LloGrouping::Unit;
        LloGroups groups;
    };

    void regroup();
    void showMessage(const QString& message);
    void showRows(const RowIndices& rows);

    QLabel* m_headline;
    QComboBox* m_grouping;
    TablePanel* m_groups;
    UtilisationView* m_chart;
    TimelineView* m_lanes;
    SelectionPtr m_selection;
    /// Of `m_selection`, once they have been listed.
    LloInstructionsPtr m_instructions;
    Content m_content;
    BackgroundJob m_job;
    BackgroundJob m_chartJob;
};

} // namespace kernlane

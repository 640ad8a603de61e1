#pragma once

#include "model/reports/steps/step_times.h"
#include "views/common/background_job.h"
#include "views/common/popover.h"

class QPushButton;
class QTreeWidget;

namespace kernlane {

/// A pop-up list of a trace's steps with their durations as bars, to drag over. It deletes itself when it closes.
class StepPicker : public Popover {
    Q_OBJECT

public:
    /// The list opens below `anchor`, and shows the steps that `scope` defines.
    StepPicker(const TracePtr& trace, const Scope& scope, QWidget& anchor);

Q_SIGNALS:
    void picked(kernlane::StepRange steps);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showSteps(std::vector<StepOfRun> steps, std::optional<StepRange> chosen);
    void pickSelected();
    void pickTypical();

    QTreeWidget* m_list;
    QPushButton* m_excludeOutliers;
    std::vector<StepOfRun> m_steps;
    BackgroundJob m_job{this};
};

} // namespace kernlane

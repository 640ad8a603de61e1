#pragma once

#include "views/common/background_job.h"

#include <QWidget>

class QLabel;
class QProgressBar;
class QToolButton;

namespace kernlane {

/// Shows for how long a slow analysis or query has been running, with a button that cancels it and then one that
/// starts it again. Neither knows how much work is left, so the bar only moves.
class AnalysisProgress : public QWidget {
    Q_OBJECT

public:
    /// Only the analyses whose views pass `isWanted` are offered again.
    explicit AnalysisProgress(BackgroundJob::IsWanted isWanted);

private:
    void refresh();

    BackgroundJob::IsWanted m_isWanted;
    QLabel* m_label;
    QProgressBar* m_bar;
    QToolButton* m_cancel;
    QToolButton* m_resume;
};

} // namespace kernlane

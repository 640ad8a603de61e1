#pragma once

#include "model/reports/launches/launch_list.h"
#include "views/common/background_job.h"

#include <QWidget>

class QCheckBox;
class QLabel;

namespace kernlane {

class ChartView;

/// A histogram of launch durations: either one set with its median and p95, or a baseline and a candidate overlaid.
class HistogramView : public QWidget {
    Q_OBJECT

public:
    HistogramView();

    void setLaunches(std::vector<LaunchListPtr> sets);

Q_SIGNALS:
    /// `durations` includes both of its ends.
    void binClicked(kernlane::TimeRange durations);

private:
    struct Figures;

    void recount();
    void draw(const Figures& figures);

    ChartView* m_chartView;
    QCheckBox* m_logarithmic;
    QLabel* m_caption;
    std::vector<LaunchListPtr> m_sets;
    BackgroundJob m_job;
};

} // namespace kernlane

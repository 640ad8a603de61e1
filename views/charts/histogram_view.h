#pragma once

#include "model/reports/launches/launch_list.h"
#include "views/background_job.h"

#include <QWidget>

class QCheckBox;
class QLabel;

namespace kernlane {

class ChartView;

/// The durations of one set of launches, with the median and p95 marked, or of a baseline and a candidate over each
/// other. The chart gets bin counts only.
class HistogramView : public QWidget {
    Q_OBJECT

public:
    explicit HistogramView(QWidget* parent = nullptr);

    void setLaunches(std::vector<LaunchListPtr> sets);

Q_SIGNALS:
    /// Both ends are in the bin.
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

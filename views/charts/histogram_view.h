#pragma once

#include "model/reports/launches/launch_list.h"
#include "views/common/background_job.h"

#include <QWidget>

class QCheckBox;
class QHBoxLayout;

namespace kernlane {

class ChartView;
class ElidedLabel;

/// A histogram of launch durations: either one set with its median and p95, or a baseline and a candidate overlaid.
class HistogramView : public QWidget {
    Q_OBJECT

public:
    HistogramView();

    void setLaunches(std::vector<LaunchListPtr> sets);
    /// Names the launches in a line above the chart.
    void setTitle(const QString& title);
    /// The scale's control, which the owner may move elsewhere or add to.
    [[nodiscard]] QWidget* tools() const;

Q_SIGNALS:
    /// `durations` includes both of its ends.
    void binClicked(kernlane::TimeRange durations);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Figures;

    void placeLegend();
    void recount();
    void draw(const Figures& figures);

    ChartView* m_chartView;
    QCheckBox* m_logarithmic;
    ElidedLabel* m_title;
    QHBoxLayout* m_tools;
    std::vector<LaunchListPtr> m_sets;
    BackgroundJob m_job{this};
};

} // namespace kernlane

#pragma once

#include "model/reports/launches/launch_list.h"
#include "views/background_job.h"
#include "views/charts/point_chart.h"

namespace kernlane {

/// Durations over launch number, which shows warm-up and drift. Of many launches it draws the shortest and the longest
/// among each few neighbours.
class DriftView : public PointChart {
    Q_OBJECT

public:
    explicit DriftView(QWidget* parent = nullptr);

    /// Null for none.
    void setLaunches(const LaunchListPtr& list);

private:
    struct Sample {
        std::uint32_t row = 0;
        std::int64_t number = 0;
        Picoseconds duration{};
    };

    struct Series {
        std::vector<Sample> samples;
        /// Else the numbers are places in the list.
        bool isOneKernel = true;
        bool isThinned = false;
    };

    static Series sampled(const LaunchList& list);
    void draw(const Series& series);

    BackgroundJob m_job;
};

} // namespace kernlane

#pragma once

#include "model/reports/launches/launch_list.h"
#include "views/charts/chart_view.h"
#include "views/common/background_job.h"

namespace kernlane {

/// Plots duration against launch number. A long list is downsampled to the extremes of each bucket.
class DriftView : public ChartView {
    Q_OBJECT

public:
    DriftView();

    /// A null list clears the chart.
    void setLaunches(const LaunchListPtr& list);

private:
    struct Sample {
        std::uint32_t row = 0;
        std::int64_t number = 0;
        Picoseconds duration{};
    };

    struct Series {
        std::vector<Sample> samples;
        /// If false, a sample's number is its index in the list and not its launch number.
        bool isOneKernel = true;
        bool isDownsampled = false;
    };

    static Series sampled(const LaunchList& list, const std::stop_token& stop);
    void draw(const Series& series);

    BackgroundJob m_job{this};
};

} // namespace kernlane

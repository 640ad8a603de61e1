#pragma once

#include "model/reports/collectives/collectives.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Plots the bandwidth of collectives against their message size. A point is a row of `Collectives::sizes`.
class BandwidthView : public ChartView {
    Q_OBJECT

public:
    BandwidthView();

    void setCollectives(const CollectivesPtr& collectives);
};

} // namespace kernlane

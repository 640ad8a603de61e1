#pragma once

#include "model/vendors/tpu/llo_instructions.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Plots the utilisation of each TPU unit over time, as one band per unit. A full band means 100% busy.
class UtilisationView : public ChartView {
    Q_OBJECT

public:
    UtilisationView();

    void setUtilisation(const LloUtilisation& utilisation);

Q_SIGNALS:
    void timeClicked(kernlane::TimeRange time);
};

} // namespace kernlane

#pragma once

#include "model/vendors/tpu/llo_instructions.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// How busy each unit of a TPU is over time: a band for each, filled to the top where it never rests.
class UtilisationView : public ChartView {
    Q_OBJECT

public:
    explicit UtilisationView(QWidget* parent = nullptr);

    void setUtilisation(const LloUtilisation& utilisation);

Q_SIGNALS:
    void timeClicked(kernlane::TimeRange time);
};

} // namespace kernlane

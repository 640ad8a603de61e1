#pragma once

#include "model/reports/memory/memory_use.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// The allocated and reserved bytes of one device over time, with a point at the peak.
class MemoryView : public ChartView {
    Q_OBJECT

public:
    MemoryView();

    /// `row` is an index in `use->devices`. Null clears the chart.
    void setMemory(const MemoryUsePtr& use, std::uint32_t row);
};

} // namespace kernlane

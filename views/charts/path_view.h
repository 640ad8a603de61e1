#pragma once

#include "model/reports/critical_path/critical_path.h"
#include "views/charts/row_chart.h"

namespace kernlane {

/// A bar for each of the first paths, split into the host, the device and communication.
class PathView : public RowChart {
    Q_OBJECT

public:
    PathView();

    void setPaths(const CriticalPathsPtr& paths);
};

} // namespace kernlane

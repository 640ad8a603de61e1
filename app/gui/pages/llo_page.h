#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

class TimelineView;
class UtilisationView;

/// A TPU's low-level instructions: their totals beside each unit's utilisation, above the units' lanes.
class LloPage : public ReportPage {
    Q_OBJECT

public:
    explicit LloPage(const Report& report);

private:
    void showRows(const RowIndices& rows);

    UtilisationView* m_chart;
    TimelineView* m_lanes;
    /// The selection that the lanes show.
    SelectionPtr m_selection;
    BackgroundJob m_chartJob{this};
};

} // namespace kernlane

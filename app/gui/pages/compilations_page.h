#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

class DiffView;

/// Triton's compilations, above the differences between two of them.
class CompilationsPage : public ReportPage {
    Q_OBJECT

public:
    explicit CompilationsPage(const Report& report);

private:
    void showDiffOf(RowIndices rows);

    DiffView* m_diff;
    BackgroundJob m_diffJob{this};
};

} // namespace kernlane

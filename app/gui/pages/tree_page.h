#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

/// A flame graph above the call tree, and the kernels of the selected row.
class TreePage : public ReportPage {
    Q_OBJECT

public:
    explicit TreePage(const Report& report);

private:
    void showKernels(TablePanel* kernels);
    void showInTimeline();
    void makeScope();

    std::optional<std::uint32_t> m_row;
    BackgroundJob m_kernelJob{this};
};

} // namespace kernlane

#pragma once

#include "app/gui/pages/report_page.h"

namespace kernlane {

/// The kernel list, above the launches of its selected rows and the charts.
class KernelsPage : public ReportPage {
    Q_OBJECT

public:
    explicit KernelsPage(const Report& report);

    void selectKernel(const std::string& name);
    void selectCategory(const std::string& name);
};

} // namespace kernlane

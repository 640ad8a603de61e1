#include "app/gui/pages/efficiency_page.h"

#include "views/charts/roofline_view.h"
#include "views/common/card.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

EfficiencyPage::EfficiencyPage(const Report& report)
    : ReportPage(report, "efficiency", tr("Ops"))
{
    auto* roofline = new RooflineView;
    LaunchPanel* launches = makeLaunches("efficiency-launches");
    QSplitter* lower = makeSplitter(Qt::Horizontal, {{onCard(roofline), 55}, {onCard(launches), 45}});
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeFindings());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 52}, {lower, 48}}), 1);
    setFocusProxy(m_table);

    connect(m_table, &ReportPanel::resultChanged, this, [this, roofline] {
        m_table->view()->setDispensableColumns(m_table->result().table.find("advice")
                ? std::vector<std::string>{"gb_s", "tflops", "cores", "math_fidelity", "layout", "gap_ns", "remark"}
                : std::vector<std::string>{"dtype", "calls", "remark"});
        m_table->view()->setDefaultColumns(m_table->result().briefColumns);
        roofline->setEfficiency(m_table->data<EfficiencyPtr>());
    });
    connect(m_table, &TablePanel::rowsSelected, roofline, &RooflineView::markRows);
    connect(roofline, &RooflineView::rowClicked, m_table, &TablePanel::selectRow);
}

} // namespace kernlane

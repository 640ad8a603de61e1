#include "app/gui/pages/kernels_page.h"

#include "model/reports/kernels/kernel_list.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/drift_view.h"
#include "views/charts/histogram_view.h"
#include "views/common/card.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

KernelsPage::KernelsPage(const Report& report)
    : ReportPage(report, "kernels", tr("Kernels"))
{
    LaunchPanel* launches = makeLaunches("launches");
    auto* charts = new CardTabs("kernelCharts");
    auto* histogram = new HistogramView;
    auto* drift = new DriftView;
    auto* largest = new BarListView(tr("Largest rows"));
    charts->addPage(histogram, tr("Histogram"), histogram->tools());
    charts->addPage(drift, tr("Over time"));
    charts->addPage(largest, tr("Largest"));
    QSplitter* lower = makeSplitter(Qt::Horizontal, {{onCard(launches), 60}, {onCard(charts), 40}});
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 58}, {lower, 42}}));
    setFocusProxy(m_table);

    const auto drawChart = [=, this] {
        const LaunchListPtr& list = launches->launches();
        const auto& kernels = m_table->data<KernelListPtr>();
        const QWidget* chart = charts->currentWidget();
        histogram->setLaunches(list && chart == histogram ? std::vector{list} : std::vector<LaunchListPtr>());
        drift->setLaunches(chart == drift ? list : nullptr);
        kernels&& chart == largest ? largest->setLargest(*kernels, m_table->unitOf("total_ns")) : largest->clear();
    };
    connect(launches, &LaunchPanel::gathered, this, drawChart);
    connect(charts, &QTabWidget::currentChanged, this, drawChart);
    connect(m_table, &ReportPanel::resultChanged, this, [this, charts] {
        if (const auto& kernels = m_table->data<KernelListPtr>()) {
            charts->setVisible(!kernels->trace->isOrdinal());
        }
    });
    connect(histogram, &HistogramView::binClicked, launches, &LaunchPanel::keepDurations);
    connect(drift, &DriftView::rowClicked, launches, &TablePanel::selectRow);
    connect(largest, &BarListView::rowClicked, m_table, &TablePanel::selectRow);
    launches->setOrigin([this, launches] {
        const auto& kernels = m_table->data<KernelListPtr>();
        return kernels ? launches->originByGroup(kernels->by) : TableOrigin();
    });
}

void KernelsPage::selectKernel(const std::string& name)
{
    m_table->selectKey({name, ""});
    m_table->choose("by", "kernel");
}

void KernelsPage::selectCategory(const std::string& name)
{
    m_table->selectKey({name});
    m_table->choose("by", "category");
}

} // namespace kernlane

#include "app/gui/pages/kernels_page.h"

#include "app/gui/pages/table_recipes.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/drift_view.h"
#include "views/charts/histogram_view.h"
#include "views/kept_state.h"
#include "views/look.h"
#include "views/table/launch_panel.h"

#include <QComboBox>
#include <QSplitter>
#include <QTabWidget>
#include <QVBoxLayout>

namespace kernlane {

KernelsPage::KernelsPage(QWidget* parent)
    : QWidget(parent)
    , m_grouping(new QComboBox)
    , m_kernels(new TablePanel("kernels", tr("Kernels")))
    , m_launches(new LaunchPanel("launches", tr("Launches")))
    , m_charts(new QTabWidget)
    , m_histogram(new HistogramView)
    , m_drift(new DriftView)
    , m_largest(new BarListView(tr("Largest rows")))
{
    // In the order of GroupBy.
    m_grouping->addItems({tr("Kernel"), tr("Kernel and shape"), tr("Op"), tr("Kind"), tr("Device"), tr("Rank"),
        tr("Family"), tr("Step")});
    m_kernels->addControl(tr("Group by"), m_grouping);
    m_kernels->setSummedColumns({"launches", "total_ns", "share_pct"});
    setFocusProxy(m_kernels);
    fillTabs(*m_charts, "kernelCharts",
        {{m_histogram, tr("Histogram")}, {m_drift, tr("Over time")}, {m_largest, tr("Largest")}});

    QSplitter* lower = makeSplitter(Qt::Horizontal, {{m_launches, 60}, {m_charts, 40}});
    (new QVBoxLayout(this))->addWidget(makeSplitter(Qt::Vertical, {{m_kernels, 54}, {lower, 46}}));

    connect(m_grouping, &QComboBox::currentIndexChanged, this, &KernelsPage::regroup);
    connect(m_kernels, &TablePanel::rowsSelected, this, &KernelsPage::showLaunches);
    connect(m_kernels, &TablePanel::rowActivated, m_launches, &LaunchPanel::enter);
    connect(m_launches, &LaunchPanel::gathered, this, &KernelsPage::drawChart);
    connect(m_charts, &QTabWidget::currentChanged, this, &KernelsPage::drawChart);
    connect(m_histogram, &HistogramView::binClicked, m_launches, &LaunchPanel::keepDurations);
    connect(m_drift, &DriftView::rowClicked, m_launches, &TablePanel::selectRow);
    connect(m_largest, &BarListView::rowClicked, m_kernels, &TablePanel::selectRow);

    m_kernels->setRecipe([this] { return m_shown ? kernelsRecipe(m_listed, m_shown->by) : TableRecipe(); });
    m_launches->setRecipe([this] {
        std::vector<const SelectedLaunches*> rows;
        for (const std::uint32_t row : m_kernels->view()->selectedTableRows()) {
            rows.push_back(&m_shown->rows[row].launches);
        }
        return m_shown ? launchesRecipe(m_listed, m_shown->by, rows) : TableRecipe();
    });
}

void KernelsPage::showRun(const Run* run)
{
    if (run == nullptr || !run->selection()) {
        m_selection.reset();
        showMessage(run != nullptr ? run->scopeError() : QString());
    } else if (std::exchange(m_selection, run->selection()) != m_selection) {
        regroup();
    }
}

void KernelsPage::selectKernel(const std::string& name)
{
    m_wantedKernel = name;
    m_wantedShape.clear();
    m_kernels->showAllRows();
    const QSignalBlocker blocker(m_grouping);
    m_grouping->setCurrentIndex(static_cast<int>(GroupBy::Kernel));
    regroup();
}

void KernelsPage::regroup()
{
    if (m_selection) {
        m_kernels->view()->markStale();
        m_job.start([selection = m_selection, by = static_cast<GroupBy>(m_grouping->currentIndex())](
                        const std::stop_token&) { return listKernels(*selection, by); },
            [this](const KernelListPtr& list) { present(list); },
            [this](const QString& message) { showMessage(message); });
    }
}

void KernelsPage::present(const KernelListPtr& list)
{
    if (list->rows.empty()) {
        showMessage(toQString(summaryOf(*m_selection)) + '.');
        return;
    }
    m_charts->setVisible(!list->trace->isOrdinal());
    const std::vector<KernelRow>& rows = list->rows;
    auto wanted = std::ranges::find_if(
        rows, [&](const KernelRow& row) { return row.key.kernel == m_wantedKernel && row.key.shape == m_wantedShape; });
    if (wanted == rows.end()) {
        wanted = std::ranges::find_if(rows, [&](const KernelRow& row) { return row.key.kernel == m_wantedKernel; });
    }
    m_kernels->view()->setLeadingColumns(
        {list->by == GroupBy::Shape ? "kernel" : std::string(groupingName(list->by)), "kernel", "shape", "launches",
            "total_ns", "share_pct", "mean_ns", "median_ns", "p95_ns", "min_ns", "max_ns", "stddev_ns"});
    m_kernels->setTable(kernelTable(list), wanted != rows.end() ? static_cast<std::uint32_t>(wanted - rows.begin()) : 0,
        [this, list, selection = m_selection] {
            m_shown = list;
            m_listed = selection;
        });
}

void KernelsPage::showMessage(const QString& message)
{
    m_job.cancel();
    m_shown.reset();
    m_listed.reset();
    m_kernels->setMessage(message);
}

void KernelsPage::showLaunches(const RowIndices& rows)
{
    if (!rows.empty()) {
        m_wantedKernel = m_shown->rows[rows.front()].key.kernel;
        m_wantedShape = m_shown->rows[rows.front()].key.shape;
    }
    m_launches->showLaunches(
        [kernels = m_shown, rows] {
            return gatherLaunches(kernels ? kernels->trace : nullptr, rows,
                [&](std::uint32_t row) -> const SelectedLaunches& { return kernels->rows[row].launches; });
        },
        tr("Select a row to see its launches."));
}

void KernelsPage::drawChart()
{
    const LaunchListPtr& launches = m_launches->launches();
    const QWidget* chart = m_charts->currentWidget();
    m_histogram->setLaunches(launches && chart == m_histogram ? std::vector{launches} : std::vector<LaunchListPtr>());
    m_drift->setLaunches(chart == m_drift ? launches : nullptr);
    if (m_shown && chart == m_largest) {
        m_largest->setLargest(*m_shown);
    } else {
        m_largest->clear();
    }
}

} // namespace kernlane

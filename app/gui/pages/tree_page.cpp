#include "app/gui/pages/tree_page.h"

#include "model/reports/kernels/kernel_list.h"
#include "views/charts/flame_view.h"
#include "views/common/card.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

namespace kernlane {

TreePage::TreePage(const Report& report)
    : ReportPage(report, "tree", tr("Tree"))
{
    auto* flame = new FlameView;
    auto* kernels = new TablePanel("tree-kernels", tr("Kernels"));
    LaunchPanel* launches = makeLaunches("tree-launches");
    auto* tabs = new CardTabs("treeDetails");
    tabs->addPage(kernels, tr("Kernels"), kernels->takeTools());
    tabs->addPage(launches, tr("Launches"), launches->takeTools());
    QToolButton* timeline = makeButton(tr("Timeline"), ButtonLook::Link);
    QToolButton* scope = makeButton(tr("Use as scope"), ButtonLook::Link);
    tabs->sharedTools()->addWidget(timeline);
    tabs->sharedTools()->addWidget(scope);
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(
        makeSplitter(Qt::Vertical, {{onCard(flame), 30}, {onCard(m_table), 45}, {onCard(tabs), 25}}), 1);
    setFocusProxy(m_table);

    connect(m_table, &ReportPanel::resultChanged, this, [this, flame] {
        std::vector<std::string> columns = m_table->result().briefColumns;
        std::erase(columns, "depth");
        m_table->view()->setDefaultColumns(columns);
        m_row.reset();
        flame->setTree(m_table->data<CallTreePtr>());
    });
    connect(m_table, &TablePanel::rowsSelected, this, [=, this](const RowIndices& rows) {
        m_row = rows.empty() ? std::nullopt : std::optional(rows.front());
        flame->markRow(m_row);
        showKernels(kernels);
    });
    connect(m_table, &TablePanel::rowActivated, this, [tabs, launches] {
        tabs->setCurrentWidget(launches);
        launches->enter();
    });
    connect(m_table->findChild<QLineEdit*>(), &QLineEdit::textChanged, flame, &FlameView::setSearch);
    connect(flame, &FlameView::rowClicked, m_table, &TablePanel::selectRow);
    connect(timeline, &QToolButton::clicked, this, &TreePage::showInTimeline);
    connect(scope, &QToolButton::clicked, this, &TreePage::makeScope);
}

void TreePage::showKernels(TablePanel* kernels)
{
    m_kernelJob.cancel();
    const CallTreePtr tree = m_table->data<CallTreePtr>();
    if (!tree || !m_row) {
        kernels->setMessage(tr("Select a row to see its kernels."));
        return;
    }
    m_kernelJob.start(
        [tree, row = *m_row](const std::stop_token& stop) {
            const Selection part{.trace = tree->selection()->trace,
                .launches = tree->launchesOf(row),
                .allSteps = tree->selection()->allSteps};
            return withColumnsNamed(kernelTable(listKernels(part, GroupBy::Shape, stop)),
                {"kernel", "shape", "launches", "total_ns", "share_pct", "mean_ns"});
        },
        [kernels](Table table) { kernels->setTable(std::move(table)); },
        [kernels](const QString& message) { kernels->setMessage(message); });
}

void TreePage::showInTimeline()
{
    const CallTreePtr tree = m_table->data<CallTreePtr>();
    if (!tree || !m_row) {
        return;
    }
    std::vector<SliceRef> slices;
    for (const SelectedLaunch& launch : tree->launchesOf(*m_row)) {
        if (const std::optional<SliceRef> slice = tree->selection()->trace->sliceOf(launch.ref)) {
            slices.push_back(*slice);
        }
    }
    Q_EMIT slicesActivated(std::string(tree->rows()[*m_row].name), slices, std::nullopt);
}

/// Top down, a kernel stands for its caller. Bottom up, a row stands for its name alone.
void TreePage::makeScope()
{
    const CallTreePtr tree = m_table->data<CallTreePtr>();
    if (!tree || !m_row) {
        return;
    }
    const TreeRow& row = tree->rows()[*m_row];
    Scope scope = tree->selection()->scope;
    if (tree->options().isBottomUp) {
        (row.isKernel ? scope.filter : scope.under) = row.name;
    } else {
        scope.under = row.path.substr(0, row.isKernel ? row.path.rfind(pathSeparator) : std::string::npos);
    }
    Q_EMIT scopeRequested(scope);
}

} // namespace kernlane

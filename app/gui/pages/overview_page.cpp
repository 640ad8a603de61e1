#include "app/gui/pages/overview_page.h"

#include "model/base/intervals.h"
#include "model/reports/steps/overview.h"
#include "views/charts/breakdown_view.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"

#include <QSplitter>
#include <QTabWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

using StepsData = std::pair<Overview, TimeBreakdownPtr>;
constexpr std::size_t kernelsShown = 10;

} // namespace

OverviewPage::OverviewPage()
    : ReportPage(*findReport("steps"), "steps", tr("Time"))
    , m_chart(new BreakdownView)
    , m_kernels(new TablePanel("largest-kernels", tr("Largest kernels")))
    , m_gaps(new TablePanel("gaps", tr("Idle gaps")))
    , m_signposts(new ReportPanel(*findReport("signposts"), "signposts", tr("Signposts")))
    , m_files(new ReportPanel(*findReport("info"), "files", tr("Files")))
{
    m_kernels->view()->setLeadingColumns({"kernel", "total_ns", "share_pct", "launches"});
    m_signposts->setHasOwnDetails();
    setFocusProxy(m_kernels);

    auto* lists = new QTabWidget;
    fillTabs(
        *lists, "overviewLists", {{m_gaps, tr("Idle gaps")}, {m_signposts, tr("Signposts")}, {m_files, tr("Files")}});
    QSplitter* splitter = makeSplitter(Qt::Vertical,
        {{makeSplitter(Qt::Horizontal, {{m_chart, 38}, {m_table, 62}}), 50},
            {makeSplitter(Qt::Horizontal, {{m_kernels, 50}, {lists, 50}}), 50}});
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeFindings());
    m_layout->addWidget(splitter, 1);

    connect(m_table, &ReportPanel::resultChanged, this, &OverviewPage::showOverview);
    connectLinks();
    m_gaps->setOrigin([this] { return TableOrigin{findReport("gaps"), {}, m_table->resultOrigin().selection}; });
    m_kernels->setOrigin([this] {
        return TableOrigin{.report = findReport("kernels"),
            .selection = m_table->resultOrigin().selection,
            .hasMoreRows = m_table->data<StepsData>().first.kernels->rows.size() > kernelsShown};
    });
}

void OverviewPage::connectLinks()
{
    connect(m_chart, &BreakdownView::rowClicked, this, &OverviewPage::activateBreakdownRow);
    connect(m_table, &TablePanel::rowActivated, this, &OverviewPage::activateBreakdownRow);
    connect(m_gaps, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        const IdleGap gap = m_table->data<StepsData>().first.gaps[row];
        Q_EMIT timeActivated(gap.time, m_table->resultOrigin().selection->trace->sliceOf(gap.next));
    });
    connect(m_kernels, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        Q_EMIT kernelActivated(std::string(m_table->data<StepsData>().first.kernels->rows[row].key.kernel));
    });
    const auto signpostIn = [this](std::uint32_t row) { return m_signposts->data<std::vector<SignpostRef>>()[row]; };
    connect(m_signposts, &TablePanel::rowsSelected, this, [this, signpostIn](const RowIndices& rows) {
        if (!rows.empty()) {
            Q_EMIT signpostSelected(signpostIn(rows.front()));
        }
    });
    connect(m_signposts, &TablePanel::rowActivated, this,
        [this, signpostIn](std::uint32_t row) { Q_EMIT signpostActivated(signpostIn(row)); });
    connect(m_signposts, &TablePanel::rowMenuOpening, this,
        [this, signpostIn](QMenu* menu, std::uint32_t row) { Q_EMIT signpostMenuOpening(menu, signpostIn(row)); });
}

void OverviewPage::showRuns(const PageRuns& runs)
{
    ReportPage::showRuns(runs);
    for (ReportPanel* panel : {m_signposts, m_files}) {
        panel->setRuns(runs.active != nullptr ? runs.active->selection() : nullptr, nullptr, {});
    }
}

void OverviewPage::showOverview()
{
    // Clear the old rows at once, because their indices do not refer to the new result.
    m_kernels->setMessage({});
    m_gaps->setMessage({});
    const auto& [overview, breakdown] = m_table->data<StepsData>();
    if (!breakdown) {
        m_chart->clear();
        return;
    }
    m_chart->setBreakdown(breakdown);
    Table largest = withColumnsNamed(kernelTable(overview.kernels), {"kernel", "launches", "total_ns", "share_pct"});
    largest.rowCount = std::min(largest.rowCount, kernelsShown);
    largest.rowCount > 0 ? m_kernels->setTable(largest) : m_kernels->setMessage(tr("No launches."));
    if (!overview.gaps.empty()) {
        m_gaps->setTable(gapTable(breakdown->trace, overview.gaps));
    } else {
        m_gaps->setMessage(breakdown->trace->isOrdinal() ? tr("These launches have no times.")
                                                         : tr("No gap lies between launches in scope."));
    }
}

void OverviewPage::activateBreakdownRow(std::uint32_t row)
{
    const TimeBreakdown& breakdown = *m_table->data<StepsData>().second;
    const BreakdownRow& chosen = breakdown.rows[row];
    std::optional<TimeRange> time = chosen.shares ? hull(chosen.range, chosen.shares->span) : chosen.range;
    time = chosen.elapsedRange ? hull(time, *chosen.elapsedRange) : time;
    if (time) {
        Q_EMIT timeActivated(
            *time, chosen.launches.empty() ? std::nullopt : breakdown.trace->sliceOf(chosen.launches.front().ref));
    }
}

} // namespace kernlane

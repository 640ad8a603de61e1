#include "app/gui/pages/overview_page.h"

#include "model/base/intervals.h"
#include "model/reports/steps/overview.h"
#include "model/scope/iterations.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/breakdown_view.h"
#include "views/charts/step_size_view.h"
#include "views/common/card.h"
#include "views/common/elided_label.h"
#include "views/common/style.h"
#include "views/report/findings_list.h"

#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

namespace kernlane {
namespace {

using StepsData = std::pair<Overview, TimeBreakdownPtr>;
constexpr std::size_t kernelsShown = 20;
/// Workspaces store the indices of the tabs.
constexpr int firstChartTab = 0;
constexpr int secondChartTab = 2;

QWidget* makeChartHolder()
{
    auto* layout = new QVBoxLayout(new QWidget);
    layout->setContentsMargins({});
    return layout->parentWidget();
}

} // namespace

OverviewPage::OverviewPage()
    : OverviewPage(new CardTabs("overviewTime"))
{
}

OverviewPage::OverviewPage(CardTabs* timeTabs)
    : ReportPage(*findReport("steps"), "steps", tr("Time"), timeTabs->sharedTools())
    , m_name(new ElidedLabel)
    , m_timeTabs(timeTabs)
    , m_lists(new CardTabs("overviewLists"))
    , m_chart(new BreakdownView)
    , m_stepSizes(new StepSizeView)
    , m_categoryBars(new BarListView(tr("Kernel time by category")))
    , m_kernels(new TablePanel("largest-kernels", tr("Largest kernels")))
    , m_gaps(new TablePanel("gaps", tr("Idle gaps")))
    , m_signposts(new ReportPanel(*findReport("signposts"), "signposts", tr("Signposts")))
    , m_files(new ReportPanel(*findReport("info"), "files", tr("Files")))
{
    m_kernels->view()->setLeadingColumns({"kernel", "launches", "mean_ns", "total_ns", "share_pct"});
    m_signposts->setHasOwnDetails();
    setFocusProxy(m_kernels);
    layOut();

    connect(m_table, &ReportPanel::resultChanged, this, &OverviewPage::showOverview);
    connect(m_signposts, &ReportPanel::resultChanged, this, &OverviewPage::showCards);
    // The report's own table is on a tab that is mostly hidden, so the panes say what it does.
    connect(m_table, &ReportPanel::started, this, [this] {
        m_kernels->view()->markStale();
        m_gaps->view()->markStale();
        if (!m_table->resultOrigin().selection) {
            m_chart->clear();
        }
    });
    connect(m_table, &ReportPanel::failed, this, [this](const QString& message) {
        m_kernels->setMessage(message);
        m_gaps->setMessage(message);
        m_chart->clear(message);
    });
    connectLinks();
    m_gaps->setOrigin([this] { return TableOrigin{findReport("gaps"), {}, m_table->resultOrigin().selection}; });
    m_kernels->setOrigin([this] {
        return TableOrigin{.report = findReport("kernels"),
            .selection = m_table->resultOrigin().selection,
            .hasMoreRows = m_table->data<StepsData>().first.kernels->rows.size() > kernelsShown};
    });
}

void OverviewPage::layOut()
{
    m_name->setFont(fontOf(TypeRole::Headline));
    m_name->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Preferred);
    m_name->setMinimumWidth(1);
    QLabel* description = makeSummary();
    description->setFont(fontOf(TypeRole::Body));
    description->setMinimumWidth(controlHeight() * 12);
    setTextColour(*description, mutedColour);
    auto* title = new QHBoxLayout;
    title->addWidget(m_name);
    title->addWidget(description, 1);

    m_timeTabs->addPage(makeChartHolder(), tr("Steps"));
    m_timeTabs->addPage(m_table, tr("Table"), m_table->takeTools());
    m_timeTabs->addPage(makeChartHolder(), tr("In order"));
    m_timeTabs->setTabVisible(secondChartTab, false);
    m_timeTabs->widget(firstChartTab)->layout()->addWidget(m_chart);
    m_timeTabs->widget(firstChartTab)->layout()->addWidget(m_stepSizes);
    m_stepSizes->hide();
    auto* time = new QWidget;
    auto* timeLayout = new QVBoxLayout(time);
    timeLayout->setContentsMargins({});
    timeLayout->setSpacing(space::small);
    timeLayout->addWidget(m_timeTabs, 1);
    timeLayout->addWidget(makeNotices());
    timeLayout->addWidget(makeStepOffer());
    m_lists->addPage(m_gaps, tr("Idle gaps"), m_gaps->takeTools());
    m_lists->addPage(m_signposts, tr("Signposts"), m_signposts->takeTools());
    m_lists->addPage(m_files, tr("Files"), m_files->takeTools());
    QToolButton* allKernels = makeButton(tr("All kernels ›"), ButtonLook::Link);
    m_kernels->addControl({}, allKernels);
    connect(allKernels, &QToolButton::clicked, this, [this] { Q_EMIT pageRequested("kernels"); });

    m_upperCards = makeSplitter(Qt::Horizontal, {{onCard(time), 50}, {onCard(m_lists), 50}});
    m_layout->addLayout(title);
    m_layout->addWidget(makeKeyFigures());
    m_layout->addWidget(makeFindings());
    m_findings = findChild<FindingsList*>();
    connect(m_findings, &FindingsList::subcommandActivated, this, &OverviewPage::subcommandActivated);
    auto* categories = new QVBoxLayout(new QWidget);
    categories->setContentsMargins(0, space::small, 0, 0);
    categories->addWidget(makeLabel(m_categoryBars->accessibleName(), TypeRole::Strong));
    categories->addWidget(m_categoryBars, 1);
    categories->parentWidget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* lower = new QHBoxLayout(new QWidget);
    lower->setContentsMargins({});
    lower->setSpacing(space::medium);
    lower->addWidget(onCard(m_kernels), 68);
    lower->addWidget(onCard(categories->parentWidget()), 32);
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{m_upperCards, 48}, {lower->parentWidget(), 52}}), 1);
}

QWidget* OverviewPage::makeStepOffer()
{
    QToolButton* button = makeButton(tr("Use the repeats as steps"));
    button->setObjectName("useRepeats");
    button->hide();
    connect(m_table, &ReportPanel::resultChanged, button,
        [this, button] { button->setVisible(m_table->data<StepsData>().first.iterations > 0); });
    connect(button, &QToolButton::clicked, this, [this] {
        Scope scope = m_table->resultOrigin().selection->scope;
        scope.stepMarks = automaticStepMarks;
        Q_EMIT scopeRequested(scope);
    });
    return button;
}

void OverviewPage::connectLinks()
{
    connect(m_chart, &BreakdownView::rowClicked, this, &OverviewPage::activateBreakdownRow);
    connect(m_stepSizes, &StepSizeView::rowClicked, this, &OverviewPage::activateBreakdownRow);
    connect(m_table, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        if (m_table->resultOrigin().params.text({.name = "by"}) != "phase") {
            activateBreakdownRow(row);
        } else if (const PhaseRow& phase = m_table->data<StepsData>().first.phases[row];
            !phase.times.empty() && !phase.phase.empty()) {
            Scope scope = m_table->resultOrigin().selection->scope;
            scope.phases = {std::string(phase.phase)};
            Q_EMIT scopeRequested(scope);
        }
    });
    connect(m_categoryBars, &BarListView::rowClicked, this,
        [this](std::uint32_t row) { Q_EMIT categoryActivated(std::string(m_categories->rows[row].key.category)); });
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
    m_name->setFullText(runs.active != nullptr ? runs.active->name() : QString());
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
    showCategories();
    showRankedFindings();
    const auto& [overview, breakdown] = m_table->data<StepsData>();
    if (!breakdown) {
        m_chart->clear();
        m_stepSizes->clear();
        return;
    }
    const Trace& trace = *breakdown->trace;
    m_table->view()->setDefaultColumns(m_table->result().briefColumns);
    m_kernels->view()->setDefaultColumns(
        {"kernel", "launches", "mean_ns", "total_ns", "share_pct", trace.isOrdinal() ? "shapes" : ""});
    m_gaps->view()->setDefaultColumns({"duration_ns", "host_op", "step", trace.ranks().size() > 1 ? "rank" : "",
        trace.devices().size() > std::max<std::size_t>(1, trace.ranks().size()) ? "device" : "", "next_kernel"});
    showCharts(breakdown);
    m_kernels->setTitle(trace.isOrdinal() ? tr("Most launched kernels") : tr("Largest kernels"));
    Table largest = withColumnsNamed(
        kernelTable(overview.kernels), {"kernel", "launches", "total_ns", "share_pct", "mean_ns", "shapes"});
    largest.rowCount = std::min(largest.rowCount, kernelsShown);
    largest.rowCount > 0 ? m_kernels->setTable(largest) : m_kernels->setMessage(tr("No launch is in scope."));
    if (!overview.gaps.empty()) {
        m_gaps->setTable(gapTable(breakdown->trace, overview.gaps));
    }
    showCards();
}

void OverviewPage::setPeaks(const Params& peaks)
{
    const Report& report = *findReport("findings");
    if (flagsOf(report, std::exchange(m_peaks, peaks)) != flagsOf(report, peaks)) {
        m_rankedRun = nullptr;
        showRankedFindings();
    }
}

/// The findings draw on every report, so the rest of the page does not wait for them.
void OverviewPage::showRankedFindings()
{
    const SelectionPtr selection = m_table->resultOrigin().selection;
    if (selection && std::exchange(m_rankedRun, selection) == selection) {
        return;
    }
    m_rankedRun = selection;
    m_findingsJob.cancel();
    const bool hasTimes = selection && !selection->trace->isOrdinal() && selection->trace->launchCount() > 0;
    m_findings->setRanked(nullptr, hasTimes ? tr("Ranking the findings…") : QString());
    if (hasTimes) {
        m_findingsJob.start(
            [selection, peaks = m_peaks](const std::stop_token& stop) {
                return rankFindings({.run = selection, .params = peaks, .stop = stop});
            },
            [this](RankedFindingsPtr findings) { m_findings->setRanked(std::move(findings)); },
            [this](const QString& message) { m_findings->setRanked(nullptr, message); });
    }
}

/// This is a job of its own, so that the rest of the page does not wait for it.
void OverviewPage::showCategories()
{
    m_categoryJob.cancel();
    m_categoryBars->clear();
    m_categories = nullptr;
    if (const SelectionPtr selection = m_table->resultOrigin().selection) {
        m_categoryJob.start(
            [selection](const std::stop_token& stop) { return listKernels(*selection, GroupBy::Category, stop); },
            [this](KernelListPtr list) {
                m_categories = std::move(list);
                m_categoryBars->setShares(*m_categories);
            },
            [this](const QString& message) { m_categoryBars->clear(message); });
    }
}

/// Serving steps differ in size, so their chart by tokens takes the first tab, and the bars move to another.
void OverviewPage::showCharts(const TimeBreakdownPtr& breakdown)
{
    const std::vector<BreakdownRow>& rows = breakdown->rows;
    const bool plotsSizes = rows.size() > 1 && rows.front().load != nullptr;
    QWidget* holder = m_timeTabs->widget(plotsSizes ? secondChartTab : firstChartTab);
    if (m_chart->parentWidget() != holder) {
        holder->layout()->addWidget(m_chart);
    }
    m_stepSizes->setVisible(plotsSizes);
    m_timeTabs->offerPage(m_timeTabs->widget(secondChartTab), plotsSizes);
    plotsSizes ? m_stepSizes->setBreakdown(breakdown) : m_stepSizes->clear();
    m_chart->setBreakdown(
        breakdown, m_table->unitOf(m_table->result().table.find("total_ns") ? "total_ns" : "median_ns"));
    m_timeTabs->setTabText(
        firstChartTab, std::array{tr("Steps"), tr("Ranks"), tr("Devices")}.at(static_cast<std::size_t>(breakdown->by)));
}

void OverviewPage::showCards()
{
    const auto& [overview, breakdown] = m_table->data<StepsData>();
    // Both reports must have answered, or a tab that the user or a workspace chose would be lost.
    if (!breakdown || m_signposts->resultOrigin().selection != m_table->resultOrigin().selection) {
        return;
    }
    const Trace& trace = *breakdown->trace;
    const bool hasTimes = !trace.isOrdinal() && trace.launchCount() > 0;
    const bool hasSignposts = m_signposts->result().table.rowCount > 0;
    const bool hasLists = hasTimes || hasSignposts || trace.sourceCount() > 1 || trace.launchCount() == 0;
    m_timeTabs->parentWidget()->setVisible(hasTimes);
    m_lists->offerPage(m_gaps, !overview.gaps.empty() && hasBusyTime(*breakdown));
    m_lists->offerPage(m_signposts, hasSignposts);
    m_upperCards->setVisible(hasLists);
    m_kernels->setVisible(trace.launchCount() > 0);
    m_kernels->parentWidget()->parentWidget()->setVisible(trace.launchCount() > 0);
    m_categoryBars->parentWidget()->setVisible(hasTimes);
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

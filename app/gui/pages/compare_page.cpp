#include "app/gui/pages/compare_page.h"

#include "app/gui/pages/verdict_line.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/waterfall.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/flame_view.h"
#include "views/charts/histogram_view.h"
#include "views/charts/scatter_view.h"
#include "views/common/card.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QMenu>
#include <QRegularExpression>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

#include <fmt/core.h>

namespace kernlane {
namespace {

/// An SQL condition that keeps the launches of the steps that this side of a comparison uses.
std::string comparedStepsCondition(const ComparedSide& side)
{
    std::string condition = "step IS NOT NULL";
    for (std::uint32_t source = 0; source < side.trace().sourceCount(); ++source) {
        std::vector<std::int64_t> leftOut;
        std::ranges::set_difference(side.selection->stepsOfProcess[side.trace().processOf(source)],
            side.processOf(source).steps, std::back_inserter(leftOut));
        if (!leftOut.empty()) {
            condition += fmt::format(" AND NOT (source_id = {} AND step IN ({}))", source, numberListText(leftOut));
        }
    }
    return condition;
}

bool hasNoDurations(const ComparisonPtr& comparison)
{
    return comparison && comparison->base.trace().isOrdinal() && comparison->candidate.trace().isOrdinal();
}

/// Drops endings such as ".json.gz" that both names have, since a band is only two columns wide.
std::array<QString, 2> withoutSharedEndings(std::array<QString, 2> names)
{
    static const QRegularExpression ending(R"((?<=.)\.[a-z]\w{0,6}$)");
    auto& [first, second] = names;
    for (QString shared = ending.match(first).captured();
        !shared.isEmpty() && shared == ending.match(second).captured(); shared = ending.match(first).captured()) {
        first.chop(shared.size());
        second.chop(shared.size());
    }
    return names;
}

ColumnBand bandOfSide(const QString& letter, const QString& name, const std::string& prefix, bool isSimulated)
{
    return {letter, isSimulated ? ComparePage::tr("Simulated: %1").arg(name) : name,
        {{prefix + "calls", ComparePage::tr("Calls")}, {prefix + "launches", ComparePage::tr("Launches")},
            {prefix + "ns", ComparePage::tr("Time")}, {prefix + "tflops", "TFLOP/s"}, {prefix + "gb_s", "GB/s"},
            {prefix + "kernels", ComparePage::tr("Kernels")}}};
}

constexpr int lowerPercent = 28;
constexpr int lowerPercentWithLaunches = 45;

} // namespace

ComparePage::ComparePage(const Report& report)
    : ReportPage(report, "comparison", tr("Changes"))
    , m_charts(new CardTabs("comparisonCharts"))
    , m_waterfall(new BarListView(tr("Waterfall from A to B")))
    , m_scatter(new ScatterView)
    , m_flame(new FlameView)
    , m_baseLaunches(new LaunchPanel("baseline-launches", tr("In A")))
    , m_candidateLaunches(new LaunchPanel("candidate-launches", tr("In B")))
    , m_histogram(new HistogramView)
    , m_showsLaunches(makeButton(tr("Launches"), ButtonLook::Link))
{
    setFocusProxy(m_table);
    auto* verdict = new VerdictLine;
    QToolButton* timeline = makeButton(tr("Timeline"), ButtonLook::Link);
    timeline->setToolTip(tr("Show the selected row's launches in the timeline"));
    m_showsLaunches->setToolTip(tr("List the selected row's launches in A and B, in place of the charts"));
    m_showsLaunches->setCheckable(true);
    keepState(*m_showsLaunches, "comparison/Launches");
    m_histogram->tools()->layout()->addWidget(m_showsLaunches);
    m_histogram->tools()->layout()->addWidget(timeline);
    m_charts->addPage(m_waterfall, tr("What adds up to the change"));
    m_charts->addPage(m_scatter, tr("B against A"));
    m_charts->addPage(m_flame, tr("Flame graph"));
    m_charts->offerPage(m_flame, false);
    QSplitter* lower = makeSplitter(Qt::Horizontal,
        {{onCard(m_charts), 40}, {onCard(m_baseLaunches), 40}, {onCard(m_candidateLaunches), 40},
            {onCard(m_histogram), 40}});
    m_splitter = makeSplitter(Qt::Vertical, {{onCard(m_table), 100 - lowerPercent}, {lower, lowerPercent}});
    m_layout->addWidget(verdict);
    m_layout->addWidget(makeKeyFigures());
    m_layout->addWidget(m_splitter, 1);
    showLowerCards();

    connect(m_table, &ReportPanel::resultChanged, this, [this, verdict] {
        verdict->setResult(m_table->result(), comparison().get());
        showColumns();
        showFlameGraph();
        showLowerCards();
        drawChart();
    });
    connect(m_showsLaunches, &QToolButton::toggled, this, &ComparePage::showLowerCards);
    connect(m_showsLaunches, &QToolButton::clicked, this, [this](bool isOn) {
        const int percent = isOn ? lowerPercentWithLaunches : lowerPercent;
        m_splitter->setSizes({100 * (100 - percent), 100 * percent});
    });
    const auto showLaunches = [this] {
        if (m_baseLaunches->isHidden()) {
            m_showsLaunches->click();
        }
    };
    connect(timeline, &QToolButton::clicked, this, &ComparePage::showInTimeline);
    connect(m_waterfall, &BarListView::rowClicked, m_table, &TablePanel::selectRow);
    connect(m_flame, &FlameView::rowClicked, m_table, &TablePanel::selectRow);
    connect(m_table, &TablePanel::rowsSelected, m_flame, [this](const RowIndices& rows) {
        m_flame->markRow(rows.empty() ? std::nullopt : std::optional(rows.front()));
    });
    connect(m_scatter, &ScatterView::rowClicked, m_table, &TablePanel::selectRow);
    connect(m_histogram, &HistogramView::binClicked, this, showLaunches);
    connect(m_table, &TablePanel::rowsSelected, this, &ComparePage::drawHistogram);
    connect(m_charts, &QTabWidget::currentChanged, this, &ComparePage::drawChart);
    connect(m_table, &TablePanel::rowMenuOpening, this, &ComparePage::addRowActions);
    connectLaunches(*m_baseLaunches, &Comparison::base, &ComparisonRow::base);
    connectLaunches(*m_candidateLaunches, &Comparison::candidate, &ComparisonRow::candidate);
    connect(m_table, &TablePanel::rowActivated, this, [this, showLaunches](std::uint32_t row) {
        showLaunches();
        (comparison()->rows[row].candidate.launches.empty() ? m_baseLaunches : m_candidateLaunches)->enter();
    });
}

void ComparePage::showRuns(const PageRuns& runs)
{
    ReportPage::showRuns(runs);
    if (runs.baseline != nullptr && runs.candidate != nullptr) {
        m_names = withoutSharedEndings({runs.baseline->name(), runs.candidate->name()});
        // A run that was renamed needs no new result. After a swap, the names wait for theirs.
        if (m_table->resultOrigin().selection == runs.candidate->selection()
            && m_table->resultOrigin().baseline == runs.baseline->selection()) {
            showColumns();
        }
    }
}

void ComparePage::showColumns()
{
    const ComparisonPtr& shown = comparison();
    if (!shown) {
        return;
    }
    const std::string count = groupsByOp(shown->by) ? "calls" : "launches";
    std::vector<std::string> columns{"phase", "op", "kind", "category", "module", "function", "family", "kernel",
        "shape", "base_" + count, "base_ns", "base_tflops", "base_gb_s", "cand_" + count, "cand_ns", "cand_tflops",
        "cand_gb_s", "delta_ns", "delta_pct", "verdict"};
    if (hasNoDurations(shown)) {
        columns.emplace_back("remark");
    }
    m_table->view()->setDispensableColumns(hasNoDurations(shown)
            ? std::vector<std::string>()
            : std::vector<std::string>{
                  "base_" + count, "cand_" + count, "base_tflops", "base_gb_s", "cand_tflops", "cand_gb_s"});
    m_table->view()->setDefaultColumns(columns);
    m_table->view()->setBands({bandOfSide(tr("A"), m_names[0], "base_", shown->base.trace().isSimulated()),
        bandOfSide(tr("B"), m_names[1], "cand_", shown->candidate.trace().isSimulated()),
        {{}, tr("Change"), {{"delta_ns", tr("Time")}, {"delta_pct", "%"}, {"verdict", tr("Verdict")}}}});
}

void ComparePage::showFlameGraph()
{
    m_flame->setComparison(comparison());
    const bool isByCode = comparison() && groupsByCode(comparison()->by);
    if (comparison() && isByCode != m_charts->isTabVisible(m_charts->indexOf(m_flame))) {
        m_charts->offerPage(m_flame, isByCode);
        m_charts->setCurrentWidget(isByCode ? static_cast<QWidget*>(m_flame) : m_waterfall);
    }
}

void ComparePage::showLowerCards()
{
    const bool hasCharts = !hasNoDurations(comparison());
    const bool showsLaunches = m_showsLaunches->isChecked() || !hasCharts;
    m_charts->setVisible(!showsLaunches);
    m_baseLaunches->setVisible(showsLaunches);
    m_candidateLaunches->setVisible(showsLaunches);
    m_histogram->setVisible(hasCharts);
}

void ComparePage::connectLaunches(
    LaunchPanel& panel, ComparedSide Comparison::* side, ComparedLaunches ComparisonRow::* half)
{
    const QString ifNone = &panel == m_baseLaunches ? tr("The baseline has no launches in this row.")
                                                    : tr("The candidate has no launches in this row.");
    connect(m_table, &TablePanel::rowsSelected, this, [this, &panel, side, half, ifNone](const RowIndices& rows) {
        panel.showLaunchesOf(
            comparison() ? (*comparison().*side).selection : nullptr, rows,
            [shown = comparison(), half](
                std::uint32_t row) -> const SelectedLaunches& { return (shown->rows[row].*half).launches; },
            rows.empty() ? QString() : ifNone);
    });
    connect(m_histogram, &HistogramView::binClicked, &panel, [this, &panel](TimeRange durations) {
        if (comparison() && !groupsByOp(comparison()->by)) {
            panel.keepDurations(durations);
        }
    });
    panel.setOrigin([this, &panel, side] {
        const ComparisonPtr& shown = comparison();
        if (!shown) {
            return TableOrigin();
        }
        if (const LaunchListPtr& list = panel.launches(); list && shown->hasPhases()) {
            return panel.originByGroup(shown->by, '(' + stepCondition(*(*shown.*side).selection, list->launches) + ')');
        }
        return panel.originByGroup(shown->by, shown->per == Per::Step ? comparedStepsCondition(*shown.*side) : "");
    });
}

void ComparePage::addRowActions(QMenu* menu, std::uint32_t row)
{
    const Comparison& shown = *comparison();
    const bool isByOp = shown.by == GroupBy::Op;
    const std::string name(shown.rows[row].key.name());
    if ((isByOp || shown.by == GroupBy::Kernel) && !name.empty() && hasShapes(*shown.base.selection)
        && hasShapes(*shown.candidate.selection)) {
        menu->addAction(tr("Expand into its shapes"), this, [this, isByOp, name] {
            m_table->setFilter(isByOp ? "op" : "kernel", '=' + name);
            m_table->choose("by", isByOp ? "op-shape" : "shape");
        });
    }
}

void ComparePage::drawChart()
{
    constexpr std::size_t changesDrawn = 4;
    const ComparisonPtr& shown = comparison();
    shown ? m_waterfall->setWaterfall(waterfallOf(shown->leading(), changesDrawn), m_table->unitOf("delta_ns"))
          : m_waterfall->clear();
    m_charts->setTabText(0,
        shown && shown->hasPhases() ? tr("What adds up in %1").arg(displayText(shown->leading().phase))
                                    : tr("What adds up to the change"));
    shown && m_charts->currentWidget() == m_scatter ? m_scatter->setComparison(shown) : m_scatter->clear();
}

void ComparePage::drawHistogram(const RowIndices& rows)
{
    const ComparisonPtr& shown = comparison();
    m_histogramJob.cancel();
    if (!shown || rows.empty()) {
        m_histogram->setTitle(tr("Durations"));
        m_histogram->setLaunches({});
        return;
    }
    const QString name
        = rows.size() == 1 ? displayText(labelOf(shown->rows[rows.front()].key, 120)) : tr("the selected rows");
    // Unlike the table, the chart counts each launch once, so it also shows each run's own mix of step sizes.
    m_histogram->setTitle((shown->hasPhases() ? tr("%1, each run's own mix") : QStringLiteral("%1"))
            .arg((groupsByOp(shown->by) ? tr("Calls of %1") : tr("Launches of %1")).arg(name)));
    // The chart counts what the table counts, which by op is whole calls.
    m_histogramJob.start(
        [shown, rows](const std::stop_token& stop) {
            const auto unitsOf = [&](const ComparedSide& side, ComparedLaunches ComparisonRow::* half) {
                return gatherLaunches(
                    *side.selection, rows,
                    [&](std::uint32_t row) -> const SelectedLaunches& { return (shown->rows[row].*half).units(); },
                    stop);
            };
            return std::vector{
                unitsOf(shown->base, &ComparisonRow::base), unitsOf(shown->candidate, &ComparisonRow::candidate)};
        },
        [this](std::vector<LaunchListPtr> sides) { m_histogram->setLaunches(std::move(sides)); },
        [this](const QString&) { m_histogram->setLaunches({}); });
}

void ComparePage::showInTimeline()
{
    Q_EMIT m_table->rowsChosen();
    for (const LaunchPanel* panel : {m_candidateLaunches, m_baseLaunches}) {
        const LaunchListPtr list = panel->launches();
        if (const auto slice
            = list && !list->launches.empty() ? list->trace->sliceOf(list->launches.front().ref) : std::nullopt) {
            Q_EMIT sliceSelected(list->trace, *slice);
            Q_EMIT sliceActivated();
            return;
        }
    }
}

} // namespace kernlane

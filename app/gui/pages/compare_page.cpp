#include "app/gui/pages/compare_page.h"

#include "app/gui/pages/table_recipes.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/waterfall.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/histogram_view.h"
#include "views/charts/scatter_view.h"
#include "views/kept_state.h"
#include "views/look.h"
#include "views/table/launch_panel.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QMenu>
#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace kernlane {
namespace {

/// It outlasts the trace, as a GroupKey does not.
std::string identityOf(const GroupKey& key) { return std::string(key.name()).append("\n").append(key.shape); }

TableRecipe comparisonRecipe(const Comparison& comparison)
{
    return {{"compare"},
        {"--by", toQString(groupingName(comparison.by)), "--per", toQString(perName(comparison.per)), "--threshold",
            QString::number(comparison.thresholdPercent)},
        {}, comparison.candidate.selection, comparison.base.selection};
}

} // namespace

ComparePage::ComparePage(QWidget* parent)
    : QWidget(parent)
    , m_headline(makeHeadline())
    , m_warnings(makeTextLabel())
    , m_account(makeTextLabel())
    , m_notes(makeTextLabel())
    , m_charts(new QTabWidget)
    , m_waterfall(new BarListView(tr("Waterfall from A to B")))
    , m_scatter(new ScatterView)
    , m_match(new QComboBox)
    , m_per(new QComboBox)
    , m_threshold(new QDoubleSpinBox)
    , m_rows(new TablePanel("comparison", tr("Changes")))
    , m_baseLaunches(new LaunchPanel("baseline-launches", tr("A")))
    , m_candidateLaunches(new LaunchPanel("candidate-launches", tr("B")))
    , m_histogram(new HistogramView)
{
    auto* swap = new QToolButton;
    swap->setText(tr("Swap A and B"));
    addControls();
    setFocusProxy(m_rows);
    fillTabs(*m_charts, "comparisonCharts", {{m_waterfall, tr("Waterfall")}, {m_scatter, tr("B against A")}});

    m_charts->setCornerWidget(swap, Qt::BottomRightCorner);
    QSplitter* upper = makeSplitter(Qt::Horizontal, {{makeExplanation(), 55}, {m_charts, 45}});
    QSplitter* lower
        = makeSplitter(Qt::Horizontal, {{m_baseLaunches, 31}, {m_candidateLaunches, 31}, {m_histogram, 38}});
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(4);
    layout->addWidget(makeSplitter(Qt::Vertical, {{upper, 37}, {m_rows, 33}, {lower, 30}}), 1);

    connect(swap, &QToolButton::clicked, this, &ComparePage::swapRequested);
    connect(m_waterfall, &BarListView::rowClicked, m_rows, &TablePanel::selectRow);
    connect(m_scatter, &ScatterView::rowClicked, m_rows, &TablePanel::selectRow);
    connect(m_charts, &QTabWidget::currentChanged, this, &ComparePage::drawChart);
    connect(m_rows, &TablePanel::rowMenuOpening, this, &ComparePage::addRowActions);
    connect(m_rows, &TablePanel::rowsSelected, this, [this](const RowIndices& rows) {
        m_wantedRow = rows.empty() ? m_wantedRow : identityOf(m_shown->rows[rows.front()].key);
    });
    m_rows->setRecipe([this] { return m_shown ? comparisonRecipe(*m_shown) : TableRecipe(); });
    connectLaunches(*m_baseLaunches, &Comparison::base, &ComparisonRow::base);
    connectLaunches(*m_candidateLaunches, &Comparison::candidate, &ComparisonRow::candidate);
    connect(m_rows, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        (m_shown->rows[row].candidate.launches.empty() ? m_baseLaunches : m_candidateLaunches)->enter();
    });
}

QWidget* ComparePage::makeExplanation()
{
    m_warnings->setObjectName("comparisonWarnings");
    m_account->setObjectName("comparisonAccount");
    m_notes->setObjectName("comparisonNotes");
    setTextColour(*m_warnings, errorColour);
    setTextColour(*m_notes, mutedColour);
    auto* text = new QWidget;
    auto* layout = new QVBoxLayout(text);
    layout->setContentsMargins(0, 0, 4, 0);
    layout->setSpacing(4);
    for (QLabel* label : {m_headline, m_warnings, m_account, m_notes}) {
        layout->addWidget(label);
    }
    layout->addStretch();
    auto* area = new QScrollArea;
    area->setAccessibleName(tr("Explanation"));
    area->setFrameShape(QFrame::NoFrame);
    area->setWidgetResizable(true);
    area->setWidget(text);
    text->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    return area;
}

void ComparePage::addControls()
{
    m_match->addItem(tr("Kernel and shape"), static_cast<int>(GroupBy::Shape));
    m_match->addItem(tr("Op and shape"), static_cast<int>(GroupBy::OpShape));
    m_match->addItem(tr("Kernel"), static_cast<int>(GroupBy::Kernel));
    m_match->addItem(tr("Family"), static_cast<int>(GroupBy::Family));
    m_match->addItem(tr("Op"), static_cast<int>(GroupBy::Op));
    m_match->addItem(tr("Kind"), static_cast<int>(GroupBy::Kind));
    m_per->addItem(tr("Totals"), static_cast<int>(Per::Total));
    m_per->addItem(tr("Per step"), static_cast<int>(Per::Step));
    m_per->addItem(tr("Per launch"), static_cast<int>(Per::Launch));
    m_threshold->setObjectName("threshold");
    m_threshold->setToolTip(tr("A smaller change counts as the same"));
    m_threshold->setDecimals(1);
    m_threshold->setSuffix("%");
    m_threshold->setKeyboardTracking(false);
    m_threshold->setValue(m_chosen.thresholdPercent);
    m_rows->addControl(tr("Match"), m_match);
    m_rows->addControl(tr("Show"), m_per);
    m_rows->addControl(tr("Threshold"), m_threshold);

    connect(m_match, &QComboBox::activated, this, [this] {
        m_chosen.by = static_cast<GroupBy>(m_match->currentData().toInt());
        recompare();
    });
    connect(m_per, &QComboBox::activated, this, [this] {
        m_chosen.per = static_cast<Per>(m_per->currentData().toInt());
        recompare();
    });
    connect(m_threshold, &QDoubleSpinBox::valueChanged, this, [this](double percent) {
        m_chosen.thresholdPercent = percent;
        recompare();
    });
}

void ComparePage::connectLaunches(
    LaunchPanel& panel, ComparedSide Comparison::* side, ComparedLaunches ComparisonRow::* half)
{
    const QString ifNone = &panel == m_baseLaunches ? tr("The baseline has no launches in this row.")
                                                    : tr("The candidate has no launches in this row.");
    connect(m_rows, &TablePanel::rowsSelected, this, [this, &panel, side, half, ifNone](const RowIndices& rows) {
        panel.showLaunches(
            [comparison = m_shown, rows, side, half] {
                return gatherLaunches(comparison ? (*comparison.*side).selection->trace : nullptr, rows,
                    [&](std::uint32_t row) -> const SelectedLaunches& {
                        return (comparison->rows[row].*half).launches;
                    });
            },
            rows.empty() ? QString() : ifNone);
    });
    connect(&panel, &LaunchPanel::gathered, this, [this] {
        if (!m_baseLaunches->isGathering() && !m_candidateLaunches->isGathering()) {
            const std::vector sides{m_baseLaunches->launches(), m_candidateLaunches->launches()};
            m_histogram->setLaunches(sides.front() && sides.back() ? sides : std::vector<LaunchListPtr>());
        }
    });
    connect(m_histogram, &HistogramView::binClicked, &panel, &LaunchPanel::keepDurations);
    panel.setRecipe([this, side, half] {
        std::vector<const SelectedLaunches*> rows;
        for (const std::uint32_t row : m_rows->view()->selectedTableRows()) {
            rows.push_back(&(m_shown->rows[row].*half).launches);
        }
        return m_shown ? launchesRecipe((*m_shown.*side).selection, m_shown->by, rows,
                             m_shown->per == Per::Step ? stepsCondition(*m_shown.*side) : QString())
                       : TableRecipe();
    });
}

void ComparePage::addRowActions(QMenu* menu, std::uint32_t row)
{
    const bool isByOp = m_shown->by == GroupBy::Op;
    const std::string name(m_shown->rows[row].key.name());
    if ((isByOp || m_shown->by == GroupBy::Kernel) && !name.empty() && hasShapes(*m_shown->base.selection)
        && hasShapes(*m_shown->candidate.selection)) {
        menu->addAction(tr("Expand into its shapes"), this, [this, isByOp, name] {
            m_rows->setFilter(isByOp ? "op" : "kernel", '=' + name);
            m_match->setCurrentIndex(m_match->findData(static_cast<int>(isByOp ? GroupBy::OpShape : GroupBy::Shape)));
            Q_EMIT m_match->activated(m_match->currentIndex());
        });
    }
}

void ComparePage::drawChart()
{
    constexpr std::size_t changesDrawn = 5;
    m_shown ? m_waterfall->setWaterfall(waterfallOf(*m_shown, changesDrawn)) : m_waterfall->clear();
    m_shown && m_charts->currentWidget() == m_scatter ? m_scatter->setComparison(m_shown) : m_scatter->clear();
}

void ComparePage::showRuns(const Run* baseline, const Run* candidate)
{
    const bool hasPair = baseline != nullptr && candidate != nullptr;
    if (!hasPair || !baseline->selection() || !candidate->selection()) {
        m_base.reset();
        m_candidate.reset();
        const Run* only = baseline != nullptr ? baseline : candidate;
        const QString advice = only != nullptr && only->trace()->recordingCount() > 1
            ? tr("Drop a second trace on the window to compare with it. To compare this run's recordings with each "
                 "other, choose Split into runs in the Run menu.")
            : tr("Drop a second trace on the window to compare with it.");
        showMessage(hasPair ? (baseline->scopeError() + ' ' + candidate->scopeError()).trimmed() : advice);
    } else if (baseline->selection() != m_base || candidate->selection() != m_candidate) {
        m_base = baseline->selection();
        m_candidate = candidate->selection();
        recompare();
    }
}

void ComparePage::recompare()
{
    if (m_base && m_candidate) {
        m_rows->view()->markStale();
        m_job.start(
            [base = m_base, candidate = m_candidate, options = m_chosen](const std::stop_token&) {
                const ComparisonPtr comparison = compare(base, candidate, options);
                return std::pair(comparison, explanationOf(*comparison));
            },
            [this](const auto& result) { present(result.first, result.second); },
            [this](const QString& message) { showMessage(message); });
    }
}

void ComparePage::present(const ComparisonPtr& comparison, const std::vector<std::string>& account)
{
    m_histogram->setVisible(!comparison->base.trace().isOrdinal() || !comparison->candidate.trace().isOrdinal());
    m_match->setCurrentIndex(m_match->findData(static_cast<int>(comparison->by)));
    m_per->setCurrentIndex(m_per->findData(static_cast<int>(comparison->per)));
    m_headline->setText(sentence(headlineOf(*comparison)));
    QStringList warnings;
    QStringList notes{toQString(basisOf(*comparison)) + '.'};
    for (const Notice& notice : comparison->diagnostics.notices()) {
        (notice.severity == Severity::Note ? notes : warnings) << sentence(notice.text()) + '.';
    }
    QStringList lines;
    for (const std::string& line : account) {
        lines << displayText(line) + '.';
    }
    m_warnings->setText("⚠ " + warnings.join(' '));
    m_warnings->setVisible(!warnings.isEmpty());
    m_account->setText(lines.join('\n'));
    m_notes->setText(notes.join(' '));
    m_rows->view()->setLeadingColumns({"op", "kind", "family", "kernel", "shape", "delta_ns", "delta_pct", "verdict",
        "cause", rowsWithTooFewSamples(*comparison) > 0 ? "samples" : "", "count_effect_ns", "speed_effect_ns",
        "base_ns", "cand_ns", "base_calls", "cand_calls", "remark"});

    const std::vector<ComparisonRow>& rows = comparison->rows;
    const auto same
        = std::ranges::find(rows, m_wantedRow, [](const ComparisonRow& row) { return identityOf(row.key); });
    m_rows->setTable(comparisonTable(comparison),
        same != rows.end() ? static_cast<std::uint32_t>(same - rows.begin()) : 0, [this, comparison] {
            m_shown = comparison;
            drawChart();
        });
}

void ComparePage::showMessage(const QString& message)
{
    m_job.cancel();
    m_shown.reset();
    for (QLabel* label : {m_headline, m_warnings, m_account, m_notes}) {
        label->clear();
    }
    drawChart();
    m_rows->setMessage(message);
}

} // namespace kernlane

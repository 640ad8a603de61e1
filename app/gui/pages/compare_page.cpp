#include "app/gui/pages/compare_page.h"

#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/waterfall.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/histogram_view.h"
#include "views/charts/scatter_view.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QMenu>
#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>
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

} // namespace

ComparePage::ComparePage(const Report& report)
    : ReportPage(report, "comparison", tr("Changes"))
    , m_charts(new QTabWidget)
    , m_waterfall(new BarListView(tr("Waterfall from A to B")))
    , m_scatter(new ScatterView)
    , m_baseLaunches(new LaunchPanel("baseline-launches", tr("A")))
    , m_candidateLaunches(new LaunchPanel("candidate-launches", tr("B")))
    , m_histogram(new HistogramView)
{
    auto* swap = new QToolButton;
    swap->setText(tr("Swap A and B"));
    setFocusProxy(m_table);
    fillTabs(*m_charts, "comparisonCharts", {{m_waterfall, tr("Waterfall")}, {m_scatter, tr("B against A")}});
    m_charts->setCornerWidget(swap, Qt::BottomRightCorner);
    QSplitter* upper = makeSplitter(Qt::Horizontal, {{makeExplanation(), 55}, {m_charts, 45}});
    QSplitter* lower
        = makeSplitter(Qt::Horizontal, {{m_baseLaunches, 31}, {m_candidateLaunches, 31}, {m_histogram, 38}});
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{upper, 37}, {m_table, 33}, {lower, 30}}), 1);

    connect(swap, &QToolButton::clicked, this, &ComparePage::swapRequested);
    connect(m_waterfall, &BarListView::rowClicked, m_table, &TablePanel::selectRow);
    connect(m_scatter, &ScatterView::rowClicked, m_table, &TablePanel::selectRow);
    connect(m_charts, &QTabWidget::currentChanged, this, &ComparePage::drawChart);
    connect(m_table, &ReportPanel::resultChanged, this, &ComparePage::drawChart);
    connect(m_table, &TablePanel::rowMenuOpening, this, &ComparePage::addRowActions);
    connectLaunches(*m_baseLaunches, &Comparison::base, &ComparisonRow::base);
    connectLaunches(*m_candidateLaunches, &Comparison::candidate, &ComparisonRow::candidate);
    connect(m_table, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        (comparison()->rows[row].candidate.launches.empty() ? m_baseLaunches : m_candidateLaunches)->enter();
    });
}

QWidget* ComparePage::makeExplanation()
{
    auto* text = new QWidget;
    auto* layout = new QVBoxLayout(text);
    layout->setContentsMargins(0, 0, 4, 0);
    layout->setSpacing(4);
    layout->addWidget(makeSummary());
    const auto addLabel = [layout](const char* name, QColor (*colourIn)(const QPalette&)) {
        QLabel* label = makeTextLabel();
        label->setObjectName(name);
        setTextColour(*label, colourIn);
        layout->addWidget(label);
        return label;
    };
    QLabel* warningLabel = addLabel("comparisonWarnings", errorColour);
    QLabel* explanationLabel = addLabel("comparisonExplanation", plainColour);
    QLabel* noteLabel = addLabel("comparisonNotes", mutedColour);
    layout->addStretch();
    connect(m_table, &ReportPanel::resultChanged, this, [=, this] {
        QStringList warnings;
        QStringList notes{comparison() ? toQString(basisOf(*comparison())) + '.' : QString()};
        for (const Notice& notice : m_table->result().notices.notices()) {
            (notice.severity == Severity::Note ? notes : warnings) << sentence(notice.text()) + '.';
        }
        QStringList lines;
        for (const Finding& finding : m_table->result().findings) {
            lines << displayText(finding.text) + '.';
        }
        warningLabel->setText("⚠ " + warnings.join(' '));
        warningLabel->setVisible(!warnings.isEmpty());
        explanationLabel->setText(lines.join('\n'));
        noteLabel->setText(notes.join(' '));
    });

    auto* area = new QScrollArea;
    area->setAccessibleName(tr("Explanation"));
    area->setFrameShape(QFrame::NoFrame);
    area->setWidgetResizable(true);
    area->setWidget(text);
    text->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    return area;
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
    connect(&panel, &LaunchPanel::gathered, this, [this] {
        if (!m_baseLaunches->isGathering() && !m_candidateLaunches->isGathering()) {
            const std::vector sides{m_baseLaunches->launches(), m_candidateLaunches->launches()};
            m_histogram->setLaunches(sides.front() && sides.back() ? sides : std::vector<LaunchListPtr>());
        }
    });
    connect(m_histogram, &HistogramView::binClicked, &panel, &LaunchPanel::keepDurations);
    panel.setOrigin([this, &panel, side] {
        const ComparisonPtr& shown = comparison();
        if (!shown) {
            return TableOrigin();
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
    constexpr std::size_t changesDrawn = 5;
    const ComparisonPtr& shown = comparison();
    shown ? m_waterfall->setWaterfall(waterfallOf(*shown, changesDrawn)) : m_waterfall->clear();
    shown && m_charts->currentWidget() == m_scatter ? m_scatter->setComparison(shown) : m_scatter->clear();
    m_histogram->setVisible(!shown || !shown->base.trace().isOrdinal() || !shown->candidate.trace().isOrdinal());
}

} // namespace kernlane

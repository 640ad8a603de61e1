#include "app/gui/pages/llo_page.h"

#include "views/charts/utilisation_view.h"
#include "views/look.h"
#include "views/table/table_panel.h"
#include "views/timeline/timeline_view.h"

#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

LloPage::LloPage(QWidget* parent)
    : QWidget(parent)
    , m_headline(makeHeadline())
    , m_grouping(new QComboBox)
    , m_groups(new TablePanel("llo", tr("Instructions")))
    , m_chart(new UtilisationView)
    , m_lanes(new TimelineView(nullptr, TrackChoice::LloUnits))
{
    // In the order of LloGrouping.
    m_grouping->addItems({tr("Unit"), tr("Opcode"), tr("Bundle"), tr("Launch")});
    m_groups->addControl(tr("Group by"), m_grouping);
    m_groups->view()->setLeadingColumns({"opcode", "bundle", "unit", "kernel", "launch", "findings"});
    m_lanes->setObjectName("lloLanes");
    setFocusProxy(m_groups);

    QSplitter* upper = makeSplitter(Qt::Horizontal, {{m_groups, 54}, {m_chart, 46}});
    QSplitter* splitter = makeSplitter(Qt::Vertical, {{upper, 46}, {m_lanes, 54}});
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_headline);
    layout->addWidget(splitter, 1);

    m_groups->setRecipe(
        [this] { return TableRecipe{{"llo"}, {"--by", toQString(lloGroupingName(m_content.by))}, {}, m_selection}; });
    connect(m_grouping, &QComboBox::currentIndexChanged, this, &LloPage::regroup);
    connect(m_groups, &TablePanel::rowsSelected, this, &LloPage::showRows);
    connect(m_groups, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        Q_EMIT sliceSelected(m_selection->trace, m_content.groups.firstInstructions[row]);
        Q_EMIT sliceActivated();
    });
    connect(m_chart, &UtilisationView::timeClicked, m_lanes, qOverload<TimeRange>(&TimelineView::reveal));
    connect(m_lanes, &TimelineView::sliceSelected, this,
        [this](SliceRef slice) { Q_EMIT sliceSelected(m_selection->trace, slice); });
}

void LloPage::showRun(const Run* run)
{
    const SelectionPtr selection = run != nullptr && run->trace()->hasLloInstructions() ? run->selection() : nullptr;
    if (std::exchange(m_selection, selection) != selection) {
        m_lanes->setContent(selection ? selection->trace : nullptr, selection);
        m_instructions.reset();
        regroup();
    }
    if (run != nullptr && !selection) {
        showMessage(run->scopeError());
    }
}

void LloPage::regroup()
{
    showMessage({});
    if (!m_selection) {
        return;
    }
    m_job.start(
        [selection = m_selection, known = m_instructions, by = static_cast<LloGrouping>(m_grouping->currentIndex())](
            const std::stop_token&) {
            const LloInstructionsPtr instructions = known ? known : lloInstructions(selection);
            return Content{instructions, by, groupInstructions(instructions, by)};
        },
        [this](Content content) {
            m_content = std::move(content);
            m_instructions = m_content.instructions;
            m_headline->setText(displayText(summaryOf(*m_content.instructions)));
            m_groups->setTable(m_content.groups.table);
        },
        [this](const QString& message) { showMessage(message); });
}

void LloPage::showMessage(const QString& message)
{
    m_job.cancel();
    m_chartJob.cancel();
    m_content = {};
    m_headline->clear();
    m_groups->setMessage(message);
    m_chart->clear();
}

void LloPage::showRows(const RowIndices& rows)
{
    if (!m_content.instructions) {
        return;
    }
    // A launch gets the chart and the lanes to itself; any other row leads to its first instruction.
    const bool isLaunch = m_content.by == LloGrouping::Launch && !rows.empty();
    std::span<const LloStretch> stretches = m_content.instructions->stretches;
    stretches = isLaunch ? stretches.subspan(rows.front(), 1) : stretches;
    if (!rows.empty()) {
        m_lanes->reveal(m_content.groups.firstInstructions[rows.front()]);
    }
    if (!stretches.empty() && (isLaunch || rows.empty())) {
        m_lanes->reveal(stretches.front().span);
    }
    if (!isLaunch && !rows.empty()) {
        return;
    }
    constexpr std::size_t parts = 240;
    m_chartJob.start(
        [owner = m_content.instructions, stretches](const std::stop_token&) { return utilisationOf(stretches, parts); },
        [this](const LloUtilisation& utilisation) { m_chart->setUtilisation(utilisation); },
        [this](const QString& message) { m_chart->clear(message); });
}

} // namespace kernlane

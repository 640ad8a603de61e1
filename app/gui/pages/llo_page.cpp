#include "app/gui/pages/llo_page.h"

#include "app/gui/pages/utilisation_view.h"
#include "model/vendors/tpu/llo_report.h"
#include "views/common/card.h"
#include "views/common/style.h"
#include "views/timeline/timeline_view.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

using LloData = std::pair<LloInstructionsPtr, LloGroups>;

LloPage::LloPage(const Report& report)
    : ReportPage(report, "llo", tr("Instructions"))
    , m_chart(new UtilisationView)
    , m_lanes(new TimelineView(nullptr, isLloUnitTrack))
{
    m_lanes->setObjectName("lloLanes");
    setFocusProxy(m_table);
    QSplitter* upper = makeSplitter(Qt::Horizontal, {{onCard(m_table), 54}, {onCard(m_chart), 46}});
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{upper, 46}, {onCard(m_lanes), 54}}), 1);

    connect(m_table, &ReportPanel::resultChanged, this, [this] {
        if (std::exchange(m_selection, m_table->resultOrigin().selection) != m_selection) {
            m_lanes->setContent(m_selection ? m_selection->trace : nullptr, m_selection);
        }
        m_chartJob.cancel();
        m_chart->clear();
    });
    connect(m_table, &TablePanel::rowsSelected, this, &LloPage::showRows);
    connect(m_table, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        Q_EMIT sliceSelected(m_selection->trace, m_table->data<LloData>().second.firstInstructions[row]);
        Q_EMIT sliceActivated();
    });
    connect(m_chart, &UtilisationView::timeClicked, m_lanes, qOverload<TimeRange>(&TimelineView::reveal));
    connect(m_lanes, &TimelineView::sliceSelected, this,
        [this](SliceRef slice) { Q_EMIT sliceSelected(m_selection->trace, slice); });
}

void LloPage::showRows(const RowIndices& rows)
{
    const auto& [instructions, groups] = m_table->data<LloData>();
    if (!instructions) {
        return;
    }
    // A launch's row limits the chart and the lanes to that launch. Any other row reveals its first instruction.
    const bool isLaunch = groups.table.find("launch") && !rows.empty();
    std::span<const LloLaunchSpan> stretches = instructions->stretches;
    stretches = isLaunch ? stretches.subspan(rows.front(), 1) : stretches;
    if (!rows.empty()) {
        m_lanes->reveal(groups.firstInstructions[rows.front()]);
    }
    if (!isLaunch && !rows.empty()) {
        return;
    }
    if (!stretches.empty()) {
        m_lanes->reveal(stretches.front().span);
    }
    constexpr std::size_t parts = 240;
    m_chartJob.start([owner = instructions, stretches](
                         const std::stop_token& stop) { return utilisationOf(stretches, parts, stop); },
        [this](const LloUtilisation& utilisation) { m_chart->setUtilisation(utilisation); },
        [this](const QString& message) { m_chart->clear(message); });
}

} // namespace kernlane

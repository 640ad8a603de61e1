#include "app/gui/pages/collectives_page.h"

#include "views/charts/bandwidth_view.h"
#include "views/charts/wait_map_view.h"
#include "views/common/card.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

CollectivesPage::CollectivesPage(const Report& report)
    : ReportPage(report, "collectives", tr("Collectives"))
{
    auto* bandwidth = new BandwidthView;
    auto* waits = new WaitMapView;
    LaunchPanel* launches = makeLaunches("collective-launches");
    auto* tabs = new CardTabs("collectiveDetails");
    tabs->addPage(waits, tr("Waiting"));
    tabs->addPage(launches, tr("Launches"), launches->takeTools());
    QSplitter* lower = makeSplitter(Qt::Horizontal, {{onCard(bandwidth), 42}, {onCard(tabs), 58}});
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeFindings());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 50}, {lower, 50}}), 1);
    setFocusProxy(m_table);

    connect(m_table, &ReportPanel::resultChanged, this, [=, this] {
        m_table->view()->setDefaultColumns(m_table->result().briefColumns);
        bandwidth->setCollectives(m_table->data<CollectivesPtr>());
        waits->setCollectives(m_table->data<CollectivesPtr>());
    });
    connect(m_table, &TablePanel::rowActivated, this, [tabs, launches] {
        tabs->setCurrentWidget(launches);
        launches->enter();
    });
    connect(bandwidth, &BandwidthView::rowClicked, this, [this](std::uint32_t row) {
        const Collectives& all = *m_table->data<CollectivesPtr>();
        if (all.by == CollectivesBy::Size) {
            m_table->selectRow(row);
        } else {
            m_table->selectKey({all.sizes[row].message->collective, std::to_string(*all.sizes[row].bytes), "", ""});
            m_table->choose("by", "size");
        }
    });
    connect(waits, &WaitMapView::rowClicked, this, [this](std::uint32_t row) {
        const Collectives& all = *m_table->data<CollectivesPtr>();
        const CollectiveInstance& instance = *all.waits[row].worst;
        const auto own = std::ranges::find(
            instance.members, all.waits[row].rank, [&](std::uint32_t member) { return all.launches[member].rank; });
        Q_EMIT timeActivated(instance.time.value_or(TimeRange()), all.trace->sliceOf(all.launches[*own].ref));
    });
}

} // namespace kernlane

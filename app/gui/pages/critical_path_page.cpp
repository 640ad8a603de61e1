#include "app/gui/pages/critical_path_page.h"

#include "views/charts/path_view.h"
#include "views/common/card.h"
#include "views/common/style.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

CriticalPathPage::CriticalPathPage(const Report& report)
    : ReportPage(report, "critical-path", tr("Paths"))
{
    auto* chart = new PathView;
    auto* tabs = new CardTabs("pathLists");
    for (const auto& [list, name, title] : {std::tuple(PathList::Kernels, "path-kernels", tr("Kernels")),
             {PathList::Host, "path-host", tr("Host functions")}, {PathList::Waits, "path-waits", tr("Host waits")}}) {
        auto* panel = new TablePanel(name, title);
        tabs->addPage(panel, title, panel->takeTools());
        connect(m_table, &ReportPanel::resultChanged, panel, [this, panel, shown = list] {
            const auto& tables = m_table->data<PathResults>().tables;
            panel->setMessage(tables.empty() ? QString() : tr("The steps in scope have none."));
            if (!tables.empty() && tables.at(shown).table.rowCount > 0) {
                panel->setTable(tables.at(shown).table);
            }
        });
        connect(panel, &TablePanel::rowActivated, this,
            [this, shown = list](std::uint32_t row) { showInTimeline(shown, row); });
    }
    QSplitter* lower = makeSplitter(Qt::Horizontal, {{onCard(chart), 40}, {onCard(tabs), 60}});
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeFindings());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 45}, {lower, 55}}), 1);
    setFocusProxy(m_table);

    connect(m_table, &ReportPanel::resultChanged, this, [this, chart] {
        const std::vector<std::string>& brief = m_table->result().briefColumns;
        m_table->view()->setDefaultColumns(brief.empty() ? columnNames(m_table->result().table) : brief);
        chart->setPaths(m_table->data<PathResults>().paths);
    });
    connect(m_table, &TablePanel::rowActivated, this,
        [this](std::uint32_t row) { showInTimeline(m_table->data<PathResults>().list, row); });
    connect(chart, &PathView::rowClicked, this, [this](std::uint32_t row) { showInTimeline(PathList::Steps, row); });
}

void CriticalPathPage::showInTimeline(PathList list, std::uint32_t row)
{
    const auto& results = m_table->data<PathResults>();
    const Table& table = results.tables.at(list).table;
    std::optional<TimeRange> time;
    if (list == PathList::Steps) {
        time = results.paths->steps[row].time;
    } else if (list == PathList::Segments) {
        const auto start = std::get<Picoseconds>(table.column("start_ns").cell(row));
        time = {start, start + std::get<Picoseconds>(table.column("duration_ns").cell(row))};
    }
    Q_EMIT slicesActivated("Critical path", results.tables.at(list).slicesOf(row), time);
}

} // namespace kernlane

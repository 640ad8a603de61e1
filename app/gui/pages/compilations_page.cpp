#include "app/gui/pages/compilations_page.h"

#include "model/base/text.h"
#include "views/common/card.h"
#include "views/common/style.h"
#include "views/details/diff_view.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

CompilationsPage::CompilationsPage(const Report& report)
    : ReportPage(report, "compilations", tr("Compilations"))
    , m_diff(new DiffView)
{
    auto* tabs = new CardTabs("compilationDetails");
    LaunchPanel* launches = makeLaunches("compilations-launches");
    tabs->addPage(m_diff, tr("Side by side"));
    tabs->addPage(launches, tr("Launches"), launches->takeTools());
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 38}, {onCard(tabs), 62}}), 1);
    setFocusProxy(m_table);
    connect(m_table, &TablePanel::rowsSelected, this, &CompilationsPage::showDiffOf);
    connect(m_table, &TablePanel::rowActivated, tabs, [tabs, launches] { tabs->setCurrentWidget(launches); });
    connect(m_table, &ReportPanel::resultChanged, this, [this] { showDiffOf({}); });
}

void CompilationsPage::showDiffOf(RowIndices rows)
{
    m_diffJob.cancel();
    const CompilationsPtr all = m_table->data<CompilationsPtr>();
    // A single row is compared with its neighbour, if that is of the same kernel.
    if (all && rows.size() == 1) {
        const std::uint32_t row = rows.front();
        const auto isOfKernel = [&](std::uint32_t other) {
            return other < all->rows.size() && all->rows[other].kernel == all->rows[row].kernel;
        };
        rows.insert(rows.begin(), isOfKernel(row - 1) ? 1 : 0, row - 1);
        rows.insert(rows.end(), rows.size() == 1 && isOfKernel(row + 1) ? 1 : 0, row + 1);
    }
    if (!all || rows.size() != 2) {
        m_diff->setMessage(all ? tr("Select two compilations, with Ctrl, to see how they differ.") : QString());
        return;
    }
    const std::array sides{&all->rows[rows.front()], &all->rows[rows.back()]};
    const auto titleOf = [](const char* letter, const Compilation* side) {
        return QStringLiteral("%1  %2 · %3")
            .arg(letter, displayText(elided(side->kernel, 60)), displayText(side->hash).left(8));
    };
    m_diffJob.start([all, sides](const std::stop_token& stop) { return diffCompilations(*all->trace, sides, stop); },
        [this, titles = std::array{titleOf("A", sides.front()), titleOf("B", sides.back())}](
            std::vector<DiffSection> sections) { m_diff->setDiff(std::move(sections), titles); },
        [this](const QString& message) { m_diff->setMessage(message); });
}

} // namespace kernlane

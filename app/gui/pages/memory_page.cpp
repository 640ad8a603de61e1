#include "app/gui/pages/memory_page.h"

#include "model/reports/memory/memory_report.h"
#include "views/charts/memory_view.h"
#include "views/common/card.h"
#include "views/common/style.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {
namespace {

/// The rows of one device, without the columns that name it.
Table holdersOfDevice(const Table& holders, const Table& devices, std::uint32_t device)
{
    RowIndices rows = allRows(holders);
    std::erase_if(rows, [&](std::uint32_t row) {
        return holders.column("rank").cell(row) != devices.column("rank").cell(device)
            || holders.column("device").cell(row) != devices.column("device").cell(device);
    });
    return withColumnsNamed(withRows(holders, std::move(rows)), {"op", "module", "blocks", "bytes", "share_pct"});
}

} // namespace

MemoryPage::MemoryPage(const Report& report)
    : ReportPage(report, "memory", tr("Devices"))
{
    auto* chart = new MemoryView;
    auto* tabs = new CardTabs("memoryHolders");
    for (const auto& [by, name, title] : {std::tuple(MemoryBy::Op, "memory-ops", tr("At the peak, by op")),
             {MemoryBy::Module, "memory-modules", tr("By module")}}) {
        auto* panel = new TablePanel(name, title);
        tabs->addPage(panel, title, panel->takeTools());
        connect(m_table, &TablePanel::rowsSelected, panel, [this, panel, shown = by](const RowIndices& rows) {
            const auto& tables = m_table->data<MemoryResults>().tables;
            rows.empty() || tables.empty()
                ? panel->setMessage(tr("Select a device."))
                : panel->setTable(holdersOfDevice(tables.at(shown), tables.at(MemoryBy::Device), rows.front()));
        });
    }
    QSplitter* lower = makeSplitter(Qt::Horizontal, {{onCard(m_table), 50}, {onCard(tabs), 50}});
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeFindings());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(chart), 50}, {lower, 50}}), 1);
    m_table->view()->setDispensableColumns({"peak_ns", "start_bytes", "end_bytes", "base_peak_bytes"});
    setFocusProxy(m_table);

    const auto showPeak = [this](std::uint32_t row) {
        const Picoseconds peak = m_table->data<MemoryResults>().use->devices[row].peak.time;
        Q_EMIT timeActivated(
            {peak - std::chrono::microseconds(200), peak + std::chrono::microseconds(200)}, std::nullopt);
    };
    connect(m_table, &ReportPanel::resultChanged, chart, [chart] { chart->clear(); });
    connect(m_table, &TablePanel::rowsSelected, chart, [this, chart](const RowIndices& rows) {
        chart->setMemory(m_table->data<MemoryResults>().use, rows.empty() ? 0 : rows.front());
    });
    connect(m_table, &TablePanel::rowActivated, this, showPeak);
    connect(chart, &MemoryView::rowClicked, this, showPeak);
}

} // namespace kernlane

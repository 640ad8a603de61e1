#include "app/gui/overview_page.h"

#include "model/analysis/trace_tables.h"
#include "views/table/table_panel.h"

#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {
namespace {

Table largestKernels(const KernelListPtr& list)
{
    constexpr std::size_t shown = 10;
    Table all = kernelTable(list);
    std::erase_if(all.columns, [](const Column& column) {
        return column.name != "kernel" && column.name != "launches" && column.name != "total_ns"
            && column.name != "share_pct";
    });
    RowIndices rows = allRows(all);
    rows.resize(std::min(shown, rows.size()));
    return withRows(all, std::move(rows));
}

} // namespace

OverviewPage::OverviewPage(QWidget* parent)
    : QWidget(parent)
    , m_files(new TablePanel("files", tr("Files")))
    , m_kernels(new TablePanel("largest-kernels", tr("Largest kernels")))
    , m_signposts(new TablePanel("signposts", tr("Signposts")))
{
    m_files->view()->setLeadingColumns({"source", "format", "device_model"});
    m_kernels->view()->setLeadingColumns({"kernel", "total_ns", "share_pct", "launches"});
    m_signposts->view()->setLeadingColumns({"name", "occurrence", "start_ns", "duration_ns", "launches"});
    setFocusProxy(m_kernels);
    auto* lower = new QSplitter;
    lower->addWidget(m_kernels);
    lower->addWidget(m_signposts);
    lower->setSizes({5200, 4800});
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_files);
    splitter->addWidget(lower);
    splitter->setSizes({2400, 7600});
    (new QVBoxLayout(this))->addWidget(splitter);

    connect(m_kernels, &TablePanel::rowActivated, this,
        [this](std::uint32_t row) { Q_EMIT kernelActivated(std::string(m_content.kernels->rows[row].key.kernel)); });
    connect(m_signposts, &TablePanel::rowsSelected, this, [this](const RowIndices& rows) {
        if (!rows.empty()) {
            Q_EMIT signpostSelected(m_content.signposts[rows.front()]);
        }
    });
    connect(m_signposts, &TablePanel::rowActivated, this,
        [this](std::uint32_t row) { Q_EMIT signpostActivated(m_content.signposts[row]); });
    connect(m_signposts, &TablePanel::rowMenuOpening, this,
        [this](QMenu* menu, std::uint32_t row) { Q_EMIT signpostMenuOpening(menu, m_content.signposts[row]); });
}

void OverviewPage::showRun(const Run* run)
{
    if (run == nullptr || !run->selection()) {
        m_selection.reset();
        showMessage(run != nullptr ? run->scopeError() : QString());
    } else if (std::exchange(m_selection, run->selection()) != m_selection) {
        // The rows on show refer to signposts of the last selection, which may be of another trace.
        showMessage({});
        m_job.start(
            [selection = m_selection](const std::stop_token&) {
                return Content{sourceTable(selection->trace), listKernels(*selection, GroupBy::Kernel),
                    signpostsInScope(*selection)};
            },
            [this](Content content) { present(std::move(content)); },
            [this](const QString& message) { showMessage(message); });
    }
}

void OverviewPage::present(Content content)
{
    m_content = std::move(content);
    m_files->setTable(m_content.files);
    if (m_content.kernels->rows.empty()) {
        m_kernels->setMessage(tr("No launches."));
    } else {
        m_kernels->setTable(largestKernels(m_content.kernels));
    }
    if (m_content.signposts.empty()) {
        m_signposts->setMessage(tr("No signposts."));
    } else {
        m_signposts->setTable(signpostTable(m_selection->trace, m_content.signposts));
    }
}

void OverviewPage::showMessage(const QString& message)
{
    m_job.cancel();
    for (TablePanel* panel : {m_files, m_kernels, m_signposts}) {
        panel->setMessage(panel == m_files ? message : QString());
    }
    m_content = {};
}

} // namespace kernlane

#include "app/gui/pages/overview_page.h"

#include "app/gui/pages/table_recipes.h"
#include "model/base/intervals.h"
#include "model/reports/contents/trace_tables.h"
#include "views/charts/breakdown_view.h"
#include "views/kept_state.h"
#include "views/look.h"
#include "views/table/table_panel.h"

#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QTabWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

Table largestKernels(const KernelListPtr& list)
{
    constexpr std::size_t shown = 10;
    Table table = kernelTable(list);
    std::erase_if(table.columns, [](const Column& column) {
        return column.name != "kernel" && column.name != "launches" && column.name != "total_ns"
            && column.name != "share_pct";
    });
    table.rowCount = std::min(shown, table.rowCount);
    return table;
}

QString findingsHtml(const std::vector<Finding>& findings)
{
    QStringList lines;
    for (const Finding& finding : findings) {
        const QString link = QStringLiteral(" <a href='%1'>%2</a>").arg(lines.size()).arg(OverviewPage::tr("Show"));
        lines << "•&nbsp;" + displayText(finding.text).toHtmlEscaped() + '.'
                + (finding.time || !finding.kernel.empty() ? link : "");
    }
    return lines.join("<br>");
}

void showOrExplain(TablePanel& panel, Table table, const QString& textIfEmpty)
{
    table.rowCount > 0 ? panel.setTable(std::move(table)) : panel.setMessage(textIfEmpty);
}

} // namespace

OverviewPage::OverviewPage(QWidget* parent)
    : QWidget(parent)
    , m_description(makeHeadline())
    , m_findings(makeTextLabel())
    , m_chart(new BreakdownView)
    , m_split(new QComboBox)
    , m_steps(new TablePanel("steps", tr("Time")))
    , m_kernels(new TablePanel("largest-kernels", tr("Largest kernels")))
    , m_gaps(new TablePanel("gaps", tr("Idle gaps")))
    , m_signposts(new TablePanel("signposts", tr("Signposts")))
    , m_files(new TablePanel("files", tr("Files")))
{
    m_findings->setObjectName("findings");
    m_findings->setAccessibleName(tr("Findings"));
    m_findings->setTextFormat(Qt::RichText);
    m_findings->setTextInteractionFlags(Qt::TextBrowserInteraction);
    // In the order of BreakdownBy.
    m_split->addItems({tr("Step"), tr("Rank"), tr("Device")});
    m_steps->addControl(tr("By"), m_split);
    m_files->view()->setLeadingColumns({"source", "format", "device_model"});
    m_kernels->view()->setLeadingColumns({"kernel", "total_ns", "share_pct", "launches"});
    m_signposts->view()->setLeadingColumns({"name", "occurrence", "start_ns", "duration_ns", "launches"});
    m_signposts->setHasOwnDetails();
    setFocusProxy(m_kernels);

    auto* lists = new QTabWidget;
    fillTabs(
        *lists, "overviewLists", {{m_gaps, tr("Idle gaps")}, {m_signposts, tr("Signposts")}, {m_files, tr("Files")}});
    QSplitter* splitter = makeSplitter(Qt::Vertical,
        {{makeSplitter(Qt::Horizontal, {{m_chart, 38}, {m_steps, 62}}), 50},
            {makeSplitter(Qt::Horizontal, {{m_kernels, 50}, {lists, 50}}), 50}});
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(4);
    layout->addWidget(m_description);
    layout->addWidget(m_findings);
    layout->addWidget(splitter, 1);

    connect(m_split, &QComboBox::activated, this, [this](int index) {
        m_chosenSplit = static_cast<BreakdownBy>(index);
        splitTime();
    });
    connectLinks();
    setRecipes();
}

void OverviewPage::setRecipes()
{
    m_steps->setRecipe([this] {
        return TableRecipe{{"steps"}, {"--by", toQString(breakdownName(m_breakdown->by))}, {}, m_selection};
    });
    m_kernels->setRecipe([this] {
        TableRecipe recipe = kernelsRecipe(m_selection, GroupBy::Kernel);
        recipe.hasMoreRows = m_content.overview.kernels->rows.size() > m_kernels->view()->shown().table.rowCount;
        return recipe;
    });
    m_gaps->setRecipe([this] { return TableRecipe{{"gaps"}, {}, {}, m_selection}; });
    m_signposts->setRecipe([this] { return TableRecipe{{"signposts"}, {}, "SELECT * FROM signposts", m_selection}; });
    m_files->setRecipe([this] { return TableRecipe{{"info"}, {}, "SELECT * FROM sources", m_selection}; });
}

void OverviewPage::connectLinks()
{
    connect(m_findings, &QLabel::linkActivated, this, [this](const QString& link) {
        const Finding finding = m_content.overview.findings.at(link.toInt());
        if (finding.time) {
            Q_EMIT timeActivated(*finding.time, std::nullopt);
        } else {
            Q_EMIT kernelActivated(finding.kernel);
        }
    });
    connect(m_chart, &BreakdownView::rowClicked, this, &OverviewPage::activateBreakdownRow);
    connect(m_steps, &TablePanel::rowActivated, this, &OverviewPage::activateBreakdownRow);
    connect(m_gaps, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        const IdleGap gap = m_content.overview.gaps[row];
        Q_EMIT timeActivated(gap.time, m_selection->trace->sliceOf(gap.next));
    });
    connect(m_kernels, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        Q_EMIT kernelActivated(std::string(m_content.overview.kernels->rows[row].key.kernel));
    });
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
        // The rows on show refer to the last selection, which may be of another trace.
        showMessage({});
        m_kernels->view()->markStale();
        m_job.start(
            [selection = m_selection](const std::stop_token&) {
                return Content{overviewOf(selection), sourceTable(selection->trace), signpostsInScope(*selection)};
            },
            [this](Content content) { present(std::move(content)); },
            [this](const QString& message) { showMessage(message); });
    }
}

void OverviewPage::present(Content content)
{
    m_content = std::move(content);
    const Overview& overview = m_content.overview;
    m_description->setText(displayText(overview.description));
    m_findings->setText(findingsHtml(overview.findings));
    m_findings->setVisible(!overview.findings.empty());
    m_files->setTable(m_content.files);
    showOrExplain(*m_kernels, largestKernels(overview.kernels), tr("No launches."));
    showOrExplain(*m_gaps, gapTable(m_selection->trace, overview.gaps),
        m_selection->trace->isOrdinal() ? tr("These launches have no times.")
                                        : tr("No gap lies between launches in scope."));
    showOrExplain(*m_signposts, signpostTable(m_selection->trace, m_content.signposts), tr("No signposts."));
    splitTime();
}

void OverviewPage::splitTime()
{
    const Overview& overview = m_content.overview;
    if (!overview.steps) {
        return;
    }
    const BreakdownBy by
        = m_chosenSplit.value_or(overview.steps->rows.empty() ? BreakdownBy::Device : BreakdownBy::Step);
    m_split->setCurrentIndex(static_cast<int>(by));
    m_splitJob.cancel();
    if (by != BreakdownBy::Rank) {
        showBreakdown(by == BreakdownBy::Step ? overview.steps : overview.devices);
        return;
    }
    m_splitJob.start([selection = m_selection, by](const std::stop_token&) { return breakDownTime(*selection, by); },
        [this](TimeBreakdownPtr breakdown) { showBreakdown(std::move(breakdown)); },
        [this](const QString& message) { m_steps->setMessage(message); });
}

void OverviewPage::showBreakdown(TimeBreakdownPtr breakdown)
{
    m_breakdown = std::move(breakdown);
    m_steps->setMessage({});
    m_steps->view()->setLeadingColumns(briefColumnsOf(*m_breakdown));
    m_chart->setBreakdown(m_breakdown);
    showOrExplain(*m_steps, breakdownTable(m_breakdown),
        m_breakdown->by == BreakdownBy::Step ? tr("No steps.") : tr("No launches."));
}

void OverviewPage::showMessage(const QString& message)
{
    m_job.cancel();
    m_splitJob.cancel();
    for (TablePanel* panel : {m_steps, m_kernels, m_gaps, m_signposts, m_files}) {
        panel->setMessage(panel == m_steps ? message : QString());
    }
    m_description->clear();
    m_findings->clear();
    m_chart->clear();
    m_content = {};
    m_breakdown.reset();
}

void OverviewPage::activateBreakdownRow(std::uint32_t row)
{
    const BreakdownRow& chosen = m_breakdown->rows[row];
    std::optional<TimeRange> time = chosen.shares ? hull(chosen.range, chosen.shares->span) : chosen.range;
    time = chosen.elapsedRange ? hull(time, *chosen.elapsedRange) : time;
    if (time) {
        Q_EMIT timeActivated(
            *time, chosen.launches.empty() ? std::nullopt : m_breakdown->trace->sliceOf(chosen.launches.front().ref));
    }
}

} // namespace kernlane

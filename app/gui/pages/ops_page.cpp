#include "app/gui/pages/ops_page.h"

#include "views/kept_state.h"
#include "views/look.h"
#include "views/table/table_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

OpsPage::OpsPage(QWidget* parent)
    : QWidget(parent)
    , m_headline(makeHeadline())
    , m_grouping(new QComboBox)
    , m_failedOnly(new QCheckBox(tr("Failed only")))
    , m_groups(new TablePanel("op-groups", tr("Groups")))
    , m_tests(new TablePanel("op-tests", tr("Tests")))
{
    m_grouping->addItem(tr("Cause"), static_cast<int>(OpGrouping::Cause));
    m_grouping->addItem(tr("Op"), static_cast<int>(OpGrouping::Op));
    m_grouping->addItem(tr("Model"), static_cast<int>(OpGrouping::Model));
    m_groups->addControl(tr("Group by"), m_grouping);
    setFocusProxy(m_tests);

    auto* top = new QHBoxLayout;
    top->addWidget(m_headline, 1);
    top->addWidget(m_failedOnly);
    QSplitter* splitter = makeSplitter(Qt::Vertical, {{m_groups, 35}, {m_tests, 65}});
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(top);
    layout->addWidget(splitter, 1);

    connect(m_failedOnly, &QCheckBox::toggled, this, &OpsPage::regroup);
    connect(m_grouping, &QComboBox::activated, this, [this] {
        m_chosenGrouping = static_cast<OpGrouping>(m_grouping->currentData().toInt());
        regroup();
    });
    connect(m_groups, &TablePanel::rowsSelected, this, &OpsPage::showTests);

    keepState(*m_failedOnly, "ops/Failed only");
    m_groups->setRecipe([this] { return recipeBy(m_content.by); });
    m_tests->setRecipe([this] {
        TableRecipe recipe = recipeBy(OpGrouping::Test);
        recipe.sql = m_failedOnly->isChecked() ? "SELECT * FROM op_tests WHERE NOT success AND NOT skipped"
                                               : "SELECT * FROM op_tests";
        recipe.hasMoreRows = m_groups->view()->selectionModel()->hasSelection();
        return recipe;
    });
}

TableRecipe OpsPage::recipeBy(OpGrouping by) const
{
    QStringList flags{"--by", toQString(opGroupingName(by))};
    if (m_failedOnly->isChecked()) {
        flags << "--failed";
    }
    return {{"ops"}, flags, {}, m_selection, m_baseline};
}

void OpsPage::showRuns(const Run* run, const Run* baselineRun)
{
    const auto reportOf
        = [](const Run* each) { return each != nullptr && each->trace()->hasOpTests() ? each->selection() : nullptr; };
    const SelectionPtr selection = reportOf(run);
    const SelectionPtr baseline = reportOf(baselineRun);
    if (selection != m_selection || baseline != m_baseline) {
        m_selection = selection;
        m_baseline = baseline;
        regroup();
    }
}

void OpsPage::regroup()
{
    showMessage({});
    if (!m_selection) {
        return;
    }
    m_job.start(
        [selection = m_selection, baseline = m_baseline, chosen = m_chosenGrouping,
            filter = m_failedOnly->isChecked() ? OpFilter::Failed : OpFilter::All](const std::stop_token&) {
            Content content{opResults(*selection, baseline, filter)};
            content.by = chosen.value_or(OpGrouping::Cause);
            content.groups = groupOps(*content.results, content.by);
            if (!chosen && content.groups.empty()) {
                content.by = OpGrouping::Op;
                content.groups = groupOps(*content.results, content.by);
            }
            return content;
        },
        [this](Content content) { present(std::move(content)); },
        [this](const QString& message) { showMessage(message); });
}

void OpsPage::present(Content content)
{
    m_content = std::move(content);
    m_headline->setText(displayText(summaryOf(*m_content.results)));
    m_grouping->setCurrentIndex(m_grouping->findData(static_cast<int>(m_content.by)));
    m_groups->setTable(opGroupTable(m_content.results, m_content.groups, m_content.by));
}

void OpsPage::showMessage(const QString& message)
{
    m_job.cancel();
    m_content = {};
    m_headline->clear();
    m_groups->setMessage(message);
}

void OpsPage::showTests(const RowIndices& groups)
{
    if (!m_content.results) {
        m_tests->setMessage({});
        return;
    }
    const Table all = opTestTable(m_content.results);
    RowIndices rows = groups.empty() ? allRows(all) : RowIndices();
    for (const std::uint32_t group : groups) {
        std::ranges::copy(m_content.groups[group].rows, std::back_inserter(rows));
    }
    std::ranges::sort(rows);
    m_tests->setTable(withRows(all, std::move(rows)));
}

} // namespace kernlane

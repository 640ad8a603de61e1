#include "app/gui/pages/ops_page.h"

#include "model/vendors/tenstorrent/op_results.h"
#include "views/common/card.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QLabel>
#include <QSplitter>

namespace kernlane {

OpsPage::OpsPage(const Report& report)
    : OpsPage(report, new QHBoxLayout)
{
}

OpsPage::OpsPage(const Report& report, QBoxLayout* bar)
    : ReportPage(report, "op-groups", tr("Groups"), bar)
    , m_tests(new TablePanel("op-tests", tr("Tests")))
{
    bar->insertWidget(0, makeSummary(), 1);
    m_layout->addLayout(bar);
    m_layout->addWidget(makeKeyFigures());
    m_layout->addWidget(makeFindings());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 35}, {onCard(m_tests), 65}}), 1);
    setFocusProxy(m_tests);

    connect(m_table, &TablePanel::rowsSelected, this, &OpsPage::showTests);
    m_tests->setOrigin([this] {
        TableOrigin origin = m_table->resultOrigin();
        origin.params.unset({.name = "by"});
        origin.hasMoreRows = m_table->view()->selectionModel()->hasSelection();
        return origin;
    });
}

void OpsPage::showTests(const RowIndices& selectedGroups)
{
    const auto& [tests, groups] = m_table->data<std::pair<OpResultsPtr, std::vector<OpGroup>>>();
    const Table all = tests ? opTestTable(tests) : m_table->result().table;
    // Without groups, the report's table is the list of tests.
    m_table->setVisible(tests || all.columns.empty());
    RowIndices rows = selectedGroups.empty() || !tests ? allRows(all) : RowIndices();
    for (const std::uint32_t group : tests ? selectedGroups : RowIndices()) {
        std::ranges::copy(groups[group].rows, std::back_inserter(rows));
    }
    std::ranges::sort(rows);
    all.columns.empty() ? m_tests->setMessage({}) : m_tests->setTable(withRows(all, std::move(rows)));
}

} // namespace kernlane

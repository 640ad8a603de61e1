#include "app/gui/pages/report_page.h"

#include "views/common/card.h"
#include "views/common/style.h"
#include "views/report/findings_list.h"
#include "views/report/key_figure_row.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {

ReportPage::ReportPage(const Report& report, const QString& name, const QString& title, QBoxLayout* controlBar)
    : m_report(report)
    , m_table(new ReportPanel(report, name, title, controlBar))
    , m_layout(new QVBoxLayout(this))
{
}

ReportPage* ReportPage::makeDefault(const Report& report)
{
    const QString name = toQString(report.name);
    auto* page = new ReportPage(report, name, toQString(report.title));
    LaunchPanel* launches = page->makeLaunches(name + "-launches");
    page->m_layout->addWidget(page->makeSummary());
    page->m_layout->addWidget(page->makeKeyFigures());
    page->m_layout->addWidget(page->makeFindings());
    page->m_layout->addWidget(page->makeNotices());
    page->m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(page->m_table), 60}, {onCard(launches), 40}}), 1);
    connect(page->m_table, &ReportPanel::resultChanged, page,
        [page, launches] { launches->setVisible(page->m_table->result().launchesOf != nullptr); });
    page->setFocusProxy(page->m_table);
    return page;
}

void ReportPage::showRuns(const PageRuns& runs)
{
    const auto selectionOf = [this](const Run* run) {
        return run != nullptr && m_report.whyNot(*run->trace()).empty() ? run->selection() : nullptr;
    };
    if (m_report.runs != RunsTaken::Pair) {
        const bool hasBaseline = m_report.runs == RunsTaken::OptionalBaseline && runs.active == runs.candidate;
        m_table->setRuns(selectionOf(runs.active), hasBaseline ? selectionOf(runs.baseline) : nullptr,
            runs.active != nullptr ? runs.active->scopeError() : QString());
    } else if (runs.baseline == nullptr || runs.candidate == nullptr) {
        m_table->setRuns(nullptr, nullptr, {});
    } else {
        const SelectionPtr baseline = selectionOf(runs.baseline);
        m_table->setRuns(baseline ? selectionOf(runs.candidate) : nullptr, baseline,
            (runs.baseline->scopeError() + ' ' + runs.candidate->scopeError()).trimmed());
    }
}

QLabel* ReportPage::makeSummary()
{
    QLabel* label = makeHeadline();
    connect(m_table, &ReportPanel::resultChanged, label,
        [this, label] { label->setText(displayText(m_table->result().summary)); });
    return label;
}

QWidget* ReportPage::makeKeyFigures()
{
    auto* row = new KeyFigureRow;
    connect(m_table, &ReportPanel::resultChanged, row, [this, row] { row->setFigures(m_table->result().keyFigures); });
    return row;
}

QWidget* ReportPage::makeFindings()
{
    auto* list = new FindingsList;
    connect(
        m_table, &ReportPanel::resultChanged, list, [this, list] { list->setFindings(m_table->result().findings); });
    connect(list, &FindingsList::findingActivated, this, [this](const Finding& finding) {
        finding.time ? Q_EMIT timeActivated(*finding.time, std::nullopt) : Q_EMIT kernelActivated(finding.kernel);
    });
    return onCard(list);
}

QWidget* ReportPage::makeNotices()
{
    QLabel* label = makeTextLabel(this);
    label->setObjectName("reportNotices");
    label->hide();
    setTextColour(*label, mutedColour);
    connect(m_table, &ReportPanel::resultChanged, label, [this, label] {
        QStringList sentences;
        for (const Notice& notice : m_table->result().notices.notices()) {
            sentences << sentence(notice.text()) + '.';
        }
        label->setText(sentences.join(' '));
        label->setVisible(!sentences.empty());
    });
    return label;
}

LaunchPanel* ReportPage::makeLaunches(const QString& name)
{
    auto* panel = new LaunchPanel(name, tr("Launches"));
    connect(m_table, &TablePanel::rowActivated, panel, &LaunchPanel::enter);
    connect(m_table, &TablePanel::rowsSelected, panel, [this, panel](const RowIndices& rows) {
        const auto& launchesOf = m_table->result().launchesOf;
        panel->showLaunchesOf(m_table->resultOrigin().selection, launchesOf ? rows : RowIndices(), launchesOf,
            tr("Select a row to see its launches."));
    });
    return panel;
}

} // namespace kernlane

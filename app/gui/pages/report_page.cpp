#include "app/gui/pages/report_page.h"

#include "views/common/style.h"
#include "views/table/launch_panel.h"

#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>

namespace kernlane {
namespace {

QString findingsHtml(const std::vector<Finding>& findings)
{
    QStringList lines;
    for (const Finding& finding : findings) {
        const QString link = QStringLiteral(" <a href='%1'>%2</a>").arg(lines.size()).arg(ReportPage::tr("Show"));
        lines << "•&nbsp;" + displayText(finding.text).toHtmlEscaped() + (finding.text.ends_with('.') ? "" : ".")
                + (finding.time || !finding.kernel.empty() ? link : "");
    }
    return lines.join("<br>");
}

QString adviceOnSecondRun(const Run* only)
{
    const QString drop = ReportPage::tr("Drop a second trace on the window to compare with it.");
    return only != nullptr && only->trace()->recordingCount() > 1
        ? ReportPage::tr("%1 To compare this run's recordings with each other, choose Split into runs in the Run menu.")
              .arg(drop)
        : drop;
}

} // namespace

ReportPage::ReportPage(const Report& report, const QString& name, const QString& title, QBoxLayout* controlBar)
    : m_report(report)
    , m_table(new ReportPanel(report, name, title, controlBar))
    , m_layout(new QVBoxLayout(this))
{
    m_layout->setSpacing(4);
}

ReportPage* ReportPage::makeDefault(const Report& report)
{
    const QString name = toQString(report.name);
    auto* page = new ReportPage(report, name, toQString(report.title));
    LaunchPanel* launches = page->makeLaunches(name + "-launches");
    page->m_layout->addWidget(page->makeSummary());
    page->m_layout->addWidget(page->makeFindings());
    page->m_layout->addWidget(makeSplitter(Qt::Vertical, {{page->m_table, 60}, {launches, 40}}), 1);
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
        m_table->setRuns(nullptr, nullptr, adviceOnSecondRun(runs.active));
    } else {
        const SelectionPtr baseline = selectionOf(runs.baseline);
        m_table->setRuns(baseline ? selectionOf(runs.candidate) : nullptr, baseline,
            (runs.baseline->scopeError() + ' ' + runs.candidate->scopeError()).trimmed());
    }
}

QWidget* ReportPage::makeSummary()
{
    QLabel* label = makeHeadline();
    connect(m_table, &ReportPanel::resultChanged, label,
        [this, label] { label->setText(displayText(m_table->result().summary)); });
    return label;
}

QWidget* ReportPage::makeFindings()
{
    QLabel* label = makeTextLabel(this);
    label->setObjectName("findings");
    label->setAccessibleName(tr("Findings"));
    label->setTextFormat(Qt::RichText);
    label->setTextInteractionFlags(Qt::TextBrowserInteraction);
    connect(m_table, &ReportPanel::resultChanged, label, [this, label] {
        constexpr std::size_t mostShown = 6;
        std::vector<Finding> findings = m_table->result().findings;
        if (findings.size() > mostShown + 1) {
            findings[mostShown] = {std::to_string(findings.size() - mostShown) + " more are in the command's output"};
            findings.resize(mostShown + 1);
        }
        for (const Notice& notice : m_table->result().notices.notices()) {
            findings.push_back({sentence(notice.text()).toStdString()});
        }
        label->setText(findingsHtml(findings));
        label->setVisible(!findings.empty());
    });
    connect(label, &QLabel::linkActivated, this, [this](const QString& link) {
        const Finding finding = m_table->result().findings.at(link.toInt());
        if (finding.time) {
            Q_EMIT timeActivated(*finding.time, std::nullopt);
        } else {
            Q_EMIT kernelActivated(finding.kernel);
        }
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

#include "views/report/findings_list.h"

#include "views/common/style.h"

#include <QBoxLayout>
#include <QLabel>

namespace kernlane {

FindingsList::FindingsList()
    : m_rows(makeTextLabel())
{
    m_rows->setObjectName("findings");
    m_rows->setAccessibleName(tr("Findings"));
    m_rows->setTextFormat(Qt::RichText);
    m_rows->setTextInteractionFlags(Qt::TextBrowserInteraction);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(space::small);
    layout->addWidget(makeLabel(tr("What to look at first"), TypeRole::Strong));
    layout->addWidget(m_rows);
    hide();
    whenThemeChanges(*this, [this] { showRows(); });
    connect(m_rows, &QLabel::linkActivated, this,
        [this](const QString& link) { Q_EMIT findingActivated(Finding(m_findings.at(link.toInt()))); });
}

void FindingsList::setFindings(std::vector<Finding> findings)
{
    constexpr std::size_t mostShown = 6;
    m_findings = std::move(findings);
    if (m_findings.size() > mostShown + 1) {
        m_findings[mostShown] = {std::to_string(m_findings.size() - mostShown) + " more are in the command's output"};
        m_findings.resize(mostShown + 1);
    }
    showRows();
    setVisible(!m_findings.empty());
}

void FindingsList::showRows()
{
    const QString cell = QStringLiteral("<td style='border-top: 1px solid %1; padding: %2px %3px'")
                             .arg(gridLineColour(palette()).name())
                             .arg(space::small)
                             .arg(space::medium);
    QString html;
    for (int index = 0; const Finding& finding : m_findings) {
        const QString target = finding.time ? tr("Timeline") : tr("Kernels");
        const QString link = QStringLiteral("<a href='%1' style='text-decoration: none; color: %2'>%3&nbsp;›</a>")
                                 .arg(QString::number(index++), betterColour(palette()).name(), target);
        html += "<tr>" + cell + " width='100%'>" + displayText(finding.text).toHtmlEscaped()
            + (finding.text.ends_with('.') || finding.text.ends_with("…") ? "" : ".") + "</td>" + cell
            + " align='right'>" + (finding.time || !finding.kernel.empty() ? link : "") + "</td></tr>";
    }
    m_rows->setText(
        html.isEmpty() ? html : "<table width='100%' style='border-collapse: collapse'>" + html + "</table>");
}

} // namespace kernlane

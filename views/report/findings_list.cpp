#include "views/report/findings_list.h"

#include "model/base/text.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QLabel>

namespace kernlane {
namespace {

QString htmlSentence(std::string_view text)
{
    return displayText(text).toHtmlEscaped() + (text.ends_with('.') || text.ends_with("…") ? "" : ".");
}

QString inColour(const QString& html, const QColor& colour)
{
    return "<span style='color: " + colour.name() + "'>" + html + "</span>";
}

QString tableOfRows(const QStringList& rows)
{
    return rows.isEmpty() ? QString()
                          : "<table width='100%' style='border-collapse: collapse'>" + rows.join("") + "</table>";
}

} // namespace

FindingsList::FindingsList()
    : m_caption(makeTextLabel())
    , m_rows(makeTextLabel())
{
    m_caption->setObjectName("findingsCaption");
    m_caption->setAccessibleName(tr("Summary of the findings"));
    m_rows->setObjectName("findings");
    m_rows->setAccessibleName(tr("Findings"));
    for (QLabel* label : {m_caption, m_rows}) {
        label->setTextFormat(Qt::RichText);
        label->setTextInteractionFlags(Qt::TextBrowserInteraction);
        connect(label, &QLabel::linkActivated, this, &FindingsList::follow);
    }
    setTextColour(*m_caption, mutedColour);
    auto* title = new QHBoxLayout;
    title->setSpacing(space::large);
    title->addWidget(makeLabel(tr("What to look at first"), TypeRole::Strong));
    title->addWidget(m_caption, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(space::small);
    layout->addLayout(title);
    layout->addWidget(m_rows);
    hide();
    whenThemeChanges(*this, [this] { showRows(); });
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
}

void FindingsList::setRanked(RankedFindingsPtr ranked, const QString& pending)
{
    m_ranked = std::move(ranked);
    m_pending = pending;
    m_showsAll = false;
    showRows();
}

void FindingsList::follow(const QString& target)
{
    const int index = target.mid(1).toInt();
    if (target == "all") {
        m_showsAll = !m_showsAll;
        showRows();
    } else if (target.startsWith('p')) {
        const RankedFinding finding = m_ranked->rows.at(index);
        Q_EMIT subcommandActivated(finding.subcommand, finding.rowKey);
    } else {
        Q_EMIT findingActivated(
            target.startsWith('r') ? Finding(m_ranked->rows.at(index)) : Finding(m_findings.at(target.toInt())));
    }
}

QString FindingsList::link(const QString& target, const QString& text) const
{
    return QStringLiteral("<a href='%1' style='text-decoration: none; color: %2'>%3&nbsp;›</a>")
        .arg(target, betterColour(palette()).name(), QString(text).replace(' ', "&nbsp;"));
}

QString FindingsList::row(const QString& gain, const QString& text, const QString& links) const
{
    const QString cell = QStringLiteral("<td style='border-top: 1px solid %1; padding: %2px %3px'")
                             .arg(gridLineColour(palette()).name())
                             .arg(space::small)
                             .arg(space::medium);
    const bool hasGains = m_ranked && !m_ranked->rows.empty();
    return "<tr>" + (hasGains ? cell + " align='right'>" + gain + "</td>" : QString()) + cell + " width='100%'>" + text
        + "</td>" + cell + " align='right'>" + links + "</td></tr>";
}

QString FindingsList::rowOfRanked(std::size_t index) const
{
    const RankedFinding& finding = m_ranked->rows[index];
    const QString gain = !finding.gain
        ? QString()
        : inColour(
              "<b>" + toQString(shareText(m_ranked->percentOf(finding).value_or(0))) + "</b>", worseColour(palette()))
            + "<br>" + inColour(durationLabel(*finding.gain).replace(' ', "&nbsp;"), mutedColour(palette()));
    QStringList links;
    if (finding.time || !finding.kernel.empty()) {
        links << link(QStringLiteral("r%1").arg(index), finding.time ? tr("Timeline") : tr("Kernel"));
    }
    if (const std::string_view page = findReport(finding.subcommand.front())->title; !page.empty()) {
        links << link(QStringLiteral("p%1").arg(index), toQString(page));
    }
    return row(gain,
        "<b>" + htmlSentence(finding.title) + "</b> " + htmlSentence(finding.text) + ' '
            + inColour(htmlSentence(finding.advice), mutedColour(palette())),
        links.join("<br>"));
}

void FindingsList::showRows()
{
    const bool isRanked = m_ranked || !m_pending.isEmpty();
    QStringList rows;
    for (std::size_t index = 0; m_ranked && index < m_ranked->rows.size(); ++index) {
        rows << rowOfRanked(index);
    }
    for (int index = 0; const Finding& finding : m_findings) {
        const QString target = link(QString::number(index++), finding.time ? tr("Timeline") : tr("Kernels"));
        if (!isRanked || !finding.isAlsoRanked) {
            rows << row({}, htmlSentence(finding.text), finding.time || !finding.kernel.empty() ? target : "");
        }
    }
    for (const Notice& notice : m_ranked ? m_ranked->notices.notices() : std::span<const Notice>()) {
        rows << row({}, inColour(htmlSentence(capitalised(notice.text())), mutedColour(palette())), {});
    }
    // The rest of the page needs room too.
    constexpr qsizetype rowsAtFirst = 3;
    QString caption = m_ranked ? htmlSentence(m_ranked->summary) : m_pending.toHtmlEscaped();
    if (m_ranked && rows.size() > rowsAtFirst) {
        caption += ' ' + link("all", m_showsAll ? tr("Show fewer") : tr("Show all"));
        rows.resize(m_showsAll ? rows.size() : rowsAtFirst);
    }
    m_caption->setText(caption);
    m_rows->setText(tableOfRows(rows));
    m_rows->setVisible(!rows.isEmpty());
    if (parentWidget() != nullptr) {
        setVisible(isRanked || !rows.isEmpty());
    }
}

} // namespace kernlane

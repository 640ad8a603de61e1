#include "app/gui/pages/verdict_line.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/verdict_text.h"
#include "views/common/icons.h"
#include "views/common/popover.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>
#include <QToolButton>

namespace kernlane {

VerdictLine::VerdictLine()
    : m_sentence(makeHeadline())
    , m_button(makeButton(tr("Explain")))
    , m_popover(new Popover(*m_button))
    , m_paragraphs((new QVBoxLayout(new QWidget))->parentWidget())
    , m_headline(addParagraph("comparisonHeadline", plainColour))
    , m_warnings(addParagraph("comparisonWarnings", errorColour))
    , m_explanation(addParagraph("comparisonExplanation", plainColour))
    , m_notes(addParagraph("comparisonNotes", mutedColour))
{
    m_sentence->setTextFormat(Qt::RichText);
    m_headline->setFont(fontOf(TypeRole::Strong));
    m_button->setObjectName("explain");
    m_button->setToolTip(tr("What the change consists of, how sure it is, and what it rests on"));
    m_paragraphs->layout()->setSpacing(space::large);
    m_paragraphs->layout()->setContentsMargins(space::large, space::large, space::large, space::large);
    auto* area = new QScrollArea;
    area->setAccessibleName(tr("Explanation"));
    area->setFrameShape(QFrame::NoFrame);
    area->setBackgroundRole(QPalette::Base);
    area->setWidgetResizable(true);
    area->setWidget(m_paragraphs);
    (new QVBoxLayout(m_popover))->addWidget(area);
    m_popover->layout()->setContentsMargins({});

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_sentence, 1);
    layout->addWidget(m_button, 0, Qt::AlignTop);
    connect(m_button, &QToolButton::clicked, this, [this, area] {
        const int width = controlHeight() * 26;
        area->setFixedSize(
            width, std::min(window()->height() * 2 / 3, m_paragraphs->heightForWidth(width) + space::small));
        m_popover->open();
    });
}

QLabel* VerdictLine::addParagraph(const char* name, QColor (*colourIn)(const QPalette&))
{
    QLabel* label = makeTextLabel();
    label->setObjectName(name);
    setTextColour(*label, colourIn);
    m_paragraphs->layout()->addWidget(label);
    return label;
}

void VerdictLine::setResult(const ReportResult& result, const Comparison* comparison)
{
    const auto showSentence = [this,
                                  parts = comparison != nullptr ? verdictSentenceOf(*comparison) : VerdictSentence()] {
        const QString doubt = parts.isUnsure ? tr(" (too few samples to rule out noise)") : QString();
        const auto escaped = [](const std::string& text) { return displayText(text).toHtmlEscaped(); };
        m_sentence->setText(escaped(parts.opening) + "<span style='color: " + trendColour(palette(), parts.trend).name()
            + "'>" + escaped(parts.change) + "</span>" + escaped(parts.rest)
            + QStringLiteral("<span style='color: %1; font-size: %2pt; font-weight: normal'>%3</span>")
                .arg(mutedColour(palette()).name(), QString::number(fontOf(TypeRole::Body).pointSizeF()), doubt));
        m_sentence->setAccessibleDescription(displayText(parts.opening + parts.change + parts.rest) + doubt);
    };
    showSentence();
    whenThemeChanges(*this, showSentence);

    QStringList warnings;
    QStringList notes{comparison != nullptr ? toQString(basisOf(*comparison)) + '.' : QString()};
    for (const Notice& notice : result.notices.notices()) {
        (notice.severity == Severity::Note ? notes : warnings) << sentence(notice.text()) + '.';
    }
    QStringList lines;
    for (const Finding& finding : result.findings) {
        lines << displayText(finding.text) + '.';
    }
    m_headline->setText(displayText(result.summary));
    m_warnings->setText(warnings.join('\n'));
    m_warnings->setVisible(!warnings.empty());
    m_explanation->setText(lines.join('\n'));
    m_notes->setText(notes.join('\n'));
    m_button->setEnabled(comparison != nullptr);
    m_button->setIcon(iconOf(warnings.empty() ? Icon::Info : Icon::Warning));
    m_button->setText(warnings.empty()
            ? tr("Explain")
            : tr("Explain · %1").arg(toQString(counted(warnings.size(), "warning", "warnings"))));
    setLook(*m_button, warnings.empty() ? ButtonLook::Plain : ButtonLook::Warning);
}

} // namespace kernlane

#include "app/gui/runs/notices_pane.h"

#include "views/common/qt_text.h"

namespace kernlane {

NoticesPane::NoticesPane(const RunSet& runs)
    : m_runs(runs)
{
    setAccessibleName(tr("Notices"));
    setReadOnly(true);
    setFrameShape(NoFrame);
    setPlaceholderText(tr("Nothing was skipped, repaired or guessed."));
    connect(&runs, &RunSet::changed, this, &NoticesPane::refresh);
}

QSize NoticesPane::sizeHint() const { return {QPlainTextEdit::sizeHint().width(), fontMetrics().lineSpacing() * 7}; }

void NoticesPane::refresh()
{
    QStringList lines;
    bool hasWarnings = false;
    for (const Run* run : m_runs.all()) {
        for (const Notice& notice : run->notices()) {
            const bool isWarning = notice.severity == Severity::Warning;
            lines << (isWarning ? tr("Warning: %1") : tr("Note: %1")).arg(displayText(notice.text()));
            hasWarnings = hasWarnings || isWarning;
        }
    }
    lines.removeDuplicates(); // Runs from one archive share its skipped members.
    if (const QString text = lines.join('\n'); text != toPlainText()) {
        setPlainText(text);
    }
    Q_EMIT countChanged(lines.size(), hasWarnings);
}

} // namespace kernlane

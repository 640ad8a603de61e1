#pragma once

#include "model/reports/compare/comparison.h"
#include "model/reports/report.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace kernlane {

class Popover;

/// The outcome of a comparison in one sentence, beside a button that opens the explanation and the notices.
class VerdictLine : public QWidget {
    Q_OBJECT

public:
    VerdictLine();

    /// `comparison` is the result's own, and is null if there is no result.
    void setResult(const ReportResult& result, const Comparison* comparison);

private:
    QLabel* addParagraph(const char* name, QColor (*colourIn)(const QPalette&));

    QLabel* m_sentence;
    QToolButton* m_button;
    Popover* m_popover;
    QWidget* m_paragraphs;
    QLabel* m_headline;
    QLabel* m_warnings;
    QLabel* m_explanation;
    QLabel* m_notes;
};

} // namespace kernlane

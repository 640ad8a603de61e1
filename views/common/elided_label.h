#pragma once

#include "views/common/qt_text.h"

#include <QLabel>
#include <QPainter>
#include <QRegularExpression>

namespace kernlane {

/// One line of plain text that is elided to fit. The tooltip shows the whole text.
class ElidedLabel : public QLabel {
public:
    ElidedLabel()
    {
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }

    void setFullText(const QString& fullText)
    {
        setText(fullText);
        setToolTip(plainToolTip(fullText));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        // Half a number would mislead, and a stump of a few letters would only puzzle.
        constexpr qsizetype shortest = 9;
        static const QRegularExpression cutNumber(R"( [\d,.]+ ?…$)");
        const QString shown = fontMetrics().elidedText(text(), Qt::ElideRight, width()).replace(cutNumber, "…");
        QPainter(this).drawText(
            rect(), static_cast<int>(alignment()), shown == text() || shown.size() >= shortest ? shown : QString());
    }
};

} // namespace kernlane

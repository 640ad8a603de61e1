#include "views/timeline/canvas.h"

#include "views/common/style.h"

#include <QPainter>

namespace kernlane {

void TimelineCanvas::drawText(const QRect& room, const QString& text, const QColor& colour) const
{
    const QFontMetrics metrics = painter.fontMetrics();
    const QRect inner = room.adjusted(textMargin, 0, -2, 0);
    if (inner.width() > 2 * metrics.height() || metrics.horizontalAdvance(text) <= inner.width()) {
        painter.setPen(colour);
        painter.drawText(inner, Qt::AlignLeft | Qt::AlignVCenter | Qt::TextSingleLine,
            metrics.elidedText(text, Qt::ElideRight, inner.width()));
    }
}

std::vector<bool> TimelineCanvas::keptColumns(std::uint32_t source) const
{
    const std::vector<TimeRange>* kept = scene.keptTimes(source);
    const int width = frame.timeWidth();
    std::vector<bool> columns(kept != nullptr ? width : 0);
    for (int x = 0; kept != nullptr && x < width;) {
        const auto range = std::ranges::lower_bound(*kept, frame.viewport.timeAt(x), {}, &TimeRange::end);
        if (range == kept->end()) {
            break;
        }
        const int left = std::clamp(frame.xOf(range->begin) - frame.labelWidth, x, width);
        x = std::clamp(frame.xOf(range->end) - frame.labelWidth + 1, x + 1, width);
        std::fill(columns.begin() + std::min(left, x), columns.begin() + x, true);
    }
    return columns;
}

std::vector<bool> TimelineCanvas::collapsedColumns() const
{
    const Viewport& viewport = frame.viewport;
    std::vector<bool> columns(viewport.axis ? frame.timeWidth() : 0);
    for (std::size_t x = 0; x < columns.size(); ++x) {
        columns[x] = viewport.axis->cutAt(viewport.timeAt(static_cast<double>(x) + 0.5)).has_value();
    }
    return columns;
}

void TimelineCanvas::shade(const std::vector<bool>& kept, const QRect& area) const
{
    const QColor grey = outOfScopeColour(palette);
    for (auto from = std::find(kept.begin(), kept.end(), false); from != kept.end();) {
        const auto to = std::find(from, kept.end(), true);
        const QRect part(area.left() + static_cast<int>(from - kept.begin()), area.top(), static_cast<int>(to - from),
            area.height());
        painter.fillRect(part, grey);
        for (const int edge : {part.left() - 1, part.right() + 1}) {
            painter.fillRect(QRect(edge, area.top(), 1, area.height()) & area, betterColour(palette));
        }
        from = std::find(to, kept.end(), false);
    }
}

} // namespace kernlane

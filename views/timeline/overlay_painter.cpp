#include "views/common/style.h"
#include "views/timeline/canvas.h"
#include "views/timeline/flows.h"

#include <QPainter>
#include <QPainterPath>

namespace kernlane {
namespace {

void outline(const TimelineCanvas& canvas, std::optional<SliceRef> slice, int thickness)
{
    const TimelineFrame& frame = canvas.frame;
    const QRect box = slice ? boxOf(canvas.scene, frame, *slice) : QRect();
    if (slice && box.isValid()) {
        const LanePane& pane = frame.paneOf(canvas.scene.laneOf(*slice).value_or(0));
        canvas.painter.setClipRect(frame.band(pane.top, pane.height));
        canvas.painter.setPen(QPen(canvas.palette.text(), thickness, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        canvas.painter.setBrush(Qt::NoBrush);
        canvas.painter.drawRect(box.adjusted(0, 0, 0, -1));
    }
}

void paintArrows(const TimelineCanvas& canvas, const std::vector<Arrow>& arrows, const QPen& pen)
{
    for (const Arrow& arrow : arrows) {
        const QRect from = anchorOf(canvas.scene, canvas.frame, arrow.from);
        const QRect to = anchorOf(canvas.scene, canvas.frame, arrow.to);
        if (!from.isValid() || !to.isValid()) {
            continue;
        }
        const QPointF tail(from.left(), from.center().y());
        const QPointF tip(to.left(), to.center().y());
        const QPointF bend(std::clamp(std::abs(tip.x() - tail.x()) / 2, 14.0, 120.0), 0);
        QPainterPath curve(tail);
        curve.cubicTo(tail + bend, tip - bend, tip);
        canvas.painter.strokePath(curve, pen);
        QPainterPath head;
        head.addPolygon(QPolygonF({tip, tip + QPointF(-7, -3.5), tip + QPointF(-7, 3.5)}));
        canvas.painter.fillPath(head, pen.brush());
    }
}

void paintEdgeMarker(const TimelineCanvas& canvas, const EdgeMarker& marker)
{
    canvas.painter.fillRect(marker.box, canvas.palette.text());
    const QPointF centre = QRectF(marker.box).center();
    const QPointF ahead
        = QPointF(marker.direction) * marker.box.width() * 0.3 / std::hypot(marker.direction.x(), marker.direction.y());
    const QPointF aside(ahead.y(), -ahead.x());
    QPainterPath head;
    head.addPolygon(QPolygonF({centre + ahead, centre - ahead * 0.7 + aside, centre - ahead * 0.7 - aside}));
    canvas.painter.fillPath(head, canvas.palette.base());
}

void paintFlows(const TimelineCanvas& canvas)
{
    canvas.painter.setRenderHint(QPainter::Antialiasing);
    if (canvas.scene.showsAllFlows()) {
        QColor faint = canvas.palette.color(QPalette::Text);
        faint.setAlphaF(0.4F);
        paintArrows(canvas, arrowsInView(canvas.scene, canvas.frame), QPen(faint, 0));
    }
    paintArrows(canvas, canvas.scene.arrows(), QPen(canvas.palette.text(), 1.3));
    for (const EdgeMarker& marker : edgeMarkers(canvas.scene, canvas.frame)) {
        paintEdgeMarker(canvas, marker);
    }
    canvas.painter.setRenderHint(QPainter::Antialiasing, false);
}

/// Paints a label on the ruler, centred on `x` as far as there is room.
void paintTag(const TimelineCanvas& canvas, int x, const QString& text)
{
    const TimelineFrame& frame = canvas.frame;
    const int width = std::min(
        frame.timeWidth(), canvas.painter.fontMetrics().horizontalAdvance(text) + 3 * TimelineCanvas::textMargin);
    const QRect tag(std::clamp(x - width / 2, frame.labelWidth, frame.labelWidth + frame.timeWidth() - width),
        frame.overviewHeight, width, frame.laneHeight);
    canvas.painter.fillRect(tag, canvas.palette.text());
    canvas.drawText(tag, text, canvas.palette.color(QPalette::Base));
}

void paintMeasured(const TimelineCanvas& canvas, TimeRange time)
{
    const TimelineFrame& frame = canvas.frame;
    const QRect all = frame.band(frame.overviewHeight, frame.size.height());
    const QRect range(QPoint(frame.xOf(time.begin), all.top()), QPoint(frame.xOf(time.end), all.bottom()));
    if (!range.intersects(all)) {
        return;
    }
    QColor veil = betterColour(canvas.palette);
    veil.setAlphaF(0.14F);
    canvas.painter.fillRect(range & all, veil);
    for (const int edge : {range.left(), range.right()}) {
        canvas.painter.fillRect(QRect(edge, all.top(), 1, all.height()) & all, canvas.palette.text());
    }
    paintTag(canvas, (range & all).center().x(), toQString(canvas.scene.lengthText(time)));
}

} // namespace

void paintOverlay(const TimelineCanvas& canvas, const TimelinePointer& pointer)
{
    const TimelineFrame& frame = canvas.frame;
    outline(canvas, pointer.hovered, 1);
    outline(canvas, canvas.scene.selected(), 2);
    canvas.painter.setClipRect(frame.band(frame.tracksTop(), frame.size.height()));
    paintFlows(canvas);
    canvas.painter.setClipping(false);
    if (const std::optional<TimeRange> measured = canvas.scene.measured()) {
        paintMeasured(canvas, *measured);
    }
    if (const std::optional<Picoseconds> edge = pointer.edge) {
        const QRect all = frame.band(frame.overviewHeight, frame.size.height());
        canvas.painter.fillRect(
            QRect(frame.xOf(*edge), all.top(), 2, all.height()) & all, betterColour(canvas.palette));
        canvas.painter.fillRect(
            frame.ofOverview().xOf(*edge), 0, 2, frame.overviewHeight, betterColour(canvas.palette));
        paintTag(canvas, frame.xOf(*edge), pointer.edgeName);
    }
}

} // namespace kernlane

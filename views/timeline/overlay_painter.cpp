#include "views/look.h"
#include "views/timeline/canvas.h"

#include <QPainter>
#include <QPainterPath>

namespace kernlane {
namespace {

/// Not valid while it is folded or filtered away.
QRect boxOf(const TimelineCanvas& canvas, SliceRef slice)
{
    const TimelineFrame& frame = canvas.frame;
    const std::optional<int> lane = canvas.scene.laneOf(slice);
    if (!lane) {
        return {};
    }
    const TimeRange time = canvas.scene.timeOf(slice);
    const int left = frame.xOf(time.begin);
    return {left, frame.yOfLane(*lane) + 1, std::max(1, frame.xOf(time.end) - left), frame.laneHeight - 2};
}

void outline(const TimelineCanvas& canvas, std::optional<SliceRef> slice, int thickness)
{
    const TimelineFrame& frame = canvas.frame;
    const QRect box = slice ? boxOf(canvas, *slice) : QRect();
    if (slice && box.isValid()
        && (box.top() >= frame.scrollingTop() || canvas.scene.laneOf(*slice) < frame.pinnedLanes
            || frame.pinnedLanes == 0)) {
        canvas.painter.setPen(QPen(canvas.palette.text(), thickness, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        canvas.painter.setBrush(Qt::NoBrush);
        canvas.painter.drawRect(box.adjusted(0, 0, 0, -1));
    }
}

void paintArrows(const TimelineCanvas& canvas, std::uint32_t source)
{
    canvas.painter.setRenderHint(QPainter::Antialiasing);
    for (const Flow& flow : canvas.scene.arrows()) {
        const QRect from = boxOf(canvas, {source, flow.from});
        const QRect to = boxOf(canvas, {source, flow.to});
        if (!from.isValid() || !to.isValid()) {
            continue;
        }
        const QPointF tail(from.left(), from.center().y());
        const QPointF tip(to.left(), to.center().y());
        const QPointF bend(std::clamp(std::abs(tip.x() - tail.x()) / 2, 14.0, 120.0), 0);
        QPainterPath curve(tail);
        curve.cubicTo(tail + bend, tip - bend, tip);
        canvas.painter.strokePath(curve, QPen(canvas.palette.text(), 1.3));
        QPainterPath head;
        head.addPolygon(QPolygonF({tip, tip + QPointF(-7, -3.5), tip + QPointF(-7, 3.5)}));
        canvas.painter.fillPath(head, canvas.palette.text());
    }
    canvas.painter.setRenderHint(QPainter::Antialiasing, false);
}

/// On the ruler, centred on `x` as far as there is room.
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
    canvas.painter.setClipRect(frame.band(frame.tracksTop(), frame.size.height()));
    outline(canvas, pointer.hovered, 1);
    outline(canvas, canvas.scene.selected(), 2);
    if (const std::optional<SliceRef> selected = canvas.scene.selected()) {
        paintArrows(canvas, selected->source);
    }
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

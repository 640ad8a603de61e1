#include "model/base/text.h"
#include "model/table/display_format.h"
#include "views/common/style.h"
#include "views/timeline/canvas.h"

#include <QObject>
#include <QPainter>

#include <cmath>

namespace kernlane {
namespace {

/// Writes `text` in the label column to the left of `area`.
void paintRowLabel(const TimelineCanvas& canvas, const QRect& area, const QString& text)
{
    canvas.drawText({0, area.top(), canvas.frame.labelWidth, area.height()}, text, mutedColour(canvas.palette));
}

void paintEdgeHandles(const TimelineCanvas& canvas, const QRect& area)
{
    if (canvas.scene.trace().isOrdinal()) {
        return;
    }
    const TimeRange edges = canvas.scene.scopeEdges();
    for (const Picoseconds edge : {edges.begin, edges.end}) {
        canvas.painter.fillRect(
            QRect(canvas.frame.xOf(edge) - 2, area.top() + area.height() / 2, 5, area.height()) & area,
            betterColour(canvas.palette));
    }
}

void paintOverview(const TimelineCanvas& canvas)
{
    const TimelineFrame frame = canvas.frame.ofOverview();
    const TimelineCanvas whole{canvas.painter, canvas.palette, canvas.scene, frame, canvas.cache};
    const QRect area = frame.band(0, frame.overviewHeight - 1);
    const Picoseconds span = canvas.scene.trace().span();
    QPainter& painter = canvas.painter;
    whole.shade(whole.keptColumns(canvas.scene.leadingSource()), area);
    const bool showsDevices = !canvas.scene.index().activity.empty();
    const QColor bars = blended(showsDevices ? betterColour(canvas.palette) : mutedColour(canvas.palette),
        canvas.palette.color(QPalette::Base), 0.55F);
    const std::vector<float>& shares = canvas.cache.overviewOf(canvas.scene, frame.viewport, area.width());
    const auto heightOf = [most = static_cast<float>(area.height() - 3)](
                              float share) { return static_cast<int>(std::ceil(std::min(share, 0.999F) * most)); };
    for (auto from = shares.begin(); from != shares.end();) {
        const int height = heightOf(*from);
        const auto to = std::find_if(from, shares.end(), [&](float share) { return heightOf(share) != height; });
        painter.fillRect(area.left() + static_cast<int>(from - shares.begin()), area.bottom() + 1 - height,
            static_cast<int>(to - from), height, bars);
        from = to;
    }
    paintEdgeHandles(whole, area);

    const int viewLeft = frame.xOf(canvas.frame.viewport.timeAt(0));
    const int viewRight = frame.xOf(canvas.frame.viewport.timeAt(frame.timeWidth()));
    painter.setPen(QPen(canvas.palette.text(), 1));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(
        (QRect(viewLeft, 0, std::max(3, viewRight - viewLeft), area.height()) & area).adjusted(0, 0, -1, -1));
    const QString label = showsDevices ? QObject::tr("Device activity in %1") : QObject::tr("Events in %1");
    paintRowLabel(
        canvas, area, canvas.scene.trace().isOrdinal() ? QObject::tr("Whole log") : label.arg(durationLabel(span)));
}

void paintCuts(const TimelineCanvas& canvas, const QRect& ruler)
{
    const std::vector<bool> collapsed = canvas.collapsedColumns();
    for (auto from = std::ranges::find(collapsed, true); from != collapsed.end();) {
        const auto to = std::find(from, collapsed.end(), false);
        canvas.painter.fillRect(ruler.left() + static_cast<int>(from - collapsed.begin()), ruler.bottom() - 2,
            static_cast<int>(to - from), 3, communicationColour(canvas.palette));
        from = std::find(to, collapsed.end(), true);
    }
}

void paintRuler(const TimelineCanvas& canvas)
{
    const TimelineFrame& frame = canvas.frame;
    const QFontMetrics metrics = canvas.painter.fontMetrics();
    const QRect area = frame.band(frame.overviewHeight, frame.laneHeight);
    const QColor muted = mutedColour(canvas.palette);
    canvas.painter.fillRect(0, area.top(), frame.size.width(), area.height(), canvas.palette.window());
    const Viewport& viewport = frame.viewport;
    const Picoseconds end = viewport.timeAt(area.width());
    const bool isOrdinal = canvas.scene.trace().isOrdinal();
    const Picoseconds step = std::max(isOrdinal ? ordinalStep : Picoseconds(1),
        Picoseconds(std::llround(roundStep(viewport.picosecondsPerPixel * metrics.averageCharWidth() * 14))));
    const Picoseconds first = std::max(Picoseconds::zero(), viewport.timeAt(0) / step * step);

    // When zoomed in, ticks are relative to a round time shown at the left, or all labels would begin alike.
    const Picoseconds coarse(
        std::llround(std::pow(10, std::min(18.0, std::ceil(std::log10(static_cast<double>(step.count()))) + 2))));
    const Picoseconds base
        = !isOrdinal && !viewport.axis && first / 10 >= coarse ? first / coarse * coarse : Picoseconds::zero();
    const TimeUnit unit = fittingUnit(std::max(step, (end - base) / 10));
    const auto textOf = [](Picoseconds time, const TimeUnit& in) {
        return toQString(withThousands(exactText(time, in)) + " " + std::string(in.symbol));
    };
    if (base > Picoseconds::zero()) {
        canvas.drawText({0, area.top(), frame.labelWidth, area.height()}, textOf(base, fittingUnit(base)) + " +",
            canvas.palette.color(QPalette::WindowText));
    } else if (viewport.axis) {
        canvas.drawText({0, area.top(), frame.labelWidth, area.height()}, QObject::tr("Idle time is collapsed"),
            worseColour(canvas.palette));
        paintCuts(canvas, area);
    }
    for (Picoseconds time = first; time <= end; time += step) {
        const int x = frame.xOf(time);
        const QString text = isOrdinal ? QStringLiteral("#%1").arg(time / ordinalStep) : textOf(time - base, unit);
        const int width = metrics.horizontalAdvance(text) + 3 * TimelineCanvas::textMargin;
        if (x >= area.left()) {
            canvas.painter.fillRect(x, area.top() + area.height() / 3, 1, area.height() - area.height() / 3, muted);
        }
        if (x >= area.left() && x + width <= area.right()) {
            canvas.drawText({x, area.top(), width, area.height()}, text, muted);
        }
        // Skip the ticks that this label covers, which a collapsed stretch has in great numbers.
        time = viewport.axis ? std::max(time, frame.timeAt(x + width + space::large) / step * step) : time;
    }
    paintEdgeHandles(canvas, area);
}

void paintRange(
    const TimelineCanvas& canvas, const QRect& area, TimeRange time, const QString& name, const QColor& colour)
{
    const int left = canvas.frame.xOf(time.begin);
    const QRect box
        = QRect(left, area.top() + 1, std::max(1, canvas.frame.xOf(time.end) - left - 1), area.height() - 3) & area;
    canvas.painter.fillRect(box, blended(colour, canvas.palette.color(QPalette::Base), 0.22F));
    canvas.drawText(box, name, canvas.palette.color(QPalette::Text));
}

void paintPoint(const TimelineCanvas& canvas, const QRect& room, const QString& name)
{
    canvas.painter.fillRect(room.left(), room.top() + 1, 2, room.height() - 2, worseColour(canvas.palette));
    canvas.drawText(room.adjusted(1, 0, 0, 0), name, canvas.palette.color(QPalette::Text));
}

void paintStrip(const TimelineCanvas& canvas, const SignpostStrip& strip, const QRect& area)
{
    const TimelineScene& scene = canvas.scene;
    const Trace& trace = scene.trace();
    const bool areSteps = scene.steps().markOf(strip.front()) != nullptr;
    paintRowLabel(canvas, area, areSteps ? QObject::tr("Steps") : QObject::tr("Signposts"));

    const auto leftOf = [&](SignpostRef ref) { return canvas.frame.xOf(scene.timeOf(ref).begin); };
    auto next = std::ranges::lower_bound(strip, area.left(), {}, leftOf);
    next -= areSteps && next != strip.begin() ? 1 : 0;
    while (next != strip.end() && leftOf(*next) <= area.right()) {
        const SignpostRef ref = *next;
        const int left = leftOf(ref);
        next = std::ranges::upper_bound(next, strip.end(), left, {}, leftOf);
        if (areSteps) {
            const StepMark& mark = *scene.steps().markOf(ref);
            const StepTime& step = scene.steps().at(trace.processOf(ref.source), mark.step);
            TimeRange time = mark.time.value_or(TimeRange()) + trace.offset(ref.source);
            // A serving step's mark can end long before its kernels do.
            if (mark.issuesUntil && step.elapsed) {
                time.end
                    = std::max(time.end, std::min(*mark.issuesUntil + trace.offset(ref.source), step.elapsed->end));
            }
            paintRange(canvas, area, time, (QString::number(mark.step) + ' ' + displayText(step.phase())).trimmed(),
                betterColour(canvas.palette));
        } else {
            const int right = next != strip.end() ? std::min(leftOf(*next), area.right()) : area.right();
            paintPoint(canvas, {left, area.top(), right - left, area.height()},
                displayText(trace.source(ref.source).strings[trace.signpost(ref).name]));
        }
    }
}

void paintMarks(const TimelineCanvas& canvas, const QRect& area)
{
    paintRowLabel(canvas, area, QObject::tr("Your signposts"));
    const std::vector<UserMark>& marks = canvas.scene.marks();
    for (std::size_t index = 0; index < marks.size(); ++index) {
        const TimeRange time = marks[index].time;
        paintRange(canvas, area, time, {}, worseColour(canvas.palette));
        const int left = std::max(area.left(), canvas.frame.xOf(time.begin));
        const int right = index + 1 < marks.size()
            ? std::min(area.right(), canvas.frame.xOf(marks[index + 1].time.begin))
            : area.right();
        if (canvas.frame.xOf(time.end) >= area.left()) {
            paintPoint(canvas, {left, area.top(), right - left, area.height()}, displayText(marks[index].name));
        }
    }
}

} // namespace

void paintHeader(const TimelineCanvas& canvas)
{
    const TimelineFrame& frame = canvas.frame;
    if (frame.overviewHeight > 0) {
        paintOverview(canvas);
    }
    paintRuler(canvas);
    canvas.shade(canvas.keptColumns(canvas.scene.leadingSource()),
        frame.band(frame.yOfStrip(0), frame.strips * frame.laneHeight));
    int strip = 0;
    for (const SignpostStrip& signposts : canvas.scene.strips()) {
        paintStrip(canvas, signposts, frame.band(frame.yOfStrip(strip++), frame.laneHeight));
    }
    if (!canvas.scene.marks().empty()) {
        paintMarks(canvas, frame.band(frame.yOfStrip(strip), frame.laneHeight));
    }
    canvas.painter.fillRect(0, frame.tracksTop() - 1, frame.size.width(), 1, controlBorderColour(canvas.palette));
}

} // namespace kernlane

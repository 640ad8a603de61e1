#include "views/timeline/timeline_painter.h"

#include "model/table/kernel_labels.h"
#include "model/text.h"
#include "views/look.h"

#include <QCoreApplication>
#include <QPainter>
#include <QPainterPath>

#include <cmath>
#include <unordered_map>

namespace kernlane {
namespace {

constexpr int textMargin = 4;
constexpr int leftAligned = Qt::AlignLeft | Qt::AlignVCenter | Qt::TextSingleLine;

QString groupTitle(const Trace& trace, const TimelineRow& row)
{
    const Source& source = trace.source(row.source);
    QString name = displayText(source.trackGroups[row.group].name);
    if (trace.sourceCount() == 1) {
        return name;
    }
    return source.rank ? QCoreApplication::translate("Timeline", "Rank %1 · %2").arg(*source.rank).arg(name)
                       : QStringLiteral("%1 · %2").arg(name, displayText(source.name).section('/', -1));
}

class FramePainter {
public:
    FramePainter(QPainter& painter, const QPalette& palette, const TimelineScene& scene, const TimelineFrame& frame)
        : m_painter(painter)
        , m_palette(palette)
        , m_scene(scene)
        , m_frame(frame)
        , m_metrics(painter.fontMetrics())
        , m_base(palette.color(QPalette::Base))
        , m_rule(ruleColour(palette))
        , m_muted(mutedColour(palette))
    {
    }

    void paint(std::optional<SliceRef> hovered)
    {
        m_painter.fillRect(QRect({}, m_frame.size), m_base);
        m_painter.setClipRect(QRect({0, m_frame.tracksTop()}, m_frame.size));
        for (auto row = m_scene.rowFrom(m_frame.laneAt(m_frame.tracksTop()));
            row != m_scene.rows().end() && m_frame.yOfLane(row->top) < m_frame.size.height(); ++row) {
            row->track ? paintTrack(*row) : paintHeading(*row);
        }
        m_painter.setClipRect(QRect({m_frame.labelWidth, m_frame.tracksTop()}, m_frame.size));
        outline(hovered, 1);
        outline(m_scene.selected(), 2);
        paintArrows();

        m_painter.setClipping(false);
        paintRuler();
        for (std::size_t strip = 0; strip < m_scene.strips().size(); ++strip) {
            paintStrip(
                m_scene.strips()[strip], band(static_cast<int>(strip + 1) * m_frame.laneHeight, m_frame.laneHeight));
        }
        m_painter.fillRect(0, m_frame.tracksTop() - 1, m_frame.size.width(), 1, m_muted);
    }

private:
    struct NameLook {
        QColor colour;
        QColor dimmed;
        QString label;
    };

    [[nodiscard]] QRect band(int top, int height) const
    {
        return {m_frame.labelWidth, top, m_frame.timeWidth(), height};
    }

    void drawText(const QRect& room, const QString& text, const QColor& colour)
    {
        const QRect inner = room.adjusted(textMargin, 0, -2, 0);
        if (inner.width() > 3 * m_metrics.averageCharWidth()) {
            m_painter.setPen(colour);
            m_painter.drawText(inner, leftAligned, m_metrics.elidedText(text, Qt::ElideRight, inner.width()));
        }
    }

    NameLook& lookOf(std::string_view name)
    {
        const auto [entry, isNew] = m_looks.try_emplace(name.data());
        if (isNew) {
            const QColor colour = colourOfName(name);
            entry->second = {colour, blended(blended(colour, m_muted, 0.55F), m_base, 0.38F)};
        }
        return entry->second;
    }

    /// Greys the times that the scope leaves out, and draws its edges.
    void shade(std::uint32_t source, const QRect& area)
    {
        const std::vector<TimeRange>* kept = m_scene.keptTimes(source);
        if (kept == nullptr) {
            return;
        }
        m_painter.fillRect(area, blended(m_muted, m_base, 0.13F));
        for (int x = area.left(); x <= area.right();) {
            const auto range
                = std::ranges::lower_bound(*kept, m_frame.viewport.timeAt(x - area.left()), {}, &TimeRange::end);
            if (range == kept->end()) {
                break;
            }
            const int left = m_frame.xOf(range->begin);
            const int right = m_frame.xOf(range->end);
            m_painter.fillRect(QRect(left, area.top(), right - left + 1, area.height()) & area, m_base);
            for (const int edge : {left, right}) {
                m_painter.fillRect(QRect(edge, area.top(), 1, area.height()) & area, betterColour(m_palette));
            }
            x = std::max(x, right) + 1;
        }
    }

    void paintHeading(const TimelineRow& row)
    {
        const QRect area(0, m_frame.yOfLane(row.top), m_frame.size.width(), m_frame.laneHeight);
        m_painter.fillRect(area, m_palette.window());
        const QFont plain = m_painter.font();
        QFont bold = plain;
        bold.setBold(true);
        m_painter.setFont(bold);
        drawText(area, (m_scene.isFolded(row) ? "▸ " : "▾ ") + groupTitle(m_scene.trace(), row),
            m_palette.color(QPalette::WindowText));
        m_painter.setFont(plain);
    }

    void paintTrack(const TimelineRow& row)
    {
        const Track& track = m_scene.trace().source(row.source).tracks[*row.track];
        const QRect area = band(m_frame.yOfLane(row.top), row.height * m_frame.laneHeight);
        shade(row.source, area & band(0, m_frame.size.height()));
        m_painter.fillRect(0, area.bottom(), m_frame.size.width(), 1, m_rule);
        m_painter.fillRect(area.left() - 1, area.top(), 1, area.height(), m_rule);
        // A tall track keeps its name in sight while it scrolls.
        const int nameTop = std::min(std::max(area.top(), m_frame.tracksTop()), area.bottom() + 1 - m_frame.laneHeight);
        drawText({m_metrics.height() * 3 / 4, nameTop, m_frame.labelWidth - m_metrics.height(), m_frame.laneHeight},
            displayText(track.name), m_palette.color(QPalette::Text));

        if (!track.samples.empty()) {
            paintCounter(
                track, m_frame.viewport.shifted(m_scene.trace().offset(row.source)), area.adjusted(0, 2, 0, -1));
        }
        const int first = std::max(0, m_frame.laneAt(m_frame.tracksTop()) - row.top);
        const int end
            = std::min(static_cast<int>(track.lanes.size()), m_frame.laneAt(m_frame.size.height()) - row.top + 1);
        for (int depth = first; depth < end; ++depth) {
            paintLane(row.source, track.lanes[depth], m_frame.yOfLane(row.top + depth));
        }
    }

    void paintLane(std::uint32_t sourceIndex, const Lane& lane, int top)
    {
        const Source& source = m_scene.trace().source(sourceIndex);
        const Viewport viewport = m_frame.viewport.shifted(m_scene.trace().offset(sourceIndex));
        for (const LaneSpan& span : visibleSpans(source, lane, viewport, m_frame.timeWidth())) {
            const std::string_view name = source.strings[source.slices[span.slice].name];
            NameLook& look = lookOf(name);
            const bool isInScope = m_scene.isInScope({sourceIndex, span.slice});
            const int width = span.right - span.left;
            // A wide slice gives up its last pixel, to stand apart from a neighbour of its colour.
            const QRect box(
                m_frame.labelWidth + span.left, top + 1, width > 4 ? width - 1 : width, m_frame.laneHeight - 2);
            m_painter.fillRect(box, isInScope ? look.colour : look.dimmed);
            if (width > 4 * m_metrics.averageCharWidth()) {
                look.label = look.label.isNull() ? displayText(elided(shortKernelName(name), 200)) : look.label;
                drawText(box, look.label, isInScope ? QColor(0x14181FU) : m_muted);
            }
        }
    }

    /// A step plot. Each pixel shows the largest of its samples, so that no peak vanishes.
    void paintCounter(const Track& track, const Viewport& viewport, const QRect& area)
    {
        const auto [lowest, highest] = std::ranges::minmax(track.samples, {}, &CounterSample::value);
        const double floor = std::min(0.0, lowest.value);
        const double scale = highest.value > floor ? area.height() / (highest.value - floor) : 0;
        auto next = std::ranges::upper_bound(track.samples, viewport.start, {}, &CounterSample::time);
        for (int x = 0; x < area.width(); ++x) {
            std::optional<double> peak
                = next != track.samples.begin() ? std::optional(std::prev(next)->value) : std::nullopt;
            for (const Picoseconds end = viewport.timeAt(x + 1); next != track.samples.end() && next->time < end;
                ++next) {
                peak = std::max(peak.value_or(next->value), next->value);
            }
            if (peak) {
                const double height = std::fmin(std::fmax((*peak - floor) * scale, 1), area.height());
                m_painter.fillRect(area.left() + x, area.bottom() + 1 - static_cast<int>(height), 1,
                    static_cast<int>(height), lookOf(track.name).colour);
            }
        }
    }

    [[nodiscard]] QRect boxOf(SliceRef slice) const
    {
        const std::optional<int> lane = m_scene.laneOf(slice);
        if (!lane) {
            return {};
        }
        const TimeRange time = m_scene.timeOf(slice);
        const int left = m_frame.xOf(time.begin);
        return {left, m_frame.yOfLane(*lane) + 1, std::max(1, m_frame.xOf(time.end) - left), m_frame.laneHeight - 2};
    }

    void outline(std::optional<SliceRef> slice, int thickness)
    {
        if (const QRect box = slice ? boxOf(*slice) : QRect(); box.isValid()) {
            m_painter.setPen(QPen(m_palette.text(), thickness, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
            m_painter.setBrush(Qt::NoBrush);
            m_painter.drawRect(box.adjusted(0, 0, 0, -1));
        }
    }

    void paintArrows()
    {
        const std::optional<SliceRef> selected = m_scene.selected();
        if (!selected) {
            return;
        }
        m_painter.setRenderHint(QPainter::Antialiasing);
        for (const Flow& flow : m_scene.arrows()) {
            const QRect from = boxOf({selected->source, flow.from});
            const QRect to = boxOf({selected->source, flow.to});
            if (!from.isValid() || !to.isValid()) {
                continue;
            }
            const QPointF tail(from.left(), from.center().y());
            const QPointF tip(to.left(), to.center().y());
            const QPointF bend(std::clamp(std::abs(tip.x() - tail.x()) / 2, 14.0, 120.0), 0);
            QPainterPath curve(tail);
            curve.cubicTo(tail + bend, tip - bend, tip);
            m_painter.strokePath(curve, QPen(m_palette.text(), 1.3));
            QPainterPath head;
            head.addPolygon(QPolygonF({tip, tip + QPointF(-7, -3.5), tip + QPointF(-7, 3.5)}));
            m_painter.fillPath(head, m_palette.text());
        }
        m_painter.setRenderHint(QPainter::Antialiasing, false);
    }

    void paintRuler()
    {
        const QRect area = band(0, m_frame.laneHeight);
        m_painter.fillRect(0, 0, m_frame.size.width(), area.height(), m_palette.window());
        const Viewport& viewport = m_frame.viewport;
        const Picoseconds end = viewport.timeAt(area.width());
        const bool isOrdinal = m_scene.trace().isOrdinal();
        const Picoseconds step = std::max(isOrdinal ? ordinalStep : Picoseconds(1),
            Picoseconds(std::llround(roundStep(viewport.picosecondsPerPixel * m_metrics.averageCharWidth() * 14))));
        const Picoseconds first = std::max(Picoseconds::zero(), viewport.start / step * step);

        // Far into a trace, ticks count from a round time that stands at the left, or they would all begin alike.
        const Picoseconds coarse(
            std::llround(std::pow(10, std::min(18.0, std::ceil(std::log10(static_cast<double>(step.count()))) + 2))));
        const Picoseconds base = !isOrdinal && first / 10 >= coarse ? first / coarse * coarse : Picoseconds::zero();
        const TimeUnit unit = fittingUnit(std::max(step, (end - base) / 10));
        const auto textOf = [](Picoseconds time, const TimeUnit& in) {
            return toQString(withThousands(exactText(time, in)) + " " + std::string(in.symbol));
        };
        if (base > Picoseconds::zero()) {
            drawText({0, 0, m_frame.labelWidth, area.height()}, textOf(base, fittingUnit(base)) + " +",
                m_palette.color(QPalette::WindowText));
        }
        for (Picoseconds time = first; time <= end; time += step) {
            const int x = m_frame.xOf(time);
            const QString text = isOrdinal ? QStringLiteral("#%1").arg(time / ordinalStep) : textOf(time - base, unit);
            const int width = m_metrics.horizontalAdvance(text) + 3 * textMargin;
            if (x >= area.left()) {
                m_painter.fillRect(x, area.height() / 3, 1, area.height() - area.height() / 3, m_muted);
            }
            if (x >= area.left() && x + width <= area.right()) {
                drawText({x, 0, width, area.height()}, text, m_muted);
            }
        }
    }

    void paintStrip(const SignpostStrip& strip, const QRect& area)
    {
        const Trace& trace = m_scene.trace();
        const bool areSteps = trace.signpost(strip.front()).isRange;
        shade(strip.front().source, area);
        drawText({0, area.top(), m_frame.labelWidth, area.height()},
            areSteps ? QCoreApplication::translate("Timeline", "Steps")
                     : QCoreApplication::translate("Timeline", "Signposts"),
            m_muted);

        const auto leftOf = [&](SignpostRef ref) { return m_frame.xOf(m_scene.timeOf(ref).begin); };
        auto next = std::ranges::lower_bound(strip, area.left(), {}, leftOf);
        next -= areSteps && next != strip.begin() ? 1 : 0;
        while (next != strip.end() && leftOf(*next) <= area.right()) {
            const SignpostRef ref = *next;
            const int left = leftOf(ref);
            next = std::ranges::upper_bound(next, strip.end(), left, {}, leftOf);
            if (areSteps) {
                const QRect box = QRect(left, area.top() + 1,
                                      std::max(1, m_frame.xOf(m_scene.timeOf(ref).end) - left - 1), area.height() - 3)
                    & area;
                m_painter.fillRect(box, blended(betterColour(m_palette), m_base, 0.22F));
                drawText(box, QString::number(*trace.signpost(ref).step), m_palette.color(QPalette::Text));
            } else {
                m_painter.fillRect(left, area.top() + 1, 2, area.height() - 2, worseColour(m_palette));
                const int right = next != strip.end() ? std::min(leftOf(*next), area.right()) : area.right();
                drawText({left + 1, area.top(), right - left - 1, area.height()},
                    displayText(trace.source(ref.source).strings[trace.signpost(ref).name]),
                    m_palette.color(QPalette::Text));
            }
        }
    }

    QPainter& m_painter;
    const QPalette& m_palette;
    const TimelineScene& m_scene;
    const TimelineFrame& m_frame;
    QFontMetrics m_metrics;
    QColor m_base;
    QColor m_rule;
    QColor m_muted;
    /// By the address of the interned name.
    std::unordered_map<const char*, NameLook> m_looks;
};

} // namespace

int TimelineFrame::xOf(Picoseconds time) const
{
    constexpr double margin = 4000;
    return labelWidth + static_cast<int>(std::floor(std::clamp(viewport.xOf(time), -margin, timeWidth() + margin)));
}

void paintTimeline(QPainter& painter, const QPalette& palette, const TimelineScene& scene, const TimelineFrame& frame,
    std::optional<SliceRef> hovered)
{
    FramePainter(painter, palette, scene, frame).paint(hovered);
}

} // namespace kernlane

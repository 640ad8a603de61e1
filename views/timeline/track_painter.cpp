#include "views/look.h"
#include "views/timeline/canvas.h"

#include <QCoreApplication>
#include <QPaintEngine>
#include <QPainter>

#include <cmath>

namespace kernlane {
namespace {

constexpr QRgb labelColour = 0xFF14181FU;
constexpr QRgb matchColour = 0xFFFFDD00U;

/// Each channel is the mean of the two.
QRgb halfway(QRgb one, QRgb other) { return (one & other) + (((one ^ other) & 0xFEFEFEFEU) >> 1U); }

class TrackPainter {
public:
    explicit TrackPainter(const TimelineCanvas& canvas)
        : m_canvas(canvas)
        , m_painter(canvas.painter)
        , m_scene(canvas.scene)
        , m_frame(canvas.frame)
        , m_metrics(m_painter.fontMetrics())
        , m_isRaster(m_painter.paintEngine()->type() == QPaintEngine::Raster)
        , m_grey(outOfScopeColour(canvas.palette).rgb())
        , m_muted(mutedColour(canvas.palette).rgb())
    {
    }

    /// The lanes between these heights.
    void paint(int top, int bottom)
    {
        m_clip = QRect(0, top, m_frame.size.width(), bottom - top);
        m_painter.setClipRect(m_clip);
        const int firstLane = m_frame.laneAt(top);
        const int lastLane = m_frame.laneAt(bottom - 1);
        for (auto row = m_scene.rowFrom(firstLane); row != m_scene.rows().end() && row->top <= lastLane; ++row) {
            row->track ? paintTrack(*row, firstLane, lastLane) : paintHeading(*row);
        }
        m_painter.setClipping(false);
    }

private:
    void paintHeading(const TimelineRow& row)
    {
        const QRect area(0, m_frame.yOfLane(row.top), m_frame.size.width(), m_frame.laneHeight);
        m_painter.fillRect(area, m_canvas.palette.window());
        const QFont plain = m_painter.font();
        QFont bold = plain;
        bold.setBold(true);
        m_painter.setFont(bold);
        m_canvas.drawText(area, (m_scene.isFolded(row) ? "▸ " : "▾ ") + displayText(m_scene.groupTitle(row)),
            m_canvas.palette.color(QPalette::WindowText));
        m_painter.setFont(plain);
    }

    void prepareBackground(std::uint32_t source)
    {
        if (std::exchange(m_source, source) == source) {
            return;
        }
        m_kept = m_canvas.keptColumns(source);
        m_background.assign(m_frame.timeWidth(), m_canvas.palette.color(QPalette::Base).rgb());
        for (std::size_t x = 0; x < m_kept.size(); ++x) {
            const bool isEdge = m_kept[x] && ((x > 0 && !m_kept[x - 1]) || (x + 1 < m_kept.size() && !m_kept[x + 1]));
            const QRgb inside = isEdge ? betterColour(m_canvas.palette).rgb() : m_background[x];
            m_background[x] = m_kept[x] ? inside : m_grey;
        }
    }

    void paintTrack(const TimelineRow& row, int firstLane, int lastLane)
    {
        const Track& track = m_scene.trace().source(row.source).tracks[*row.track];
        const QRect area = m_frame.band(m_frame.yOfLane(row.top), row.height * m_frame.laneHeight);
        prepareBackground(row.source);
        m_canvas.shade(m_kept, area & m_clip);
        const QColor rule = ruleColour(m_canvas.palette);
        m_painter.fillRect(0, area.bottom(), m_frame.size.width(), 1, rule);
        m_painter.fillRect(QRect(area.left() - 1, area.top(), 1, area.height()) & m_clip, rule);
        // A tall track keeps its name in sight while it scrolls.
        const int nameTop = std::min(std::max(area.top(), m_clip.top()), area.bottom() + 1 - m_frame.laneHeight);
        m_canvas.drawText(
            {m_metrics.height() * 3 / 4, nameTop, m_frame.labelWidth - m_metrics.height(), m_frame.laneHeight},
            displayText(track.name), m_canvas.palette.color(QPalette::Text));
        if (m_scene.isPinned(row)) {
            m_painter.fillRect(QRect(0, area.top(), 4, area.height() - 1) & m_clip, betterColour(m_canvas.palette));
        }

        const Viewport viewport = m_frame.viewport.shifted(m_scene.trace().offset(row.source));
        if (!track.samples.empty()) {
            paintCounter(track, viewport, area.adjusted(0, 2, 0, -1));
        }
        const int end = std::min(static_cast<int>(track.lanes.size()), lastLane - row.top + 1);
        for (int depth = std::max(0, firstLane - row.top); depth < end; ++depth) {
            paintLane(row.source, track.lanes[depth], viewport,
                m_frame.band(m_frame.yOfLane(row.top + depth) + 1, m_frame.laneHeight - 2));
        }
    }

    [[nodiscard]] bool isInScope(std::uint32_t source, const LaneSpan& span) const
    {
        if (const std::optional<bool> counts = m_scene.launchCounts({source, span.slice})) {
            return *counts;
        }
        return m_kept.empty()
            || std::find(m_kept.begin() + span.left, m_kept.begin() + span.right, true) != m_kept.begin() + span.right;
    }

    /// A wide slice gives up its last pixel, to stand apart from a neighbour of its colour.
    static int rightOf(const LaneSpan& span) { return span.right - span.left > 4 ? span.right - 1 : span.right; }

    /// A lane is one row of pixels, stretched: a rectangle for each slice would cost ten times as much.
    void paintLane(std::uint32_t sourceIndex, const Lane& lane, const Viewport& viewport, const QRect& area)
    {
        const Source& source = m_scene.trace().source(sourceIndex);
        const std::vector<LaneSpan> spans
            = visibleSpans(source, lane, m_canvas.cache.summaryOf(source, lane), viewport, area.width());
        if (spans.empty()) {
            return;
        }
        const bool isScoped = m_scene.hasScope();
        const int narrowestLabelled = 4 * m_metrics.averageCharWidth();
        std::vector<std::pair<const LaneSpan*, QRgb>> labelled;
        m_row = m_background;
        for (const LaneSpan& span : spans) {
            const QRgb colour = m_canvas.cache.colourOf(sourceIndex, span.name);
            const bool isBright = !isScoped || isInScope(sourceIndex, span);
            std::fill(m_row.begin() + span.left, m_row.begin() + rightOf(span),
                isBright ? colour : halfway(halfway(halfway(colour, m_muted), m_grey), m_grey));
            if (span.right - span.left > narrowestLabelled) {
                labelled.emplace_back(&span, isBright ? labelColour : m_muted);
            }
        }
        const Lane* matched = m_scene.matchesIn(lane);
        const std::vector<LaneSpan> matches
            = matched != nullptr ? visibleSpans(source, *matched, {}, viewport, area.width()) : std::vector<LaneSpan>();
        for (const LaneSpan& span : matches) {
            std::fill(m_row.begin() + span.left, m_row.begin() + rightOf(span), matchColour);
        }
        drawRow(area);
        // The line says what the colour says, for those who cannot see it.
        const QRgb underline = m_canvas.palette.color(QPalette::Text).rgb();
        for (const LaneSpan& span : matches) {
            std::fill(m_row.begin() + span.left, m_row.begin() + rightOf(span), underline);
        }
        if (!matches.empty()) {
            drawRow(area.adjusted(0, area.height() - 2, 0, 0));
        }
        for (const auto& [span, colour] : labelled) {
            const bool isMatch = m_row[span->left] == underline && !matches.empty();
            drawLabel({area.left() + span->left, area.top(), rightOf(*span) - span->left, area.height()},
                source.strings[span->name], isMatch ? labelColour : colour);
        }
    }

    void drawRow(const QRect& area)
    {
        if (m_isRaster) {
            m_painter.drawImage(
                area, QImage(reinterpret_cast<const uchar*>(m_row.data()), area.width(), 1, QImage::Format_RGB32));
            return;
        }
        for (auto from = m_row.begin(); from != m_row.end();) {
            const auto to = std::find_if(from, m_row.end(), [colour = *from](QRgb each) { return each != colour; });
            m_painter.fillRect(area.left() + static_cast<int>(from - m_row.begin()), area.top(),
                static_cast<int>(to - from), area.height(), QColor(*from));
            from = to;
        }
    }

    void drawLabel(const QRect& box, std::string_view name, QRgb colour)
    {
        if (!m_isRaster) {
            m_canvas.drawText(box, sliceLabel(name), colour);
            return;
        }
        const PaintCache::Label& label = m_canvas.cache.labelOf(name, colour);
        const int room = box.width() - TimelineCanvas::textMargin - 1;
        const QPoint corner(
            box.left() + TimelineCanvas::textMargin, box.top() + (box.height() - m_metrics.height()) / 2);
        if (label.edges.empty() || label.edges.back() <= room) {
            m_painter.drawImage(corner, label.image);
            return;
        }
        static constexpr std::string_view dots = "…";
        const PaintCache::Label& ellipsis = m_canvas.cache.labelOf(dots, colour);
        const auto cut = std::ranges::upper_bound(label.edges, room - ellipsis.edges.back());
        if (cut != label.edges.begin()) {
            const int width = *std::prev(cut);
            m_painter.drawImage(
                corner, label.image, QRect(0, 0, qRound(width * label.image.devicePixelRatio()), label.image.height()));
            m_painter.drawImage(corner + QPoint(width, 0), ellipsis.image);
        }
    }

    /// A step plot. Each pixel shows the largest of its samples, so that no peak vanishes.
    void paintCounter(const Track& track, const Viewport& viewport, const QRect& area)
    {
        constexpr std::size_t block = PaintCache::CounterShape::blockLength;
        const PaintCache::CounterShape& shape = m_canvas.cache.shapeOf(track);
        const std::vector<CounterSample>& samples = track.samples;
        const double scale = shape.highest > shape.lowest ? area.height() / (shape.highest - shape.lowest) : 0;
        const QColor colour = colourOfName(track.name);
        auto next = static_cast<std::size_t>(
            std::ranges::upper_bound(samples, viewport.start, {}, &CounterSample::time) - samples.begin());
        for (int x = 0; x < area.width(); ++x) {
            double peak = next > 0 ? samples[next - 1].value : -std::numeric_limits<double>::infinity();
            for (const Picoseconds end = viewport.timeAt(x + 1); next < samples.size() && samples[next].time < end;) {
                const bool takesBlock
                    = next % block == 0 && next + block <= samples.size() && samples[next + block - 1].time < end;
                peak = std::max(peak, takesBlock ? shape.peaks[next / block] : samples[next].value);
                next += takesBlock ? block : 1;
            }
            if (next > 0) {
                const auto height
                    = static_cast<int>(std::fmin(std::fmax((peak - shape.lowest) * scale, 1), area.height()));
                m_painter.fillRect(area.left() + x, area.bottom() + 1 - height, 1, height, colour);
            }
        }
    }

    const TimelineCanvas& m_canvas;
    QPainter& m_painter;
    const TimelineScene& m_scene;
    const TimelineFrame& m_frame;
    QFontMetrics m_metrics;
    /// Else it draws shapes and text that stay sharp at any size.
    bool m_isRaster;
    QRgb m_grey;
    QRgb m_muted;
    QRect m_clip;

    /// The Source that the next two are of.
    Maybe<std::uint32_t> m_source;
    std::vector<bool> m_kept;
    std::vector<QRgb> m_background;
    std::vector<QRgb> m_row;
};

} // namespace

void paintTracks(const TimelineCanvas& canvas)
{
    const TimelineFrame& frame = canvas.frame;
    TrackPainter painter(canvas);
    painter.paint(frame.scrollingTop(), std::max(frame.scrollingTop() + 1, frame.size.height()));
    if (frame.pinnedLanes > 0) {
        painter.paint(frame.tracksTop(), frame.scrollingTop());
        canvas.painter.fillRect(0, frame.scrollingTop() - 1, frame.size.width(), 1, mutedColour(canvas.palette));
    }
}

} // namespace kernlane

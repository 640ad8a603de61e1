#include "views/common/style.h"
#include "views/timeline/canvas.h"

#include <QPaintEngine>
#include <QPainter>

#include <cmath>

namespace kernlane {
namespace {

constexpr QRgb labelColour = 0xFF14181FU;
constexpr QRgb matchColour = 0xFFFFDD00U;

/// Averages two colours, channel by channel.
QRgb halfway(QRgb one, QRgb other) { return (one & other) + (((one ^ other) & 0xFEFEFEFEU) >> 1U); }

class TrackPainter : private TimelineCanvas {
public:
    explicit TrackPainter(const TimelineCanvas& canvas)
        : TimelineCanvas(canvas)
        , m_metrics(painter.fontMetrics())
        , m_isRaster(painter.paintEngine()->type() == QPaintEngine::Raster)
        , m_grey(outOfScopeColour(canvas.palette).rgb())
        , m_muted(mutedColour(canvas.palette).rgb())
    {
    }

    /// Paints the lanes between these y coordinates.
    void paint(int top, int bottom)
    {
        m_clip = QRect(0, top, frame.size.width(), bottom - top);
        painter.setClipRect(m_clip);
        const int firstLane = frame.laneAt(top);
        const int lastLane = frame.laneAt(bottom - 1);
        for (auto row = scene.rowFrom(firstLane); row != scene.rows().end() && row->top <= lastLane; ++row) {
            row->track ? paintTrack(*row, firstLane, lastLane) : paintHeading(*row);
        }
        painter.setClipping(false);
    }

private:
    void paintHeading(const TimelineRow& row)
    {
        const QRect area(0, frame.yOfLane(row.top), frame.size.width(), frame.laneHeight);
        painter.fillRect(area, palette.window());
        const QFont plain = painter.font();
        painter.setFont(boldFont(plain));
        drawText(area, (scene.isFolded(row) ? "▸ " : "▾ ") + displayText(scene.groupTitle(row)),
            palette.color(QPalette::WindowText));
        painter.setFont(plain);
    }

    void prepareBackground(std::uint32_t source)
    {
        if (std::exchange(m_source, source) == source) {
            return;
        }
        m_kept = keptColumns(source);
        m_background.assign(frame.timeWidth(), palette.color(QPalette::Base).rgb());
        for (std::size_t x = 0; x < m_kept.size(); ++x) {
            const bool isEdge = m_kept[x] && ((x > 0 && !m_kept[x - 1]) || (x + 1 < m_kept.size() && !m_kept[x + 1]));
            const QRgb inside = isEdge ? betterColour(palette).rgb() : m_background[x];
            m_background[x] = m_kept[x] ? inside : m_grey;
        }
    }

    void paintTrack(const TimelineRow& row, int firstLane, int lastLane)
    {
        const Track& track = scene.trace().source(row.source).tracks[*row.track];
        const QRect area = frame.band(frame.yOfLane(row.top), row.height * frame.laneHeight);
        prepareBackground(row.source);
        shade(m_kept, area & m_clip);
        const QColor rule = gridLineColour(palette);
        painter.fillRect(0, area.bottom(), frame.size.width(), 1, rule);
        painter.fillRect(QRect(area.left() - 1, area.top(), 1, area.height()) & m_clip, rule);
        // A tall track keeps its name in sight while it scrolls.
        const int nameTop = std::min(std::max(area.top(), m_clip.top()), area.bottom() + 1 - frame.laneHeight);
        drawText({m_metrics.height() * 3 / 4, nameTop, frame.labelWidth - m_metrics.height(), frame.laneHeight},
            displayText(track.name), palette.color(QPalette::Text));
        if (scene.isPinned(row)) {
            painter.fillRect(QRect(0, area.top(), 4, area.height() - 1) & m_clip, betterColour(palette));
        }

        const Viewport viewport = frame.viewport.shifted(scene.trace().offset(row.source));
        if (!track.samples.empty()) {
            paintCounter(track, viewport, area.adjusted(0, 2, 0, -1));
        }
        const int end = std::min(static_cast<int>(track.lanes.size()), lastLane - row.top + 1);
        for (int depth = std::max(0, firstLane - row.top); depth < end; ++depth) {
            paintLane(row.source, track.lanes[depth], viewport,
                frame.band(frame.yOfLane(row.top + depth) + 1, frame.laneHeight - 2));
        }
    }

    [[nodiscard]] bool isInScope(std::uint32_t source, const LaneSpan& span) const
    {
        if (const std::optional<bool> counts = scene.launchCounts({source, span.slice})) {
            return *counts;
        }
        return m_kept.empty()
            || std::find(m_kept.begin() + span.left, m_kept.begin() + span.right, true) != m_kept.begin() + span.right;
    }

    /// A wide slice gives up its last pixel, to stand apart from a neighbour of its colour.
    static int rightOf(const LaneSpan& span) { return span.right - span.left > 4 ? span.right - 1 : span.right; }

    /// Paints a lane as one stretched row of pixels. A rectangle for each slice would cost ten times as much.
    void paintLane(std::uint32_t sourceIndex, const Lane& lane, const Viewport& viewport, const QRect& area)
    {
        const Source& source = scene.trace().source(sourceIndex);
        const std::vector<LaneSpan> spans
            = visibleSpans(source, lane, cache.summaryOf(source, lane), viewport, area.width());
        if (spans.empty()) {
            return;
        }
        const bool isScoped = scene.hasScope();
        const int narrowestLabelled = 4 * m_metrics.averageCharWidth();
        std::vector<std::pair<const LaneSpan*, QRgb>> labelled;
        m_row = m_background;
        for (const LaneSpan& span : spans) {
            const QRgb colour = cache.colourOf(sourceIndex, span.name);
            const bool isBright = !isScoped || isInScope(sourceIndex, span);
            std::fill(m_row.begin() + span.left, m_row.begin() + rightOf(span),
                isBright ? colour : halfway(halfway(halfway(colour, m_muted), m_grey), m_grey));
            if (span.right - span.left > narrowestLabelled) {
                labelled.emplace_back(&span, isBright ? labelColour : m_muted);
            }
        }
        const Lane* matched = scene.matchesIn(lane);
        const std::vector<LaneSpan> matches
            = matched != nullptr ? visibleSpans(source, *matched, {}, viewport, area.width()) : std::vector<LaneSpan>();
        for (const LaneSpan& span : matches) {
            std::fill(m_row.begin() + span.left, m_row.begin() + rightOf(span), matchColour);
        }
        drawRow(area);
        // The underline repeats the colour's meaning for colour-blind users.
        const QRgb underline = palette.color(QPalette::Text).rgb();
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
            painter.drawImage(
                area, QImage(reinterpret_cast<const uchar*>(m_row.data()), area.width(), 1, QImage::Format_RGB32));
            return;
        }
        for (auto from = m_row.begin(); from != m_row.end();) {
            const auto to = std::find_if(from, m_row.end(), [colour = *from](QRgb each) { return each != colour; });
            painter.fillRect(area.left() + static_cast<int>(from - m_row.begin()), area.top(),
                static_cast<int>(to - from), area.height(), QColor(*from));
            from = to;
        }
    }

    void drawLabel(const QRect& box, std::string_view name, QRgb colour)
    {
        if (!m_isRaster) {
            drawText(box, sliceLabel(name), colour);
            return;
        }
        const PaintCache::Label& label = cache.labelOf(name, colour);
        const int room = box.width() - textMargin - 1;
        const QPoint corner(box.left() + textMargin, box.top() + (box.height() - m_metrics.height()) / 2);
        if (label.edges.empty() || label.edges.back() <= room) {
            painter.drawImage(corner, label.image);
            return;
        }
        static constexpr std::string_view dots = "…";
        const PaintCache::Label& ellipsis = cache.labelOf(dots, colour);
        const auto cut = std::ranges::upper_bound(label.edges, room - ellipsis.edges.back());
        if (cut != label.edges.begin()) {
            const int width = *std::prev(cut);
            painter.drawImage(
                corner, label.image, QRect(0, 0, qRound(width * label.image.devicePixelRatio()), label.image.height()));
            painter.drawImage(corner + QPoint(width, 0), ellipsis.image);
        }
    }

    /// A step plot. Each pixel shows the largest of its samples, so that no peak vanishes.
    void paintCounter(const Track& track, const Viewport& viewport, const QRect& area)
    {
        constexpr std::size_t block = PaintCache::CounterShape::blockLength;
        const PaintCache::CounterShape& shape = cache.shapeOf(track);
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
                painter.fillRect(area.left() + x, area.bottom() + 1 - height, 1, height, colour);
            }
        }
    }

    QFontMetrics m_metrics;
    /// If false, the painter draws vector shapes and text, which stay sharp at any size.
    bool m_isRaster;
    QRgb m_grey;
    QRgb m_muted;
    QRect m_clip;

    /// The Source that the next two members belong to.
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

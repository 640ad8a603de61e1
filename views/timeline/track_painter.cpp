#include "views/common/icons.h"
#include "views/common/style.h"
#include "views/timeline/canvas.h"

#include <QObject>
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
        , m_collapsed(collapsedColumns())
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
        paintFoldMark(area, scene.isFolded(row));
        const GroupActivity* activity = scene.trace().isOrdinal() ? nullptr : scene.activityOf(row);
        const QFont plain = painter.font();
        painter.setFont(fontOf(TypeRole::Strong));
        drawText({space::large + 2, area.top(),
                     (activity != nullptr ? frame.labelWidth : area.width()) - space::large - 2, area.height()},
            displayText(scene.groupTitle(row)), palette.color(QPalette::WindowText));
        painter.setFont(plain);
        if (activity != nullptr) {
            paintBusyStrip(*activity, frame.band(area.top() + area.height() / 4, area.height() / 2));
        }
    }

    void paintFoldMark(const QRect& line, bool isFolded)
    {
        paintIcon(painter, isFolded ? Icon::ChevronRight : Icon::ChevronDown,
            QRect(space::small, line.top(), space::large + 2, line.height()), m_muted);
    }

    /// The busier the device is within a pixel, the stronger its colour. Any work at all can be seen.
    void paintBusyStrip(const GroupActivity& activity, const QRect& area)
    {
        constexpr int shades = 16;
        if (m_pixelEdges.empty()) {
            m_pixelEdges = frame.viewport.pixelEdges(area.width());
            m_shades.push_back(gridLineColour(palette).rgb());
            for (int shade = 1; shade <= shades; ++shade) {
                m_shades.push_back(
                    blended(betterColour(palette), m_shades.front(), 0.25F + 0.75F * static_cast<float>(shade) / shades)
                        .rgb());
            }
        }
        m_row.clear();
        for (const Picoseconds busy : activity.busyBetween(m_pixelEdges)) {
            const double share = std::min(1.0, static_cast<double>(busy.count()) / frame.viewport.picosecondsPerPixel);
            m_row.push_back(m_shades[static_cast<std::size_t>(std::ceil(share * shades))]);
        }
        drawRow(area);
    }

    void prepareBackground(std::uint32_t source)
    {
        if (std::exchange(m_source, source) == source) {
            return;
        }
        m_kept = keptColumns(source);
        m_background.assign(frame.timeWidth(), palette.color(QPalette::Base).rgb());
        const QRgb collapsed = tintOf(communicationColour(palette), palette).rgb();
        for (std::size_t x = 0; x < m_collapsed.size(); ++x) {
            m_background[x] = m_collapsed[x] ? collapsed : m_background[x];
        }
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
        if (!m_kept.empty() || !m_collapsed.empty()) {
            m_row = m_background;
            drawRow(area & m_clip);
        }
        const QColor rule = gridLineColour(palette);
        painter.fillRect(0, area.bottom(), frame.size.width(), 1, rule);
        painter.fillRect(QRect(area.left() - 1, area.top(), 1, area.height()) & m_clip, rule);
        paintTrackName(row, area);
        if (scene.isPinned(row)) {
            painter.fillRect(QRect(0, area.top(), 4, area.height() - 1) & m_clip, betterColour(palette));
        }

        const Viewport viewport = frame.viewport.shifted(scene.trace().offset(row.source));
        if (!track.samples.empty()) {
            paintCounter(track, viewport, area.adjusted(0, 2, 0, -1));
        }
        const std::vector<Lane>& lanes = scene.lanesOf({row.source, *row.track});
        const int end = std::min(static_cast<int>(lanes.size()), lastLane - row.top + 1);
        for (int depth = std::max(0, firstLane - row.top); depth < end; ++depth) {
            paintLane(row.source, lanes[depth], viewport,
                frame.band(frame.yOfLane(row.top + depth) + 1, frame.laneHeight - 2));
        }
        const auto& chips = scene.index().chipActivity;
        if (const auto chip = chips.find({row.source, *row.track}); chip != chips.end()) {
            paintBusyStrip(chip->second, frame.band(area.bottom() - 2, 3));
        }
    }

    void paintTrackName(const TimelineRow& row, const QRect& area)
    {
        // A tall track keeps its name in sight while it scrolls.
        const int top = std::min(std::max(area.top(), m_clip.top()), area.bottom() + 1 - frame.laneHeight);
        const QRect line(space::large + 2, top, frame.labelWidth - space::large - space::small, frame.laneHeight);
        drawText(line, displayText(scene.trackTitle(row)), palette.color(QPalette::Text));
        if (scene.hasFrames(row)) {
            paintFoldMark(line, !scene.showsAllFrames(row));
            if (line.bottom() + frame.laneHeight <= area.bottom()) {
                drawText(line.translated(0, frame.laneHeight),
                    scene.showsAllFrames(row) ? QObject::tr("Fold the Python frames")
                                              : QObject::tr("Show all Python frames"),
                    betterColour(palette));
            }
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
        const int narrowestLabelled = 2 * m_metrics.height();
        std::vector<std::pair<const LaneSpan*, QRgb>> labelled;
        m_row = m_background;
        for (const LaneSpan& span : spans) {
            const QRgb colour = cache.colourOf(sourceIndex, span, scene.colouring());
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
            std::ranges::upper_bound(samples, viewport.timeAt(0), {}, &CounterSample::time) - samples.begin());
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
    std::vector<bool> m_collapsed;
    /// For the busy strips. Both are empty until the first is painted.
    std::vector<Picoseconds> m_pixelEdges;
    std::vector<QRgb> m_shades;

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
    for (const LanePane& pane : frame.panes) {
        if (pane.height > 0) {
            painter.paint(pane.top, pane.end());
        }
        if (pane.height > 0 && &pane != &frame.panes.back()) {
            canvas.painter.fillRect(0, pane.end() - 1, frame.size.width(), 1, mutedColour(canvas.palette));
        }
    }
}

} // namespace kernlane

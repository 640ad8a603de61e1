#pragma once

#include "views/timeline/geometry.h"
#include "views/timeline/scene.h"

#include <QFont>
#include <QImage>

#include <unordered_map>

namespace kernlane {

/// Data that all frames of one trace share, so that a frame's cost depends only on its size. Computed on first use.
class PaintCache {
public:
    /// Text that was drawn once and is then only copied.
    struct Label {
        QImage image;
        /// The right edge of each character, where the label may be truncated.
        std::vector<int> edges;
    };
    struct CounterShape {
        static constexpr std::size_t blockLength = 64;
        double lowest = 0;
        double highest = 0;
        /// The largest value in each block of samples.
        std::vector<double> peaks;
    };

    explicit PaintCache(const Trace& trace);

    [[nodiscard]] QRgb colourOf(std::uint32_t source, const LaneSpan& span, ColourBy colouring)
    {
        const QRgb known = colouring == ColourBy::Name ? m_colours[source][span.name] : 0;
        return known != 0 ? known : findColour({source, span.slice}, colouring);
    }
    const LaneSummary& summaryOf(const Source& source, const Lane& lane);
    const CounterShape& shapeOf(const Track& counter);
    /// For each pixel of the overview, from 0 to 1: the share of the time in which the devices are busy or, in a trace
    /// without launches, the relative number of events.
    const std::vector<float>& overviewOf(const TimelineScene& scene, const Viewport& whole, int width);

    /// Clears the cached labels if the font or the pixel ratio changed, or if there are too many.
    void startFrame(const QFont& font, qreal pixelRatio);
    /// `name` must be interned, because its address is the cache key.
    const Label& labelOf(std::string_view name, QRgb colour);

private:
    QRgb findColour(SliceRef slice, ColourBy colouring);
    QRgb colourOfCategory(std::string_view category);
    [[nodiscard]] std::vector<float> densityOfEvents(const Viewport& whole, int width) const;

    const Trace& m_trace;
    std::vector<PerString<QRgb>> m_colours;
    std::map<std::string_view, QRgb> m_categoryColours;
    std::unordered_map<const Lane*, LaneSummary> m_summaries;
    std::unordered_map<const Track*, CounterShape> m_counters;
    std::vector<float> m_overview;
    /// The index, the left edge and the scale for which `m_overview` was made.
    std::tuple<const TimelineIndex*, Picoseconds, double> m_overviewKey;
    std::map<std::pair<const char*, QRgb>, Label> m_labels;
    QFont m_font;
    qreal m_pixelRatio = 0;
};

/// The label that the timeline draws on a slice with this name.
QString sliceLabel(std::string_view name);
/// The Overview's colour for the kind, pale enough for dark text. A slice that is no launch has no kind, and is grey.
QColor colourOfKind(std::optional<LaunchKind> kind);

} // namespace kernlane

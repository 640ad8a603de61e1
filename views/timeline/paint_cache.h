#pragma once

#include "model/trace/trace.h"
#include "views/timeline/geometry.h"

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

    [[nodiscard]] QRgb colourOf(std::uint32_t source, StringId name);
    const LaneSummary& summaryOf(const Source& source, const Lane& lane);
    const CounterShape& shapeOf(const Track& counter);
    /// The relative number of events, from 0 to 1, in each equal part of the trace.
    const std::vector<float>& density();

    /// Clears the cached labels if the font or the pixel ratio changed, or if there are too many.
    void startFrame(const QFont& font, qreal pixelRatio);
    /// `name` must be interned, because its address is the cache key.
    const Label& labelOf(std::string_view name, QRgb colour);

private:
    const Trace& m_trace;
    std::vector<PerString<QRgb>> m_colours;
    std::unordered_map<const Lane*, LaneSummary> m_summaries;
    std::unordered_map<const Track*, CounterShape> m_counters;
    std::vector<float> m_density;
    std::map<std::pair<const char*, QRgb>, Label> m_labels;
    QFont m_font;
    qreal m_pixelRatio = 0;
};

/// The label that the timeline draws on a slice with this name.
QString sliceLabel(std::string_view name);

} // namespace kernlane

#pragma once

#include "model/trace/trace.h"
#include "views/timeline/geometry.h"

#include <QFont>
#include <QImage>

#include <unordered_map>

namespace kernlane {

/// What frames of one trace share, so that the cost of each follows its pixels. All is made when first asked for.
class PaintCache {
public:
    /// Text that was drawn once and is then only copied.
    struct Label {
        QImage image;
        /// Where it may be cut: the right edge of each character.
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
    /// Events in equal parts of the trace, from 0 to 1.
    const std::vector<float>& density();

    /// Forgets the labels if they were drawn otherwise, or are too many.
    void startFrame(const QFont& font, qreal pixelRatio);
    /// `name` is interned, and so known by its address.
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

/// What the timeline calls a slice.
QString sliceLabel(std::string_view name);

} // namespace kernlane

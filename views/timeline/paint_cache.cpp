#include "views/timeline/paint_cache.h"

#include "model/base/text.h"
#include "model/table/kernel_labels.h"
#include "views/common/style.h"

#include <QPainter>
#include <QTextLayout>

#include <cmath>

namespace kernlane {

PaintCache::PaintCache(const Trace& trace)
    : m_trace(trace)
{
    for (const Source& source : trace.sources()) {
        m_colours.emplace_back(source.strings);
    }
}

QRgb PaintCache::colourOf(std::uint32_t source, StringId name)
{
    QRgb& colour = m_colours[source][name];
    if (colour == 0) {
        colour = colourOfName(m_trace.source(source).strings[name]).rgb();
    }
    return colour;
}

const LaneSummary& PaintCache::summaryOf(const Source& source, const Lane& lane)
{
    const auto [entry, isNew] = m_summaries.try_emplace(&lane);
    if (isNew) {
        entry->second = summarise(source, lane);
    }
    return entry->second;
}

const PaintCache::CounterShape& PaintCache::shapeOf(const Track& counter)
{
    const auto [entry, isNew] = m_counters.try_emplace(&counter);
    CounterShape& shape = entry->second;
    for (std::size_t index = 0; isNew && index < counter.samples.size(); ++index) {
        const double value = counter.samples[index].value;
        if (index % CounterShape::blockLength == 0) {
            shape.peaks.push_back(value);
        }
        shape.peaks.back() = std::max(shape.peaks.back(), value);
        shape.lowest = std::min(shape.lowest, value);
        shape.highest = std::max(shape.highest, value);
    }
    return shape;
}

const std::vector<float>& PaintCache::density()
{
    constexpr std::size_t parts = 400;
    constexpr std::size_t mostSamples = 100'000;
    if (!m_density.empty()) {
        return m_density;
    }
    m_density.resize(parts);
    const double span = inUnit(m_trace.span() + Picoseconds(1), unitNs);
    for (std::uint32_t source = 0; source < m_trace.sourceCount(); ++source) {
        const std::size_t count = m_trace.source(source).slices.size();
        const std::size_t stride = count * m_trace.sourceCount() / mostSamples | 1U;
        for (std::size_t id = 0; id < count; id += stride) {
            if (const SliceRef ref{source, static_cast<SliceId>(id)}; m_trace.slice(ref).isPlaced()) {
                const double position
                    = std::clamp(inUnit(m_trace.timeOf(ref).begin, unitNs) / span * parts, 0.0, parts - 1.0);
                m_density[static_cast<std::size_t>(position)] += static_cast<float>(stride);
            }
        }
    }
    // The square root keeps a sparse stretch distinguishable from an empty one.
    const float most = std::max(1.0F, std::ranges::max(m_density));
    std::ranges::transform(m_density, m_density.begin(), [most](float events) { return std::sqrt(events / most); });
    return m_density;
}

void PaintCache::startFrame(const QFont& font, qreal pixelRatio)
{
    constexpr std::size_t mostLabels = 4000;
    if (font != m_font || pixelRatio != m_pixelRatio || m_labels.size() > mostLabels) {
        m_labels.clear();
        m_font = font;
        m_pixelRatio = pixelRatio;
    }
}

const PaintCache::Label& PaintCache::labelOf(std::string_view name, QRgb colour)
{
    const auto [entry, isNew] = m_labels.try_emplace({name.data(), colour});
    Label& label = entry->second;
    if (!isNew) {
        return label;
    }
    QTextLayout layout(sliceLabel(name), m_font);
    layout.setCacheEnabled(true);
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();
    for (int position = 0; position < line.textLength();) {
        position = layout.nextCursorPosition(position);
        label.edges.push_back(qRound(line.cursorToX(position)));
    }
    std::ranges::sort(label.edges);
    label.image = QImage(QSize(qRound(line.naturalTextWidth()) + 1, QFontMetrics(m_font).height()) * m_pixelRatio,
        QImage::Format_ARGB32_Premultiplied);
    label.image.setDevicePixelRatio(m_pixelRatio);
    label.image.fill(Qt::transparent);
    QPainter painter(&label.image);
    painter.setPen(QColor(colour));
    layout.draw(&painter, {});
    return label;
}

QString sliceLabel(std::string_view name) { return displayText(elided(shortKernelName(name), 120)); }

} // namespace kernlane

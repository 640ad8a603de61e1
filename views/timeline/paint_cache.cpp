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

QRgb PaintCache::findColour(SliceRef slice, ColourBy colouring)
{
    const StringPool& strings = m_trace.source(slice.source).strings;
    if (colouring == ColourBy::Name) {
        const StringId name = m_trace.slice(slice).name;
        return m_colours[slice.source][name] = colourOfName(strings[name]).rgb();
    }
    if (colouring == ColourBy::Category) {
        return colourOfCategory(strings[m_trace.slice(slice).category]);
    }
    const std::optional<LaunchRef> launch = m_trace.isLaunch(slice) ? m_trace.launchOf(slice) : std::nullopt;
    return colourOfKind(launch ? std::optional(m_trace.field(*launch, &Launch::kind)) : std::nullopt).rgb();
}

QRgb PaintCache::colourOfCategory(std::string_view category)
{
    const auto [entry, isNew] = m_categoryColours.try_emplace(category, colourOfKind(std::nullopt).rgb());
    // A trace has few categories, so each can have a colour of its own.
    constexpr std::size_t tries = 40;
    for (std::size_t attempt = 0; isNew && !category.empty() && attempt < tries; ++attempt) {
        const QRgb colour = entry->second = colourOfName(std::string(attempt, '+') + std::string(category)).rgb();
        if (std::ranges::count_if(m_categoryColours, [colour](const auto& each) { return each.second == colour; })
            == 1) {
            break;
        }
    }
    return entry->second;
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

const std::vector<float>& PaintCache::overviewOf(const TimelineScene& scene, const Viewport& whole, int width)
{
    if (std::exchange(m_overviewKey, {&scene.index(), whole.start, whole.picosecondsPerPixel}) == m_overviewKey
        && std::ssize(m_overview) == width) {
        return m_overview;
    }
    std::vector<const GroupActivity*> devices;
    const auto add = [&](const auto& all) {
        std::ranges::transform(all, std::back_inserter(devices), [](const auto& each) { return &each.second; });
    };
    scene.index().chipActivity.empty() ? add(scene.index().activity) : add(scene.index().chipActivity);
    m_overview = devices.empty() ? densityOfEvents(whole, width) : std::vector<float>(width);
    const std::vector<Picoseconds> edges = whole.pixelEdges(width);
    const double capacity = whole.picosecondsPerPixel * static_cast<double>(devices.size());
    for (const GroupActivity* activity : devices) {
        std::ranges::transform(
            m_overview, activity->busyBetween(edges), m_overview.begin(), [capacity](float sum, Picoseconds busy) {
                return sum + static_cast<float>(static_cast<double>(busy.count()) / capacity);
            });
    }
    return m_overview;
}

std::vector<float> PaintCache::densityOfEvents(const Viewport& whole, int width) const
{
    constexpr std::size_t mostSamples = 100'000;
    std::vector<float> density(width);
    for (std::uint32_t source = 0; source < m_trace.sourceCount(); ++source) {
        const std::size_t count = m_trace.source(source).slices.size();
        const std::size_t stride = count * m_trace.sourceCount() / mostSamples | 1U;
        for (std::size_t id = 0; id < count; id += stride) {
            if (const SliceRef ref{source, static_cast<SliceId>(id)}; m_trace.slice(ref).isPlaced()) {
                const double x = std::clamp(whole.xOf(m_trace.timeOf(ref).begin), 0.0, width - 1.0);
                density[static_cast<std::size_t>(x)] += static_cast<float>(stride);
            }
        }
    }
    // The square root keeps a sparse stretch distinguishable from an empty one.
    const float most = std::max(1.0F, std::ranges::max(density));
    std::ranges::transform(density, density.begin(), [most](float events) { return std::sqrt(events / most); });
    return density;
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

QColor colourOfKind(std::optional<LaunchKind> kind)
{
    static const std::array<QColor, 4> colours = [] {
        const QPalette light = lightPalette();
        const auto pale = [&](const QColor& colour, float opacity) {
            return blended(colour, light.color(QPalette::Base), opacity);
        };
        return std::array{pale(betterColour(light), 0.5F), pale(communicationColour(light), 0.7F),
            pale(memoryColour(light), 0.55F), pale(mutedColour(light), 0.35F)};
    }();
    return colours.at((kind ? std::ranges::find(launchKinds, *kind) : launchKinds.end()) - launchKinds.begin());
}

} // namespace kernlane

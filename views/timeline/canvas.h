#pragma once

#include "views/timeline/frame.h"
#include "views/timeline/paint_cache.h"
#include "views/timeline/scene.h"

#include <QFontMetrics>
#include <QPalette>

class QPainter;

namespace kernlane {

/// What the painters of one frame share.
struct TimelineCanvas {
    QPainter& painter;
    const QPalette& palette;
    const TimelineScene& scene;
    const TimelineFrame& frame;
    PaintCache& cache;

    static constexpr int textMargin = 4;
    /// Cut to fit, or left out if there is no room.
    void drawText(const QRect& room, const QString& text, const QColor& colour) const;
    /// For each pixel of the time axis, whether the scope keeps a moment of it. Empty if it keeps all.
    [[nodiscard]] std::vector<bool> keptColumns(std::uint32_t source) const;
    /// Greys the times that the scope leaves out, and draws its edges.
    void shade(const std::vector<bool>& kept, const QRect& area) const;
};

/// The tracks below the strips.
void paintTracks(const TimelineCanvas& canvas);
/// The overview, the ruler and the strips.
void paintHeader(const TimelineCanvas& canvas);

/// What the pointer adds to a frame.
struct TimelinePointer {
    std::optional<SliceRef> hovered;
    /// Where a dragged end of the scope would land, and the signpost that it has snapped to.
    std::optional<Picoseconds> edge;
    QString edgeName;
};

/// The selection with its arrows, the measured range, and the pointer's part.
void paintOverlay(const TimelineCanvas& canvas, const TimelinePointer& pointer);

} // namespace kernlane

#pragma once

#include "views/timeline/geometry.h"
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
    /// Elides the text to fit, and draws nothing if there is no room.
    void drawText(const QRect& room, const QString& text, const QColor& colour) const;
    /// For each pixel of the time axis, whether any of its time is in scope. Empty if all times are in scope.
    [[nodiscard]] std::vector<bool> keptColumns(std::uint32_t source) const;
    /// For each pixel of the time axis, whether its middle lies in a collapsed stretch. Empty on a linear axis.
    [[nodiscard]] std::vector<bool> collapsedColumns() const;
    /// Greys the times that are out of scope, and draws the scope's edges.
    void shade(const std::vector<bool>& kept, const QRect& area) const;
};

/// Paints the tracks below the signpost strips.
void paintTracks(const TimelineCanvas& canvas);
/// Paints the overview, the ruler and the signpost strips.
void paintHeader(const TimelineCanvas& canvas);

/// The mouse state that the overlay shows.
struct TimelinePointer {
    std::optional<SliceRef> hovered;
    /// Where a dragged end of the scope would land, and the signpost that it has snapped to.
    std::optional<Picoseconds> edge;
    QString edgeName;
};

/// Paints the selection with its arrows, the measured range, and the mouse feedback.
void paintOverlay(const TimelineCanvas& canvas, const TimelinePointer& pointer);

} // namespace kernlane

#pragma once

#include "views/common/background_job.h"
#include "views/common/history.h"
#include "views/timeline/canvas.h"

#include <QAbstractScrollArea>
#include <QElapsedTimer>

class QMenu;

namespace kernlane {

enum class ScopeEdge : std::uint8_t { Start, Stop };
enum class ViewMove : std::uint8_t { Jump, Zoom, Pan };

/// Shows the tracks of a trace, with zoom, pan and selection. TimelineInput handles the mouse and the keyboard.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr, TrackChoice tracks = nullptr);

    /// Either pointer may be null. The view keeps its position while the trace stays the same.
    void setContent(const TracePtr& trace, const SelectionPtr& selection);
    /// Null if there is no trace.
    [[nodiscard]] const TimelineScene* scene() const { return m_scene.get(); }
    /// Does nothing if there is no trace.
    void changeScene(const std::function<void(TimelineScene&)>& change);
    [[nodiscard]] TimelineFrame frame() const;
    /// The devices' own scroll bar if `y` lies in their pane and they do not all fit, or else the main one.
    [[nodiscard]] QScrollBar* scrollBarAt(int y) const;
    /// Paints on any paint device, such as an image or an SVG file.
    void paintOn(QPainter& painter);

    [[nodiscard]] TimeRange timeOnShow() const { return {m_viewport.timeAt(0), m_viewport.timeAt(m_timeWidth)}; }
    /// Sets the viewport without adding to the history or emitting a signal, for example to mirror another view.
    void follow(const Viewport& viewport);
    /// Extends the scrollable range to cover the view that this view mirrors.
    void setExtraBounds(std::optional<TimeRange> bounds);

    void moveTo(const Viewport& viewport, ViewMove kind);
    /// Zooms around the pointer if it is over the tracks, or else around the middle.
    void zoomBy(double factor);
    void panBy(double pixels) { moveTo(m_viewport.panned(pixels), ViewMove::Pan); }
    void goBack() { travelTo(m_history.back(timeOnShow())); }
    void goForward() { travelTo(m_history.forward(timeOnShow())); }
    /// Selects the slice, and scrolls and zooms so that it can be seen.
    void reveal(SliceRef slice);
    void reveal(SignpostRef signpost) { reveal(m_scene->timeOf(signpost)); }
    void reveal(TimeRange time);
    void fitTrace() { fit(bounds(), 1); }
    void fitScope();
    /// Fits the measured range, or else the selected slice.
    void fitSelection();

    /// Selects the slice as a user action, and scrolls only if it is out of view. Does nothing if `slice` is empty.
    void choose(std::optional<SliceRef> slice);
    /// Measures `time` on `tracks`, or on all tracks if `tracks` is empty.
    void measure(std::optional<TimeRange> time, std::vector<TrackRef> tracks = {});
    void clearSelection();
    void setPointer(const TimelinePointer& pointer, std::optional<int> x);

Q_SIGNALS:
    /// Emitted only when the user selects a slice.
    void sliceSelected(kernlane::SliceRef slice);
    void signpostSelected(kernlane::SignpostRef signpost);
    void selectionCleared();
    void measured(std::optional<kernlane::TimeRange> time, const std::vector<kernlane::TrackRef>& tracks);
    void moved(const kernlane::Viewport& viewport);
    /// `signpost` is set if the edge snapped to a signpost.
    void scopeEdgeMoved(
        kernlane::ScopeEdge edge, kernlane::Picoseconds time, std::optional<kernlane::SignpostRef> signpost);
    void scopeRangeChosen(kernlane::TimeRange time);
    void markRequested(kernlane::TimeRange time);
    void markRemovalRequested(std::size_t index);
    /// The receiver may add actions for this signpost.
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);
    void trackMenuOpening(QMenu* menu, std::uint32_t source, std::uint32_t group, kernlane::TrackId track);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] TimeRange bounds() const;
    void setViewport(const Viewport& viewport);
    /// Adapts the scale to the width, which a hidden view may have changed without being told.
    void keepTimeOnShow();
    void makeIndex(const TracePtr& trace);
    void placePanes(TimelineFrame& frame) const;
    [[nodiscard]] Viewport viewportOf(TimeRange time) const;
    void travelTo(std::optional<TimeRange> time);
    void fit(TimeRange range, double share);
    void updateScrollRange();

    TrackChoice m_tracks;
    QScrollBar* m_deviceBar;
    std::unique_ptr<TimelineScene> m_scene;
    std::unique_ptr<PaintCache> m_cache;
    Viewport m_viewport;
    /// The width that `m_viewport` was made for, so that a resize can keep the visible time range.
    int m_timeWidth = 1;
    std::optional<TimeRange> m_extraBounds;
    History<TimeRange> m_history;
    ViewMove m_lastMove = ViewMove::Jump;
    QElapsedTimer m_sinceLastMove;
    TimelinePointer m_pointer;
    std::optional<int> m_pointerX;
    bool m_scrollsToSelection = false;
    BackgroundJob m_indexJob{this, BackgroundJob::Kind::Other};
};

/// Makes the view respond to the mouse and the keyboard.
void installInputHandler(TimelineView& view);

} // namespace kernlane

#pragma once

#include "views/timeline/timeline_painter.h"

#include <QAbstractScrollArea>

class QMenu;

namespace kernlane {

/// The tracks of a trace, to zoom, pan, point at and select from.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr, TrackChoice tracks = TrackChoice::All);

    /// Either may be null. The view keeps its place while the trace stays the same.
    void setContent(const TracePtr& trace, const SelectionPtr& selection);
    /// Selects the slice, and scrolls and zooms so that it can be seen.
    void reveal(SliceRef slice);
    void reveal(SignpostRef signpost);
    void reveal(TimeRange time);
    void fitTrace();
    void fitScope();
    void fitSelection();
    /// Around the pointer if that is over the tracks, else around the middle.
    void zoomBy(double factor);

    /// Null with no trace.
    [[nodiscard]] const TimelineScene* scene() const { return m_scene.get(); }
    [[nodiscard]] TimelineFrame frame() const;

Q_SIGNALS:
    /// By the user.
    void sliceSelected(kernlane::SliceRef slice);
    void signpostSelected(kernlane::SignpostRef signpost);
    /// The receiver may add actions for this signpost.
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Drag {
        QPoint from;
        Viewport viewport;
        int scroll = 0;
        bool hasMoved = false;
    };

    void setViewport(Viewport viewport);
    void fit(TimeRange range, double share);
    void updateScrollRange();
    void click(QPoint point);
    void stepSelection(int direction);
    void setHovered(std::optional<SliceRef> slice);

    TrackChoice m_tracks;
    std::unique_ptr<TimelineScene> m_scene;
    Viewport m_viewport;
    /// The width that `m_viewport` was made for: a resize keeps the times on show.
    int m_timeWidth = 1;
    std::optional<Drag> m_drag;
    std::optional<SliceRef> m_hovered;
    std::optional<int> m_pointerX;
    bool m_scrollsToSelection = false;
};

} // namespace kernlane

#pragma once

#include "views/timeline/timeline_view.h"

#include <QElapsedTimer>
#include <QTimer>

class QContextMenuEvent;
class QKeyEvent;
class QMouseEvent;
class QWheelEvent;

namespace kernlane {

/// Turns the mouse and the keys into calls on a TimelineView, which owns it.
class TimelineInput : public QObject {
    Q_OBJECT

public:
    explicit TimelineInput(TimelineView* view);

    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class DragKind : std::uint8_t { Pan, Measure, Zoom, Overview, Start, Stop };
    struct Drag {
        DragKind kind = DragKind::Pan;
        QPoint from;
        TimelineFrame frame;
        bool hasMoved = false;
    };

    bool onViewportEvent(QEvent* event);
    bool onKeyPress(const QKeyEvent& event);
    void onHeldKeyTick();
    bool onWheel(const QWheelEvent& event);
    [[nodiscard]] DragKind dragKindAt(const QMouseEvent& event) const;
    void onMove(const QMouseEvent& event);
    void continueDrag(const Drag& drag, QPoint point);
    void endDrag(const Drag& drag, QPoint point);
    void click(QPoint point);
    void showMenu(const QContextMenuEvent& event);

    TimelineView& m_view;
    std::optional<Drag> m_drag;
    /// W, A, S or D while it is held, else 0.
    int m_heldKey = 0;
    QTimer m_holdTimer;
    QElapsedTimer m_sinceTick;
};

} // namespace kernlane

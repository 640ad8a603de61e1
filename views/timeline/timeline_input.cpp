#include "model/scope/launch_ranges.h"
#include "views/common/style.h"
#include "views/timeline/flows.h"
#include "views/timeline/picking.h"
#include "views/timeline/timeline_commands.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QScrollBar>
#include <QTimer>
#include <QToolTip>

#include <cmath>

namespace kernlane {
namespace {

constexpr int holdDelayMs = 180;
constexpr int holdTickMs = 16;

/// W, A, S and D go by their position on the keyboard, whatever its layout. These are X11's and Wayland's codes.
int keyByPosition(const QKeyEvent& event)
{
    static const std::map<quint32, int> keysByScanCode{
        {25, Qt::Key_W}, {38, Qt::Key_A}, {39, Qt::Key_S}, {40, Qt::Key_D}};
    static const bool hasTheseCodes
        = QApplication::platformName() == "xcb" || QApplication::platformName().startsWith("wayland");
    const auto found = keysByScanCode.find(event.nativeScanCode());
    return hasTheseCodes && found != keysByScanCode.end() ? found->second : event.key();
}

TimelineFrame frameAt(const TimelineFrame& frame, QPoint point)
{
    return point.y() < frame.overviewHeight ? frame.ofOverview() : frame;
}

TimeRange timeBetween(const TimelineFrame& frame, QPoint from, QPoint to)
{
    const auto [left, right] = std::minmax({std::max(from.x(), frame.labelWidth), std::max(to.x(), frame.labelWidth)});
    return {frame.timeAt(left), frame.timeAt(right)};
}

enum class DragKind : std::uint8_t { Pan, Measure, Zoom, Overview, Start, Stop };

struct Drag {
    DragKind kind = DragKind::Pan;
    QPoint from;
    TimelineFrame frame;
    bool hasMoved = false;
    /// The value of the scroll bar that the drag moves.
    int scroll = 0;
};

/// Turns mouse and key events into calls on the TimelineView that owns this object.
class TimelineInput : public QObject {
public:
    explicit TimelineInput(TimelineView* view)
        : QObject(view)
        , m_view(*view)
    {
        view->installEventFilter(this);
        view->viewport()->installEventFilter(this);
        connect(&m_holdTimer, &QTimer::timeout, this, &TimelineInput::onHeldKeyTick);
    }

    bool eventFilter(QObject* watched, QEvent* event) override
    {
        const QEvent::Type type = event->type();
        if (type == QEvent::FocusOut
            || (type == QEvent::KeyRelease && !static_cast<QKeyEvent*>(event)->isAutoRepeat())) {
            m_holdTimer.stop();
            return false;
        }
        // Events still arrive while the view is being destroyed, and the cast to TimelineView then fails.
        const bool isInput = event->isInputEvent() || type == QEvent::ToolTip || type == QEvent::Leave;
        if (!isInput || qobject_cast<TimelineView*>(parent()) == nullptr || m_view.scene() == nullptr) {
            return false;
        }
        if (type == QEvent::ContextMenu) {
            showMenu(*static_cast<QContextMenuEvent*>(event));
            return true;
        }
        if (watched == &m_view) {
            return type == QEvent::KeyPress && onKeyPress(*static_cast<QKeyEvent*>(event));
        }
        return onViewportEvent(event);
    }

private:
    bool onViewportEvent(QEvent* event)
    {
        const TimelineScene& scene = *m_view.scene();
        const auto* mouse = event->isSinglePointEvent() ? static_cast<QSinglePointEvent*>(event) : nullptr;
        const QPoint point = mouse != nullptr ? mouse->position().toPoint() : QPoint();
        switch (event->type()) {
        case QEvent::ToolTip: {
            const auto* help = static_cast<QHelpEvent*>(event);
            const QString text = describeAt(scene, m_view.frame(), help->pos());
            QToolTip::showText(help->globalPos(), plainToolTip(text), m_view.viewport());
            return true;
        }
        case QEvent::NativeGesture: {
            const auto* gesture = static_cast<QNativeGestureEvent*>(event);
            m_view.setPointer({}, point.x());
            m_view.zoomBy(gesture->gestureType() == Qt::ZoomNativeGesture ? std::max(0.1, 1 + gesture->value()) : 1);
            return true;
        }
        case QEvent::Leave:
            m_view.setPointer({}, std::nullopt);
            return false;
        case QEvent::Wheel:
            return onWheel(*static_cast<QWheelEvent*>(event));
        case QEvent::MouseButtonPress:
            if (const Qt::MouseButton button = mouse->button();
                button == Qt::LeftButton || button == Qt::MiddleButton) {
                m_drag = Drag{dragKindAt(*mouse), point, m_view.frame(), button == Qt::MiddleButton,
                    m_view.scrollBarAt(point.y())->value()};
            } else if (button == Qt::BackButton || button == Qt::ForwardButton) {
                button == Qt::BackButton ? m_view.goBack() : m_view.goForward();
            }
            return true;
        case QEvent::MouseMove:
            onMove(*mouse);
            return true;
        case QEvent::MouseButtonRelease:
            m_view.viewport()->unsetCursor();
            if (const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt)) {
                drag->hasMoved ? endDrag(*drag, point) : click(point);
            }
            return true;
        case QEvent::MouseButtonDblClick:
            if (const std::optional<SignpostRef> signpost = signpostAt(scene, m_view.frame(), point)) {
                m_view.reveal(*signpost);
            } else {
                m_view.fitSelection();
            }
            return true;
        default:
            return false;
        }
    }

    bool onKeyPress(const QKeyEvent& event)
    {
        const int key = keyByPosition(event);
        // On many layouts, digits and brackets take Shift or AltGr.
        const bool isCharacter = !event.text().isEmpty() && event.text().front().isPrint();
        const Qt::KeyboardModifiers modifiers = event.modifiers()
            & (Qt::ControlModifier | Qt::AltModifier | (isCharacter ? Qt::NoModifier : Qt::ShiftModifier));
        const QKeySequence pressed(QKeyCombination(modifiers, static_cast<Qt::Key>(key)));
        const auto command = std::ranges::find_if(
            timelineCommands(), [&](const TimelineCommand& each) { return each.keys.contains(pressed); });
        if (command == timelineCommands().end()) {
            return false;
        }
        const bool glides = key == Qt::Key_W || key == Qt::Key_A || key == Qt::Key_S || key == Qt::Key_D;
        if (glides && event.isAutoRepeat() && m_holdTimer.isActive()) {
            return true;
        }
        if (glides) {
            m_heldKey = key;
            m_holdTimer.start(holdDelayMs);
        }
        command->run(m_view);
        return true;
    }

    void onHeldKeyTick()
    {
        // Move by the elapsed time, so that slow frames do not slow the movement.
        const qint64 elapsedMs = m_holdTimer.interval() == holdTickMs ? m_sinceTick.elapsed() : holdTickMs;
        const double seconds = std::min(static_cast<double>(elapsedMs) / 1000, 0.1);
        m_sinceTick.start();
        m_holdTimer.setInterval(holdTickMs);
        const double direction = m_heldKey == Qt::Key_W || m_heldKey == Qt::Key_D ? 1 : -1;
        if (m_heldKey == Qt::Key_W || m_heldKey == Qt::Key_S) {
            constexpr double zoomPerSecond = 20;
            m_view.zoomBy(std::pow(zoomPerSecond, direction * seconds));
        } else {
            m_view.panBy(direction * seconds * m_view.frame().timeWidth());
        }
    }

    bool onWheel(const QWheelEvent& event)
    {
        constexpr double notch = 120;
        const QPoint turn = event.angleDelta();
        const bool isSideways = std::abs(turn.x()) > std::abs(turn.y());
        m_view.setPointer({}, event.position().toPoint().x());
        if (isSideways || event.modifiers().testFlag(Qt::ShiftModifier)) {
            m_view.panBy(-(isSideways ? turn.x() : turn.y()));
        } else if (event.modifiers().testFlag(Qt::ControlModifier)
            || event.position().y() < m_view.frame().tracksTop()) {
            m_view.zoomBy(std::pow(zoomStep, turn.y() / notch));
        } else {
            QWheelEvent copy(event.position(), event.globalPosition(), event.pixelDelta(), turn, event.buttons(), {},
                event.phase(), event.inverted());
            QApplication::sendEvent(m_view.scrollBarAt(event.position().toPoint().y()), &copy);
        }
        return true;
    }

    [[nodiscard]] DragKind dragKindAt(const QSinglePointEvent& event) const
    {
        const TimelineFrame frame = m_view.frame();
        const QPoint point = event.position().toPoint();
        if (event.button() == Qt::MiddleButton || point.x() < frame.labelWidth) {
            return DragKind::Pan;
        }
        if (event.modifiers().testAnyFlags(Qt::ShiftModifier | Qt::AltModifier)) {
            return event.modifiers().testFlag(Qt::AltModifier) ? DragKind::Zoom : DragKind::Measure;
        }
        if (point.y() >= frame.yOfStrip(0)) {
            return DragKind::Pan;
        }
        constexpr int reach = 5;
        const TimeRange edges = m_view.scene()->scopeEdges();
        const int toStart = std::abs(frameAt(frame, point).xOf(edges.begin) - point.x());
        const int toStop = std::abs(frameAt(frame, point).xOf(edges.end) - point.x());
        if (std::min(toStart, toStop) <= reach && !m_view.scene()->trace().isOrdinal()) {
            return toStart <= toStop ? DragKind::Start : DragKind::Stop;
        }
        return point.y() < frame.overviewHeight ? DragKind::Overview : DragKind::Measure;
    }

    void onMove(const QSinglePointEvent& event)
    {
        const QPoint point = event.position().toPoint();
        if (!m_drag) {
            const DragKind kind = dragKindAt(event);
            m_view.viewport()->setCursor(
                kind == DragKind::Start || kind == DragKind::Stop ? Qt::SplitHCursor : Qt::ArrowCursor);
            m_view.setPointer({sliceAt(*m_view.scene(), m_view.frame(), point)}, point.x());
            return;
        }
        if (m_drag->hasMoved || (point - m_drag->from).manhattanLength() >= QApplication::startDragDistance()) {
            m_drag->hasMoved = true;
            continueDrag(*m_drag, point);
        }
    }

    void continueDrag(const Drag& drag, QPoint point)
    {
        const QPoint moved = point - drag.from;
        const TimelineScene& scene = *m_view.scene();
        const Viewport& viewport = drag.frame.viewport;
        switch (drag.kind) {
        case DragKind::Pan:
            m_view.viewport()->setCursor(Qt::ClosedHandCursor);
            m_view.moveTo(viewport.panned(-moved.x()), ViewMove::Pan);
            m_view.scrollBarAt(drag.from.y())->setValue(drag.scroll - moved.y());
            break;
        case DragKind::Overview: {
            const Viewport centred{drag.frame.whole.positionAt(point.x() - drag.frame.labelWidth),
                viewport.picosecondsPerPixel, viewport.axis};
            m_view.moveTo(centred.panned(-drag.frame.timeWidth() / 2.0), ViewMove::Pan);
            break;
        }
        case DragKind::Measure:
        case DragKind::Zoom:
            m_view.changeScene(
                [&](TimelineScene& changed) { changed.measure(timeBetween(drag.frame, drag.from, point)); });
            break;
        case DragKind::Start:
        case DragKind::Stop: {
            const auto [time, signpost] = snappedEdge(scene, frameAt(drag.frame, drag.from), point.x(),
                drag.kind == DragKind::Start ? &TimeRange::begin : &TimeRange::end);
            m_view.setPointer({.edge = time,
                                  .edgeName = displayText(
                                      signpost ? signpostReference(scene.trace(), *signpost) : durationText(time))},
                point.x());
            break;
        }
        }
    }

    void endDrag(const Drag& drag, QPoint point)
    {
        const TimelineScene& scene = *m_view.scene();
        const TimelineFrame& frame = drag.frame;
        const TimeRange time = timeBetween(frame, drag.from, point);
        if (drag.kind == DragKind::Measure) {
            const auto [top, bottom] = std::minmax({drag.from.y(), std::max(point.y(), frame.tracksTop())});
            m_view.measure(time,
                top < frame.tracksTop() ? std::vector<TrackRef>()
                                        : scene.tracksInLanes(frame.laneAt(top), frame.laneAt(bottom) + 1));
        } else if (drag.kind == DragKind::Zoom) {
            m_view.measure(std::nullopt);
            m_view.moveTo(Viewport::showing(time, frame.timeWidth(), scene.axis()), ViewMove::Jump);
        } else if (drag.kind == DragKind::Start || drag.kind == DragKind::Stop) {
            const bool isStart = drag.kind == DragKind::Start;
            const auto [edge, signpost] = snappedEdge(
                scene, frameAt(frame, drag.from), point.x(), isStart ? &TimeRange::begin : &TimeRange::end);
            m_view.setPointer({}, point.x());
            Q_EMIT m_view.scopeEdgeMoved(isStart ? ScopeEdge::Start : ScopeEdge::Stop, edge, signpost);
        }
    }

    void click(QPoint point)
    {
        const TimelineScene& scene = *m_view.scene();
        const TimelineFrame frame = m_view.frame();
        const TimelineRow* row = rowAt(scene, frame, point);
        if (point.y() < frame.overviewHeight) {
            continueDrag({DragKind::Overview, point, frame}, point);
        } else if (const std::optional<SliceRef> farEnd = markedSliceAt(scene, frame, point)) {
            m_view.choose(farEnd);
        } else if (const std::optional<std::size_t> mark = markAt(scene, frame, point)) {
            m_view.measure(scene.marks()[*mark].time);
        } else if (row != nullptr && !row->track) {
            m_view.changeScene([heading = *row](TimelineScene& changed) { changed.toggleFolded(heading); });
        } else if (row != nullptr && scene.hasFrames(*row) && point.x() < frame.labelWidth) {
            m_view.changeScene([track = *row](TimelineScene& changed) { changed.toggleFrames(track); });
        } else {
            const std::optional<SliceRef> slice = sliceAt(scene, frame, point);
            const std::optional<SignpostRef> signpost = signpostAt(scene, frame, point);
            m_view.changeScene([slice](TimelineScene& changed) { changed.select(slice); });
            m_view.measure(std::nullopt);
            if (signpost) {
                Q_EMIT m_view.signpostSelected(*signpost);
            } else if (slice) {
                Q_EMIT m_view.sliceSelected(*slice);
            }
        }
    }

    void showMenu(const QContextMenuEvent& event)
    {
        const TimelineScene& scene = *m_view.scene();
        const TimelineFrame frame = m_view.frame();
        const bool isByMouse = event.reason() == QContextMenuEvent::Mouse;
        const QPoint point = isByMouse ? event.pos() : QPoint(-1, -1);
        auto* menu = new QMenu(&m_view);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        const std::optional<SliceRef> slice = isByMouse ? sliceAt(scene, frame, point) : scene.selected();
        if (const std::optional<SignpostRef> signpost
            = slice ? scene.signpostOf(*slice) : signpostAt(scene, frame, point)) {
            Q_EMIT m_view.signpostMenuOpening(menu, *signpost);
        }
        if (const std::optional<std::size_t> mark = markAt(scene, frame, point)) {
            const TimeRange time = scene.marks()[*mark].time;
            menu->addAction(tr("Start here"), this,
                [this, time] { Q_EMIT m_view.scopeEdgeMoved(ScopeEdge::Start, time.begin, std::nullopt); });
            menu->addAction(tr("Stop here"), this,
                [this, time] { Q_EMIT m_view.scopeEdgeMoved(ScopeEdge::Stop, time.end, std::nullopt); });
            menu->addAction(
                tr("Remove the signpost"), this, [this, index = *mark] { Q_EMIT m_view.markRemovalRequested(index); });
        } else if (point.x() >= frame.labelWidth) {
            menu->addAction(tr("Add a signpost here…"), this,
                [this, time = frameAt(frame, point).timeAt(point.x())] { Q_EMIT m_view.markRequested({time, time}); });
        }
        if (const TimelineRow* row = rowAt(scene, frame, point); row != nullptr && row->track) {
            menu->addAction(scene.isPinned(*row) ? tr("Unpin the track") : tr("Pin the track to the top"), this,
                [this, track = *row] {
                    m_view.changeScene([&](TimelineScene& changed) { changed.togglePinned(track); });
                });
            Q_EMIT m_view.trackMenuOpening(menu, row->source, row->group, *row->track);
        }
        menu->addSeparator();
        for (const TimelineCommand& command : timelineCommands()) {
            if (QList<QKeySequence>{Qt::Key_F, Qt::Key_0, Qt::Key_Home, Qt::Key_U}.contains(command.keys.front())) {
                menu->addAction(command.menuText(), this, [this, &command] { command.run(m_view); });
            }
        }
        menu->popup(event.globalPos());
    }

    TimelineView& m_view;
    std::optional<Drag> m_drag;
    /// W, A, S or D while it is held, else 0.
    int m_heldKey = 0;
    QTimer m_holdTimer;
    QElapsedTimer m_sinceTick;
};

} // namespace

void installInputHandler(TimelineView& view) { new TimelineInput(&view); }

} // namespace kernlane

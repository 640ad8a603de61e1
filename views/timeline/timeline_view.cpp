#include "views/timeline/timeline_view.h"

#include "views/look.h"
#include "views/timeline/picking.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace kernlane {
namespace {

constexpr double zoomStep = 1.3;

} // namespace

TimelineView::TimelineView(QWidget* parent, TrackChoice tracks)
    : QAbstractScrollArea(parent)
    , m_tracks(tracks)
{
    setAccessibleName(tr("Timeline"));
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
}

void TimelineView::setContent(const TracePtr& trace, const SelectionPtr& selection)
{
    if (!m_scene || &m_scene->trace() != trace.get()) {
        m_scene = trace ? std::make_unique<TimelineScene>(trace, m_tracks) : nullptr;
        m_hovered.reset();
        m_drag.reset();
        verticalScrollBar()->setValue(0);
        fitTrace();
    }
    if (m_scene) {
        m_scene->setScope(selection);
    }
    updateScrollRange();
}

void TimelineView::reveal(SliceRef slice)
{
    m_scene->unfoldAround(slice);
    m_scene->select(slice);
    fit(m_scene->timeOf(slice), 0.12);
    m_scrollsToSelection = true;
    updateScrollRange();
}

void TimelineView::reveal(SignpostRef signpost) { reveal(m_scene->timeOf(signpost)); }

void TimelineView::reveal(TimeRange time)
{
    const Picoseconds margin = time.length().count() > 0 ? Picoseconds::zero() : m_scene->trace().span() / 40;
    fit({time.begin - margin, time.end + margin}, 0.9);
}

void TimelineView::fitTrace()
{
    if (m_scene) {
        setViewport(Viewport::showing(m_scene->bounds(), frame().timeWidth()));
    }
}

void TimelineView::fitScope()
{
    if (m_scene) {
        fit(m_scene->scopeExtent(), 0.94);
    }
}

void TimelineView::fitSelection()
{
    if (const std::optional<SliceRef> selected = m_scene ? m_scene->selected() : std::nullopt) {
        fit(m_scene->timeOf(*selected), 0.8);
    }
}

void TimelineView::zoomBy(double factor)
{
    const TimelineFrame now = frame();
    setViewport(
        m_viewport.zoomed(factor, m_pointerX ? std::max(0, *m_pointerX - now.labelWidth) : now.timeWidth() / 2));
}

TimelineFrame TimelineView::frame() const
{
    return {.viewport = m_viewport,
        .size = viewport()->size(),
        .labelWidth = fontMetrics().averageCharWidth() * 30,
        .laneHeight = fontMetrics().height() + 6,
        .pinnedLanes = 1 + (m_scene ? static_cast<int>(m_scene->strips().size()) : 0),
        .scroll = verticalScrollBar()->value()};
}

bool TimelineView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::ToolTip && m_scene) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = describeAt(*m_scene, frame(), help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainToolTip(text), viewport());
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        zoomBy(gesture->gestureType() == Qt::ZoomNativeGesture ? std::max(0.1, 1 + gesture->value()) : 1);
        return true;
    }
    if (event->type() == QEvent::Leave) {
        m_pointerX.reset();
        setHovered(std::nullopt);
    }
    return QAbstractScrollArea::viewportEvent(event);
}

void TimelineView::paintEvent(QPaintEvent* /*event*/)
{
    m_scrollsToSelection = false;
    QPainter painter(viewport());
    if (m_scene && !m_scene->rows().empty()) {
        paintTimeline(painter, palette(), *m_scene, frame(), m_hovered);
    } else if (m_scene) {
        painter.setPen(mutedColour(palette()));
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
            m_scene->trace().launchCount() > 0 ? tr("This trace has launches but no start times.")
                                               : tr("This trace has no events to draw."));
    }
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/)
{
    setViewport({m_viewport.start, m_viewport.picosecondsPerPixel * m_timeWidth / frame().timeWidth()});
    updateScrollRange();
}

void TimelineView::wheelEvent(QWheelEvent* event)
{
    constexpr double notch = 120;
    const QPoint turn = event->angleDelta();
    const bool isSideways = std::abs(turn.x()) > std::abs(turn.y());
    m_pointerX = event->position().toPoint().x();
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomBy(std::pow(zoomStep, turn.y() / notch));
    } else if (isSideways || event->modifiers().testFlag(Qt::ShiftModifier)) {
        setViewport(m_viewport.panned(-(isSideways ? turn.x() : turn.y())));
    } else {
        QAbstractScrollArea::wheelEvent(event);
    }
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    const double stride = frame().timeWidth() / 10.0;
    switch (m_scene && !event->modifiers().testFlag(Qt::ControlModifier) ? event->key() : 0) {
    case Qt::Key_W:
    case Qt::Key_Plus:
        zoomBy(zoomStep);
        break;
    case Qt::Key_S:
    case Qt::Key_Minus:
        zoomBy(1 / zoomStep);
        break;
    case Qt::Key_A:
        setViewport(m_viewport.panned(-stride));
        break;
    case Qt::Key_D:
        setViewport(m_viewport.panned(stride));
        break;
    case Qt::Key_F:
        fitSelection();
        break;
    case Qt::Key_0:
        fitScope();
        break;
    case Qt::Key_Home:
        fitTrace();
        break;
    case Qt::Key_Comma:
    case Qt::Key_Left:
        stepSelection(-1);
        break;
    case Qt::Key_Period:
    case Qt::Key_Right:
        stepSelection(1);
        break;
    case Qt::Key_Escape:
        m_scene->select(std::nullopt);
        viewport()->update();
        break;
    default:
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    if (m_scene && (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton)) {
        m_drag = Drag{event->pos(), m_viewport, verticalScrollBar()->value()};
    }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event)
{
    m_pointerX = event->pos().x();
    if (!m_drag) {
        setHovered(m_scene ? sliceAt(*m_scene, frame(), event->pos()) : std::nullopt);
        return;
    }
    const QPoint moved = event->pos() - m_drag->from;
    m_drag->hasMoved = m_drag->hasMoved || moved.manhattanLength() >= QApplication::startDragDistance();
    if (const Drag drag = *m_drag; drag.hasMoved) {
        viewport()->setCursor(Qt::ClosedHandCursor);
        setViewport(drag.viewport.panned(-moved.x()));
        verticalScrollBar()->setValue(drag.scroll - moved.y());
    }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event)
{
    viewport()->unsetCursor();
    if (const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
        drag && !drag->hasMoved && event->button() == Qt::LeftButton) {
        click(event->pos());
    }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (!m_scene) {
        return;
    }
    if (const std::optional<SignpostRef> signpost = signpostAt(*m_scene, frame(), event->pos())) {
        reveal(*signpost);
    } else {
        fitSelection();
    }
}

void TimelineView::contextMenuEvent(QContextMenuEvent* event)
{
    if (!m_scene) {
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const std::optional<SliceRef> slice
        = event->reason() == QContextMenuEvent::Mouse ? sliceAt(*m_scene, frame(), event->pos()) : m_scene->selected();
    if (const std::optional<SignpostRef> signpost
        = slice ? m_scene->signpostOf(*slice) : signpostAt(*m_scene, frame(), event->pos())) {
        Q_EMIT signpostMenuOpening(menu, *signpost);
        menu->addSeparator();
    }
    menu->addAction(tr("Fit the selection\tF"), this, &TimelineView::fitSelection)
        ->setEnabled(m_scene->selected().has_value());
    menu->addAction(tr("Fit the scope\t0"), this, &TimelineView::fitScope);
    menu->addAction(tr("Fit the whole trace\tHome"), this, &TimelineView::fitTrace);
    menu->popup(event->globalPos());
}

void TimelineView::setViewport(Viewport viewport)
{
    m_timeWidth = frame().timeWidth();
    m_viewport = m_scene ? viewport.keptWithin(m_scene->bounds(), m_timeWidth) : viewport;
    this->viewport()->update();
}

void TimelineView::fit(TimeRange range, double share)
{
    // What has no length gets a microsecond around it.
    const Picoseconds margin = range.length().count() > 0 ? Picoseconds::zero() : unitUs.length / 2;
    const int width = frame().timeWidth();
    setViewport(Viewport::showing({range.begin - margin, range.end + margin}, width).zoomed(share, width / 2.0));
}

void TimelineView::updateScrollRange()
{
    const TimelineFrame now = frame();
    const int visible = now.size.height() - now.tracksTop();
    QScrollBar* bar = verticalScrollBar();
    bar->setRange(0, m_scene ? std::max(0, m_scene->laneCount() * now.laneHeight - visible) : 0);
    bar->setPageStep(visible);
    bar->setSingleStep(now.laneHeight);

    // A hidden view learns its size only when it is shown, so this holds until the next frame is painted.
    const std::optional<SliceRef> selected = m_scene && m_scrollsToSelection ? m_scene->selected() : std::nullopt;
    if (const std::optional<int> lane = selected ? m_scene->laneOf(*selected) : std::nullopt) {
        const int top = *lane * now.laneHeight;
        bar->setValue(top + 2 * now.laneHeight < visible ? 0 : top - visible / 3);
    }
    viewport()->update();
}

void TimelineView::click(QPoint point)
{
    const TimelineRow* row = rowAt(*m_scene, frame(), point);
    if (const std::optional<SignpostRef> signpost = signpostAt(*m_scene, frame(), point)) {
        m_scene->select(std::nullopt);
        Q_EMIT signpostSelected(*signpost);
    } else if (row != nullptr && !row->track) {
        m_scene->toggleFolded(*row);
    } else {
        const std::optional<SliceRef> slice = sliceAt(*m_scene, frame(), point);
        m_scene->select(slice);
        if (slice) {
            Q_EMIT sliceSelected(*slice);
        }
    }
    updateScrollRange();
}

void TimelineView::stepSelection(int direction)
{
    const std::optional<SliceRef> next = m_scene->neighbour(direction);
    if (!next) {
        return;
    }
    m_scene->select(next);
    const double x = m_viewport.xOf(m_scene->timeOf(*next).begin);
    const int width = frame().timeWidth();
    setViewport(x < 0 || x > width * 0.9 ? m_viewport.panned(x - width / 3.0) : m_viewport);
    Q_EMIT sliceSelected(*next);
}

void TimelineView::setHovered(std::optional<SliceRef> slice)
{
    if (slice != m_hovered) {
        m_hovered = slice;
        viewport()->update();
    }
}

} // namespace kernlane

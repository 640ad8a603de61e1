#include "views/timeline/timeline_view.h"

#include "model/base/intervals.h"
#include "views/common/style.h"

#include <QPainter>
#include <QScrollBar>

namespace kernlane {

TimelineView::TimelineView(QWidget* parent, TrackChoice tracks)
    : QAbstractScrollArea(parent)
    , m_tracks(tracks)
    , m_deviceBar(new QScrollBar(Qt::Vertical))
{
    setFrameShape(NoFrame);
    m_deviceBar->setAccessibleName(tr("Scroll the devices"));
    addScrollBarWidget(m_deviceBar, Qt::AlignTop);
    connect(m_deviceBar, &QScrollBar::valueChanged, viewport(), qOverload<>(&QWidget::update));
    setAccessibleName(tr("Timeline"));
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // Stacked views must be equally wide, so the scroll bar is always shown.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    installInputHandler(*this);
}

void TimelineView::setContent(const TracePtr& trace, const SelectionPtr& selection)
{
    if ((m_scene ? &m_scene->trace() : nullptr) != trace.get()) {
        m_cache = trace ? std::make_unique<PaintCache>(*trace) : nullptr;
        m_scene = trace ? std::make_unique<TimelineScene>(trace, m_tracks) : nullptr;
        m_pointer = {};
        m_history = {};
        m_lastMove = ViewMove::Jump;
        verticalScrollBar()->setValue(0);
        m_deviceBar->setValue(0);
        follow(viewportOf(bounds()));
        makeIndex(trace);
    }
    if (m_scene) {
        m_scene->setScope(selection);
    }
    updateScrollRange();
}

void TimelineView::makeIndex(const TracePtr& trace)
{
    m_indexJob.cancel();
    if (!trace) {
        return;
    }
    const auto adopt
        = [this](const TimelineIndexPtr& index) { changeScene([&](TimelineScene& scene) { scene.setIndex(index); }); };
    // A small trace is indexed at once, so that its rows do not jump after the first frame.
    constexpr std::int64_t mostSlicesAtOnce = 300'000;
    const std::uint32_t last = trace->sourceCount() - 1;
    if (trace->eventId({last, static_cast<SliceId>(trace->source(last).slices.size())}) <= mostSlicesAtOnce) {
        adopt(indexForTimeline(*trace));
    } else {
        m_indexJob.start([trace](const std::stop_token& stop) { return indexForTimeline(*trace, stop); }, adopt,
            [](const QString&) { /* The scene can do without. */ });
    }
}

void TimelineView::changeScene(const std::function<void(TimelineScene&)>& change)
{
    if (!m_scene) {
        return;
    }
    change(*m_scene);
    if (m_scene->axis() != m_viewport.axis) {
        const TimeRange time = timeOnShow();
        follow(viewportOf(time.begin <= Picoseconds::zero() && time.end >= m_scene->trace().span() ? bounds() : time));
    }
    updateScrollRange();
}

Viewport TimelineView::viewportOf(TimeRange time) const
{
    return Viewport::showing(time, frame().timeWidth(), m_scene ? m_scene->axis() : nullptr);
}

TimelineFrame TimelineView::frame() const
{
    const int laneHeight = fontMetrics().height() + space::small;
    TimelineFrame frame{.viewport = m_viewport,
        .size = viewport()->size(),
        .labelWidth = std::clamp(viewport()->width() * 2 / 9, laneHeight * 10, laneHeight * 15),
        .laneHeight = laneHeight,
        .overviewHeight = m_tracks == nullptr ? laneHeight * 3 / 2 : 0};
    frame.whole = Viewport::showing(bounds(), frame.timeWidth(), m_viewport.axis);
    if (m_scene) {
        frame.strips = static_cast<int>(m_scene->strips().size()) + (m_scene->marks().empty() ? 0 : 1);
        placePanes(frame);
    }
    return frame;
}

void TimelineView::placePanes(TimelineFrame& frame) const
{
    const int lane = frame.laneHeight;
    const int room = std::max(0, frame.size.height() - frame.tracksTop()) / lane;
    // Pinned tracks that would leave too little room scroll with the devices.
    const int pinned = m_scene->pinnedLaneCount() <= room * 2 / 3 ? m_scene->pinnedLaneCount() : 0;
    // The devices get what the other tracks do not need, and at least three fifths if they need it themselves.
    const int others = m_scene->laneCount() - m_scene->endOfDevices();
    const int shown = others == 0
        ? 0
        : std::min(m_scene->endOfDevices() - pinned, std::max((room - pinned) * 3 / 5, room - pinned - others));
    auto& [first, devices, rest] = frame.panes;
    first = {0, frame.tracksTop(), pinned * lane};
    devices = {pinned, first.end(), shown * lane, m_deviceBar->value()};
    rest = {shown > 0 ? m_scene->endOfDevices() : pinned, devices.end(),
        std::max(1, frame.size.height() - devices.end()), verticalScrollBar()->value()};
}

QScrollBar* TimelineView::scrollBarAt(int y) const
{
    const TimelineFrame now = frame();
    return &now.paneAt(y) == &now.devicePane() && m_deviceBar->maximum() > 0 ? m_deviceBar : verticalScrollBar();
}

void TimelineView::paintOn(QPainter& painter)
{
    const TimelineFrame now = frame();
    painter.setFont(font());
    painter.fillRect(viewport()->rect(), palette().base());
    if (!m_scene) {
        return;
    }
    if (m_scene->rows().empty()) {
        const QString whyEmpty = m_scene->trace().launchCount() > 0 ? tr("This trace has launches but no start times.")
                                                                    : tr("This trace has no events to draw.");
        painter.setPen(mutedColour(palette()));
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
            m_scene->trackFilter().empty() ? whyEmpty : tr("No track has that name."));
        return;
    }
    m_cache->startFrame(font(), painter.device()->devicePixelRatio());
    const TimelineCanvas canvas{painter, palette(), *m_scene, now, *m_cache};
    paintTracks(canvas);
    paintHeader(canvas);
    paintOverlay(canvas, m_pointer);
}

void TimelineView::follow(const Viewport& viewport)
{
    m_timeWidth = frame().timeWidth();
    m_viewport = viewport.keptWithin(bounds(), m_timeWidth);
    this->viewport()->update();
}

void TimelineView::setExtraBounds(std::optional<TimeRange> bounds)
{
    m_extraBounds = bounds;
    keepTimeOnShow();
}

void TimelineView::moveTo(const Viewport& viewport, ViewMove kind)
{
    const TimeRange before = timeOnShow();
    setViewport(viewport);
    if (timeOnShow() != before) {
        // The steps of one gesture, such as the notches of a mouse wheel, make a single history entry.
        constexpr int gesturePauseMs = 700;
        if (std::exchange(m_lastMove, kind) != kind || kind == ViewMove::Jump
            || m_sinceLastMove.hasExpired(gesturePauseMs)) {
            m_history.leave(before);
        }
        m_sinceLastMove.start();
    }
}

void TimelineView::zoomBy(double factor)
{
    const TimelineFrame now = frame();
    moveTo(m_viewport.zoomed(factor, m_pointerX ? std::max(0, *m_pointerX - now.labelWidth) : now.timeWidth() / 2),
        ViewMove::Zoom);
}

void TimelineView::travelTo(std::optional<TimeRange> time)
{
    m_lastMove = ViewMove::Jump;
    setViewport(viewportOf(time.value_or(timeOnShow())));
}

void TimelineView::reveal(SliceRef slice)
{
    m_scene->select(slice);
    fit(m_scene->timeOf(slice), 0.12);
    m_scrollsToSelection = true;
    updateScrollRange();
}

void TimelineView::reveal(TimeRange time)
{
    const Picoseconds margin = time.length().count() > 0 ? Picoseconds::zero() : m_scene->trace().span() / 40;
    fit({time.begin - margin, time.end + margin}, 0.9);
}

void TimelineView::fitScope()
{
    if (m_scene) {
        fit(m_scene->scopeExtent(), 0.94);
    }
}

void TimelineView::fitSelection()
{
    if (const std::optional<TimeRange> time = m_scene ? m_scene->selectedTime() : std::nullopt) {
        fit(*time, 0.8);
    }
}

void TimelineView::choose(std::optional<SliceRef> slice)
{
    if (!slice) {
        return;
    }
    m_scene->select(slice);
    const TimeRange time = m_scene->timeOf(*slice);
    if (const TimeRange shown = timeOnShow(); time.end < shown.begin || time.begin > shown.end) {
        moveTo(m_viewport.panned(m_viewport.xOf(time.begin) - m_timeWidth / 3.0), ViewMove::Pan);
    }
    m_scrollsToSelection = true;
    updateScrollRange();
    Q_EMIT sliceSelected(*slice);
}

void TimelineView::measure(std::optional<TimeRange> time, std::vector<TrackRef> tracks)
{
    changeScene([&](TimelineScene& scene) {
        scene.measure(time);
        if (time && tracks.empty()) {
            tracks = scene.tracksInLanes(0, scene.laneCount());
        }
    });
    Q_EMIT measured(time, tracks);
}

void TimelineView::clearSelection()
{
    changeScene([](TimelineScene& scene) { scene.select(std::nullopt); });
    measure(std::nullopt);
    Q_EMIT selectionCleared();
}

void TimelineView::setPointer(const TimelinePointer& pointer, std::optional<int> x)
{
    m_pointerX = x;
    if (pointer.hovered != m_pointer.hovered || pointer.edge != m_pointer.edge) {
        m_pointer = pointer;
        viewport()->update();
    }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/)
{
    m_scrollsToSelection = false;
    QPainter painter(viewport());
    paintOn(painter);
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/)
{
    keepTimeOnShow();
    updateScrollRange();
}

void TimelineView::keepTimeOnShow()
{
    follow({m_viewport.start, m_viewport.picosecondsPerPixel * m_timeWidth / frame().timeWidth(), m_viewport.axis});
}

TimeRange TimelineView::bounds() const { return m_scene ? hull(m_extraBounds, m_scene->bounds()) : TimeRange(); }

void TimelineView::setViewport(const Viewport& viewport)
{
    follow(viewport);
    Q_EMIT moved(m_viewport);
}

void TimelineView::fit(TimeRange range, double share)
{
    // A range of zero length is widened to a microsecond.
    const Picoseconds margin = range.length().count() > 0 ? Picoseconds::zero() : unitUs.length / 2;
    moveTo(viewportOf({range.begin - margin, range.end + margin}).zoomed(share, frame().timeWidth() / 2.0),
        ViewMove::Jump);
}

void TimelineView::updateScrollRange()
{
    const TimelineFrame now = frame();
    const auto setRange = [&](QScrollBar& bar, const LanePane& pane, int endLane) {
        bar.setRange(0, std::max(0, (endLane - pane.firstLane) * now.laneHeight - pane.height));
        bar.setPageStep(pane.height);
        bar.setSingleStep(now.laneHeight);
    };
    setRange(*m_deviceBar, now.devicePane(), now.panes.back().firstLane);
    setRange(*verticalScrollBar(), now.panes.back(), m_scene ? m_scene->laneCount() : 0);
    m_deviceBar->setFixedHeight(now.panes.back().top);

    // A hidden view gets its size only when shown, so keep scrolling to the selection until the next paint.
    const std::optional<SliceRef> selected = m_scene && m_scrollsToSelection ? m_scene->selected() : std::nullopt;
    if (const std::optional<int> lane = selected ? m_scene->laneOf(*selected) : std::nullopt) {
        const LanePane& pane = now.paneOf(*lane);
        if (const int y = frame().yOfLane(*lane); y < pane.top || y + now.laneHeight > pane.end()) {
            QScrollBar* bar = scrollBarAt(pane.top);
            bar->setValue(bar->value() + y - pane.top - pane.height / 3);
        }
    }
    viewport()->update();
}

} // namespace kernlane

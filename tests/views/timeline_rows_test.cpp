#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "views/common/tokens.h"
#include "views/timeline/picking.h"
#include "views/timeline/saved_viewport.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QScrollBar>
#include <QWheelEvent>

#include <random>

namespace kernlane::test {

using namespace std::chrono_literals;

/// How the timeline arranges, names, colours and collapses what a trace holds.
class TimelineRowsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { m_view.reset(); }
    void devicesStayWhileTheHostScrolls();
    void manyDevicesFoldToTheirStrips();
    void aStripShowsWhenTheDeviceIsBusy();
    void busyTimeAgreesWithCountingEachTick();
    void pythonFramesFoldAndKeepTheirFunction();
    void aPythonThreadIsNoDeviceTrack();
    void unnamedTracksGetADevicesName();
    void coloursFollowNameKindOrCategory();
    void longIdleStretchesCollapse();
    void aCollapsedAxisKeepsOrderAndBusyLengths();

private:
    void open(const KinetoTrace& trace);
    [[nodiscard]] const TimelineScene& scene() const { return *m_view->scene(); }
    [[nodiscard]] SliceRef kernel(LaunchIndex index) const { return {0, *scene().trace().launch({0, index}).slice}; }
    [[nodiscard]] QRgb colourAt(Picoseconds time, int lane) const
    {
        const TimelineFrame frame = m_view->frame();
        return m_view->viewport()->grab().toImage().pixel(frame.xOf(time), frame.yOfLane(lane) + frame.laneHeight / 2);
    }
    /// Near the slice's end, where no label is.
    [[nodiscard]] QRgb colourOf(SliceRef slice) const
    {
        const TimeRange time = scene().timeOf(slice);
        return colourAt(time.end - time.length() / 10, scene().laneOf(slice).value_or(0));
    }

    std::unique_ptr<TimelineView> m_view;
};

namespace {

QString hostEvent(const QString& category, const QString& name, int process, int thread, int start, int duration)
{
    return QStringLiteral(R"({"ph": "X", "cat": "%1", "name": "%2", "pid": %3, "tid": %4, "ts": %5, "dur": %6})")
        .arg(category, name)
        .arg(process)
        .arg(thread)
        .arg(start)
        .arg(duration);
}

/// Three calls, each 20 frames deep, on the thread that issues the launches.
KinetoTrace deeplyStackedTrace()
{
    KinetoTrace trace;
    for (const int start : {0, 300, 600}) {
        for (int depth = 0; depth < 20; ++depth) {
            trace.raw(hostEvent("python_function", QStringLiteral("/a/long/way/net.py(%1): level_%1").arg(depth), 50,
                50, start + depth, 200 - 2 * depth));
        }
        trace.launch("gemm", start + 100, 50);
    }
    return trace;
}

} // namespace

void TimelineRowsTest::open(const KinetoTrace& trace)
{
    const TracePtr loaded = loadBytes(trace.json());
    m_view = std::make_unique<TimelineView>();
    m_view->resize(1000, 400);
    m_view->setContent(loaded, select(loaded, {}));
    m_view->show();
    QVERIFY(QTest::qWaitForWindowExposed(m_view.get()));
}

void TimelineRowsTest::devicesStayWhileTheHostScrolls()
{
    KinetoTrace trace;
    for (int thread = 0; thread < 60; ++thread) {
        trace.raw(hostEvent("cpu_op", "work", 50, thread, 0, 10));
    }
    open(trace.launch("gemm", 0, 100, {}, 0).launch("gemm", 10, 100, {}, 1));
    QVERIFY(scene().laneOf(kernel(0)) == 1 && scene().laneOf(kernel(1)) == 3);
    const TimelineFrame before = m_view->frame();
    const QPointF overDevice(500, before.yOfLane(1) + 2);
    QWheelEvent wheel(overDevice, overDevice, {}, {0, -600}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(m_view->viewport(), &wheel);

    QVERIFY(m_view->frame().yOfLane(10) < before.yOfLane(10));
    QCOMPARE(m_view->frame().yOfLane(3), before.yOfLane(3));
    QVERIFY(sliceAt(scene(), m_view->frame(), {before.xOf(1060us), before.yOfLane(3) + 3}) == kernel(1));
}

void TimelineRowsTest::manyDevicesFoldToTheirStrips()
{
    KinetoTrace trace;
    for (int device = 0; device < 40; ++device) {
        trace.launch("gemm", device * 10, 100, {}, device);
    }
    open(trace);
    QCOMPARE(scene().endOfDevices(), 41);
    QVERIFY(m_view->frame().devicePane().end() < m_view->height());
    QVERIFY(!saveViewport(*m_view).foldedGroups);

    m_view->reveal(kernel(39));
    const int y = m_view->frame().yOfLane(scene().laneOf(kernel(39)).value_or(0));
    QVERIFY(y >= m_view->frame().devicePane().top && y < m_view->frame().devicePane().end());
    QCOMPARE(saveViewport(*m_view).foldedGroups.value_or(std::set<std::string>()).size(), 38U);
}

void TimelineRowsTest::aStripShowsWhenTheDeviceIsBusy()
{
    open(KinetoTrace().launch("gemm", 0, 200).launch("gemm", 600, 200));
    const QRgb busy = betterColour(m_view->palette()).rgb();
    QCOMPARE(colourAt(1100us, 0), busy);
    QCOMPARE(colourAt(1400us, 0), gridLineColour(m_view->palette()).rgb());
    QCOMPARE(colourAt(1700us, 0), busy);
    // 400 µs of the 1,800.
    VERIFY_CONTAINS(describeAt(scene(), m_view->frame(), {500, m_view->frame().yOfLane(0) + 3}),
        "Busy for 22% of the time in view");

    // The overview shows the device's work, and not the host's calls at the start.
    const QImage picture = m_view->viewport()->grab().toImage();
    const auto inOverview = [&](Picoseconds time) {
        return picture.pixel(m_view->frame().ofOverview().xOf(time), m_view->frame().overviewHeight / 2);
    };
    QVERIFY(inOverview(1100us) != inOverview(1400us));
    QCOMPARE(inOverview(600us), inOverview(1400us));
}

void TimelineRowsTest::busyTimeAgreesWithCountingEachTick()
{
    std::mt19937 random(18);
    for (int round = 0; round < 50; ++round) {
        std::vector<TimeRange> ranges;
        std::vector<bool> isBusy(300);
        for (int count = round; count > 0; --count) {
            const auto begin = static_cast<int>(random() % 280);
            const auto length = static_cast<int>(random() % 12);
            ranges.push_back({Picoseconds(begin), Picoseconds(begin + length)});
            std::fill_n(isBusy.begin() + begin, length, true);
        }
        std::vector<Picoseconds> edges;
        std::vector<Picoseconds> expected;
        const int stride = 1 + round % 9;
        for (int edge = 0; edge <= 300; edge += stride) {
            edges.emplace_back(edge);
            if (edge > 0) {
                expected.emplace_back(std::count(isBusy.begin() + edge - stride, isBusy.begin() + edge, true));
            }
        }
        QVERIFY(GroupActivity(Intervals(ranges), {}).busyBetween(edges) == expected);
    }
}

void TimelineRowsTest::pythonFramesFoldAndKeepTheirFunction()
{
    open(deeplyStackedTrace());
    const auto thread = [this] { return scene().rows().back(); };
    // Three lanes of frames, the op, and its call.
    QCOMPARE(thread().height, 5);
    const QPoint outermost(m_view->frame().xOf(100us), m_view->frame().yOfLane(thread().top) + 3);
    QCOMPARE(describeAt(scene(), m_view->frame(), outermost), "level_0 · net.py:0\n200 µs");

    QTest::mouseClick(m_view->viewport(), Qt::LeftButton, {}, {20, outermost.y()});
    QCOMPARE(thread().height, 22);
    const SavedViewport saved = saveViewport(*m_view);
    QTest::keyClick(m_view.get(), Qt::Key_E);
    QCOMPARE(thread().height, 5);
    m_view->choose(SliceRef{0, 10});
    QCOMPARE(thread().height, 22);

    open(deeplyStackedTrace());
    restoreViewport(*m_view, saved);
    QCOMPARE(thread().height, 22);
}

void TimelineRowsTest::aPythonThreadIsNoDeviceTrack()
{
    open(KinetoTrace().raw(hostEvent("python_function", "threading.py(9): wait", 0, 0, 0, 900)).launch("gemm", 0, 100));
    QCOMPARE(scene().endOfDevices(), 2);
    QVERIFY(scene().laneOf({0, 0}) > 2);
}

void TimelineRowsTest::unnamedTracksGetADevicesName()
{
    open(KinetoTrace().launch("gemm", 0, 100, {}, 3));
    QStringList names;
    for (const TimelineRow& row : scene().rows()) {
        names << QString::fromStdString(row.track ? scene().trackTitle(row) : scene().groupTitle(row));
    }
    QCOMPARE(names.join(", "), "Device 3, Stream 7, Process 50, Thread 50");
}

void TimelineRowsTest::coloursFollowNameKindOrCategory()
{
    open(KinetoTrace()
            .launch("gemm", 0, 400)
            .launch("relu", 500, 400)
            .launch("ncclKernel_AllReduce", 1000, 400)
            .annotation("forward", 0, 900));
    const SliceRef annotation{0, static_cast<SliceId>(scene().trace().source(0).slices.size() - 1)};
    const auto pattern = [&](ColourBy colouring) {
        m_view->changeScene([&](TimelineScene& changed) { changed.colourBy(colouring); });
        QList<QRgb> colours;
        QString letters;
        for (const SliceRef slice : {kernel(0), kernel(1), kernel(2), annotation}) {
            colours << colourOf(slice);
            letters += QChar('a' + static_cast<int>(colours.indexOf(colours.back())));
        }
        return letters;
    };
    QVERIFY(pattern(ColourBy::Name).startsWith("ab"));
    QCOMPARE(pattern(ColourBy::Kind), "aacd");
    QCOMPARE(pattern(ColourBy::Category), "aaad");
}

void TimelineRowsTest::longIdleStretchesCollapse()
{
    open(KinetoTrace().launch("first", 0, 100).launch("second", 5'000'000, 300));
    const auto widthOf = [this](SliceRef slice) {
        return m_view->frame().xOf(scene().timeOf(slice).end) - m_view->frame().xOf(scene().timeOf(slice).begin);
    };
    QVERIFY(widthOf(kernel(1)) <= 1);
    QTest::keyClick(m_view.get(), Qt::Key_C);
    QVERIFY(widthOf(kernel(1)) > m_view->frame().timeWidth() * 2 / 3);
    QVERIFY(std::abs(widthOf(kernel(1)) - 3 * widthOf(kernel(0))) <= 3);
    const int y = m_view->frame().yOfLane(1) + 3;
    QVERIFY(sliceAt(scene(), m_view->frame(), {m_view->frame().xOf(5'001'200us), y}) == kernel(1));
    QCOMPARE(describeAt(scene(), m_view->frame(), {m_view->frame().xOf(2500ms), m_view->frame().overviewHeight + 3}),
        "Collapsed: 5 s in which no device is busy");

    m_view->zoomBy(4);
    const TimeRange shown = m_view->timeOnShow();
    QTest::keyClick(m_view.get(), Qt::Key_C);
    QVERIFY(!scene().axis() && std::chrono::abs(m_view->timeOnShow().end - shown.end) < 1us);
}

void TimelineRowsTest::aCollapsedAxisKeepsOrderAndBusyLengths()
{
    std::mt19937_64 random(18);
    for (int round = 1; round <= 40; ++round) {
        Intervals busy;
        Picoseconds time{};
        for (int count = 0; count < round * 10; ++count) {
            const Picoseconds begin = time + Picoseconds(1 + random() % (count % 3 == 0 ? 1'000'000'000'000 : 1000));
            time = begin + Picoseconds(1000 + random() % 1'000'000);
            busy.append({begin, time});
        }
        const TimeAxis axis(busy, time);
        QVERIFY(axis.positionOf(time) <= busy.length() * 3 / 2);
        Picoseconds before{};
        for (const TimeRange range : busy.ranges()) {
            QVERIFY(axis.positionOf(range.begin) > before);
            before = axis.positionOf(range.end);
            QCOMPARE(before - axis.positionOf(range.begin), range.length());
            QCOMPARE(axis.timeAt(before - Picoseconds(1)), range.end - Picoseconds(1));
        }
    }
}

const bool hasTimelineRows = registerSuite<TimelineRowsTest>("timeline_rows");

} // namespace kernlane::test

#include "timeline_rows_test.moc"

#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "views/timeline/picking.h"
#include "views/timeline/timeline_view.h"

#include <QSignalSpy>
#include <QWheelEvent>

namespace kernlane::test {

class TimelineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init();
    void cleanup();
    void nothingVanishesAndLongSlicesReachIn();
    void aDenseLaneCostsOneSpanAPixel();
    void aLongLaneCoversThePixelsThatItsSlicesTouch();
    void aNanosecondStaysSharpWeeksIn();
    void zoomingKeepsTheTimeUnderThePointer();
    void draggingPansAndSelectsNothing();
    void clicksAndKeysSelect();
    void hoveringDescribes();
    void aHeadingFoldsAndARevealUnfolds();
    void theScopeShadesTimeButNotTheLaunchesThatItIssued();

private:
    [[nodiscard]] SliceRef kernel(LaunchIndex index) const { return {0, *m_trace->launch({0, index}).slice}; }

    [[nodiscard]] QPoint middleOf(SliceRef slice) const
    {
        const TimeRange time = m_view->scene()->timeOf(slice);
        return {m_view->frame().xOf(time.begin + time.length() / 2),
            m_view->frame().yOfLane(m_view->scene()->laneOf(slice).value_or(-1)) + 5};
    }

    TracePtr m_trace;
    std::unique_ptr<TimelineView> m_view;
};

namespace {

using namespace std::chrono_literals;

/// "left-right" for each span of a lane that holds these slices.
QString spansOf(const std::vector<TimeRange>& slices, const Viewport& viewport, int width)
{
    Source source;
    Lane lane;
    for (const TimeRange& slice : slices) {
        lane.push_back(source.slices.add(Slice{.start = slice.begin, .duration = slice.length()}));
    }
    QStringList texts;
    for (const LaneSpan& span : visibleSpans(source, lane, summarise(source, lane), viewport, width)) {
        texts << QStringLiteral("%1-%2").arg(span.left).arg(span.right);
    }
    return texts.join(' ');
}

} // namespace

void TimelineTest::init()
{
    m_trace = loadBytes(KinetoTrace()
            .launch("first", 0, 100, "[[4, 8]]")
            .instant("start", 200)
            .launch("second", 300, 100)
            .instant("stop", 500)
            .json());
    m_view = std::make_unique<TimelineView>();
    m_view->resize(1000, 400);
    m_view->setContent(m_trace, select(m_trace, {}));
    m_view->show();
    QVERIFY(QTest::qWaitForWindowExposed(m_view.get()));
}

void TimelineTest::cleanup() { m_view.reset(); }

void TimelineTest::nothingVanishesAndLongSlicesReachIn()
{
    const Viewport view{100ns, 1000}; // One pixel is a nanosecond.
    QCOMPARE(spansOf({{0ns, 103ns}, {105ns, 105ns}, {108ns, 500ns}}, view, 10), "0-3 5-6 8-10");
    QCOMPARE(spansOf({{0ns, 99ns}, {110ns, 111ns}}, view, 10), "");
    // A long slice that starts in a pixel already taken is still drawn.
    QCOMPARE(spansOf({{100ns, Picoseconds(100'100)}, {Picoseconds(100'200), Picoseconds(100'300)},
                         {Picoseconds(100'400), 104ns}},
                 view, 10),
        "0-1 1-4");
}

void TimelineTest::aDenseLaneCostsOneSpanAPixel()
{
    std::vector<TimeRange> slices(40'000);
    for (std::int64_t i = 0; i < std::ssize(slices); ++i) {
        slices[i] = {Nanoseconds(i), Nanoseconds(i + 1)};
    }
    QCOMPARE(spansOf(slices, Viewport::showing({0ns, 40us}, 4), 4), "0-1 1-2 2-3 3-4");
}

void TimelineTest::aLongLaneCoversThePixelsThatItsSlicesTouch()
{
    // Bursts of short slices, pauses, and now and then a long slice.
    Source source;
    Lane lane;
    Picoseconds time(1);
    for (int index = 0; index < 60'000; ++index) {
        const Picoseconds length(index % 4999 == 0 ? 900'000 : 2 * (1 + index % 7));
        lane.push_back(source.slices.add(Slice{.start = time, .duration = length}));
        time += length + Picoseconds(index % 1237 == 0 ? 300'000 : 2 * (index % 5));
    }
    const LaneSummary summary = summarise(source, lane);
    QVERIFY(!summary.starts.empty());
    constexpr int width = 500;
    for (const std::int64_t scale : {4, 64, 1024, 65'536}) {
        const Viewport viewport{Picoseconds(1'190'000), static_cast<double>(scale)};
        std::string expected(width, '.');
        for (const SliceId id : lane) {
            const std::int64_t begin = (source.slices[id].start - viewport.start).count();
            const std::int64_t end = begin + source.slices[id].duration.count();
            for (std::int64_t x = std::max<std::int64_t>(begin, 0) / scale; x < width && x * scale < end; ++x) {
                expected[x] = '#';
            }
        }
        std::string covered(width, '.');
        for (const LaneSpan& span : visibleSpans(source, lane, summary, viewport, width)) {
            std::fill(covered.begin() + span.left, covered.begin() + span.right, '#');
        }
        QCOMPARE(covered, expected);
    }
}

void TimelineTest::aNanosecondStaysSharpWeeksIn()
{
    const Picoseconds late = std::chrono::days(20);
    QCOMPARE(spansOf({{late + Picoseconds(3), late + Picoseconds(1003)}}, {late, 1}, 2000), "3-1003");
}

void TimelineTest::zoomingKeepsTheTimeUnderThePointer()
{
    const QPoint point = middleOf(kernel(0));
    const TimelineFrame before = m_view->frame();
    QWheelEvent wheel(point, point, {}, {0, 600}, Qt::NoButton, Qt::ControlModifier, Qt::NoScrollPhase, false);
    QApplication::sendEvent(m_view->viewport(), &wheel);
    QTest::keyClick(m_view.get(), Qt::Key_W);

    QVERIFY(m_view->frame().viewport.picosecondsPerPixel < before.viewport.picosecondsPerPixel / 4);
    QVERIFY(std::abs(m_view->frame().xOf(before.viewport.timeAt(point.x() - before.labelWidth)) - point.x()) <= 1);

    QTest::keyClick(m_view.get(), Qt::Key_Home);
    QCOMPARE(m_view->frame().viewport.start.count(), before.viewport.start.count());
}

void TimelineTest::draggingPansAndSelectsNothing()
{
    m_view->zoomBy(4);
    const int before = m_view->frame().xOf(700us);
    QTest::mousePress(m_view->viewport(), Qt::LeftButton, {}, {600, 300});
    QTest::mouseMove(m_view->viewport(), {500, 300});
    QTest::mouseRelease(m_view->viewport(), Qt::LeftButton, {}, {500, 300});
    QVERIFY(std::abs(m_view->frame().xOf(700us) - (before - 100)) <= 1);
    QVERIFY(!m_view->scene()->selected());
}

void TimelineTest::clicksAndKeysSelect()
{
    const QSignalSpy selections(m_view.get(), &TimelineView::sliceSelected);
    QTest::mouseClick(m_view->viewport(), Qt::LeftButton, {}, middleOf(kernel(0)));
    QVERIFY(m_view->scene()->selected() == kernel(0));
    QCOMPARE(m_view->scene()->arrows().size(), 2U);
    QTest::keyClick(m_view.get(), Qt::Key_Right);
    QVERIFY(m_view->scene()->selected() == kernel(1));
    QCOMPARE(selections.count(), 2);
    QTest::keyClick(m_view.get(), Qt::Key_Escape);
    QVERIFY(!m_view->scene()->selected());
}

void TimelineTest::hoveringDescribes()
{
    QCOMPARE(describeAt(*m_view->scene(), m_view->frame(), middleOf(kernel(0))), "first\n100 µs\n4×8\nop_first");
    const QPoint mark(m_view->frame().xOf(200us), m_view->frame().yOfStrip(0) + 5);
    QCOMPARE(describeAt(*m_view->scene(), m_view->frame(), mark), "start@0\nat 200 µs");
}

void TimelineTest::aHeadingFoldsAndARevealUnfolds()
{
    QTest::mouseClick(m_view->viewport(), Qt::LeftButton, {}, {20, m_view->frame().yOfLane(0) + 3});
    QVERIFY(!m_view->scene()->laneOf(kernel(0)));
    m_view->reveal(kernel(0));
    QVERIFY(m_view->scene()->laneOf(kernel(0)) == 1);
}

void TimelineTest::theScopeShadesTimeButNotTheLaunchesThatItIssued()
{
    const QImage plain = m_view->viewport()->grab().toImage();
    m_view->setContent(m_trace, select(m_trace, {.start = "start", .stop = "stop"}));
    const QImage scoped = m_view->viewport()->grab().toImage();
    const int y = m_view->frame().yOfLane(1) + 2;
    const auto changedAt = [&](Picoseconds time) {
        return plain.pixel(m_view->frame().xOf(time), y) != scoped.pixel(m_view->frame().xOf(time), y);
    };

    QVERIFY(changedAt(100us));
    QVERIFY(!changedAt(400us));
    QVERIFY(changedAt(700us));
    QVERIFY(changedAt(1050us)); // Issued before the start.
    QVERIFY(!changedAt(1350us)); // Issued in the window, though it ran after the stop.
}

const bool hasTimeline = registerSuite<TimelineTest>("timeline");

} // namespace kernlane::test

#include "timeline_test.moc"

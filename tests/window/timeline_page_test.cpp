#include "app/gui/pages/timeline_page.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/timeline/flows.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QNativeGestureEvent>
#include <QTreeWidget>

namespace kernlane::test {

using namespace std::chrono_literals;

/// The timeline in the real window. Its trace issues gemm at 0 and 300 µs and norm at 600 µs; each runs 1,000 µs later.
class TimelinePageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init();
    void cleanup();
    void aDraggedScopeEdgeSnapsToASignpost();
    void aDraggedScopeEdgeElsewhereSetsTheRange();
    void aMeasuredRangeHasTotalsAndBecomesTheScope();
    void zoomingToARangeAndGoingBack();
    void theOverviewMovesTheView();
    void searchCountsAndSteps();
    void aKernelRowLightsUpItsLaunches();
    void aHighlightStaysWithItsRun();
    void keysFollowTheFlow();
    void anEdgeMarkerLeadsToTheFarEnd();
    void allFlowsAreDrawnOnRequest();
    void aPinchZoomsAtItsPoint();
    void aHeldKeyGlidesUntilItIsLetGo();
    void tracksPinAndFilter();
    void aTracksMenuCountsItsSlicesAsLaunches();
    void theUserAddsASignpost();
    void stackedRunsAlignAndMoveTogether();
    void thePaletteRunsACommand();
    void theSheetListsTheKeys();

private:
    [[nodiscard]] TimelineView& view() const { return *m_driver->window().workbench().timeline().view(); }
    [[nodiscard]] const Run& run() const { return *m_driver->window().runs().active(); }
    [[nodiscard]] SliceRef kernel(LaunchIndex index) const { return {0, *run().trace()->launch({0, index}).slice}; }
    [[nodiscard]] QString matchCount() const { return m_driver->find<QLabel>("matchCount").text(); }

    [[nodiscard]] QPoint onRuler(Picoseconds time) const
    {
        return {view().frame().xOf(time), view().frame().overviewHeight + 4};
    }

    [[nodiscard]] bool isNear(Picoseconds time, Picoseconds expected) const
    {
        return std::abs(view().frame().xOf(time) - view().frame().xOf(expected)) <= 2;
    }

    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::mousePress(view().viewport(), Qt::LeftButton, modifiers, from);
        QTest::mouseMove(view().viewport(), to);
        QTest::mouseRelease(view().viewport(), Qt::LeftButton, modifiers, to);
        settle();
    }

    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(&view(), key, modifiers);
        settle();
    }

    std::unique_ptr<WindowDriver> m_driver;
};

void TimelinePageTest::init()
{
    m_driver = std::make_unique<WindowDriver>();
    m_driver->drop({m_driver->scratch().write("a.json",
        KinetoTrace()
            .launch("gemm", 0, 100, "[[4, 8]]")
            .instant("start", 200)
            .launch("gemm", 300, 100, "[[777, 8]]")
            .instant("stop", 500)
            .launch("norm", 600, 50)
            .json())});
    m_driver->press(Qt::Key_2, Qt::ControlModifier);
    key(Qt::Key_Home);
}

void TimelinePageTest::cleanup() { m_driver.reset(); }

void TimelinePageTest::aDraggedScopeEdgeSnapsToASignpost()
{
    drag(onRuler(0us), onRuler(200us) + QPoint(3, 0));
    QCOMPARE(run().scope().start, "start@0");
    drag(onRuler(1650us), onRuler(500us) - QPoint(3, 0));
    QCOMPARE(run().scope().stop, "stop@0");
    QVERIFY(m_driver->summary().startsWith("1 of 3 launches"));
}

void TimelinePageTest::aDraggedScopeEdgeElsewhereSetsTheRange()
{
    drag(onRuler(0us), onRuler(1200us));
    QCOMPARE(run().scope().start, "");
    QVERIFY(isNear(run().scope().range.value_or(TimeRange()).begin, 1200us));
    QVERIFY(m_driver->summary().startsWith("2 of 3 launches"));
}

void TimelinePageTest::aMeasuredRangeHasTotalsAndBecomesTheScope()
{
    drag(onRuler(900us), onRuler(1500us));
    QCOMPARE(shownCells(m_driver->table("range-totals"), {"name", "events"}), "gemm 2");
    QVERIFY(!run().scope().range);
    clickButton(m_driver->table("range-totals"), "Use as scope");
    QVERIFY(m_driver->summary().startsWith("2 of 3 launches"));
    key(Qt::Key_Escape);
    QVERIFY(!view().scene()->measured());
}

void TimelinePageTest::zoomingToARangeAndGoingBack()
{
    const TimeRange whole = view().timeOnShow();
    drag(onRuler(900us), onRuler(1500us), Qt::AltModifier);
    const TimeRange zoomed = view().timeOnShow();
    QVERIFY(std::chrono::abs(zoomed.begin - 900us) < 5us && std::chrono::abs(zoomed.end - 1500us) < 5us);
    key(Qt::Key_Backspace);
    QVERIFY(isNear(view().timeOnShow().begin, whole.begin) && isNear(view().timeOnShow().end, whole.end));
    key(Qt::Key_Backspace, Qt::ShiftModifier);
    QVERIFY(isNear(view().timeOnShow().begin, zoomed.begin) && isNear(view().timeOnShow().end, zoomed.end));
}

void TimelinePageTest::theOverviewMovesTheView()
{
    view().zoomBy(10);
    QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, {view().frame().ofOverview().xOf(1300us), 4});
    const TimeRange shown = view().timeOnShow();
    QVERIFY(std::chrono::abs(shown.begin + shown.length() / 2 - 1300us) < 5us);
}

void TimelinePageTest::searchCountsAndSteps()
{
    m_driver->press(Qt::Key_F, Qt::ControlModifier);
    auto& field = m_driver->find<QLineEdit>("sliceSearch");
    QTest::keyClicks(&field, "/^GEMM/");
    settle();
    QCOMPARE(matchCount(), "2 matches");
    QTest::keyClick(&field, Qt::Key_Return);
    QTest::keyClick(&field, Qt::Key_Return);
    QCOMPARE(matchCount(), "2 of 2 matches");
    QVERIFY(view().scene()->selected() == kernel(1));

    key(Qt::Key_Escape);
    field.setText("777");
    settle();
    QCOMPARE(matchCount(), "0 matches");
    m_driver->toggleViewOption("Find in arguments too");
    QCOMPARE(matchCount(), "1 match");
}

void TimelinePageTest::aKernelRowLightsUpItsLaunches()
{
    m_driver->press(Qt::Key_3, Qt::ControlModifier);
    clickRow(m_driver->table("kernels"), 1);
    clickRow(m_driver->table("kernels"), 0);
    m_driver->press(Qt::Key_2, Qt::ControlModifier);
    QCOMPARE(matchCount(), "2 launches");
    QCOMPARE(m_driver->find<QLineEdit>("sliceSearch").placeholderText(), "gemm");
    key(Qt::Key_Return, Qt::ShiftModifier);
    QVERIFY(view().scene()->selected() == kernel(1));
    key(Qt::Key_Return);
    QVERIFY(view().scene()->selected() == kernel(0));
}

void TimelinePageTest::aHighlightStaysWithItsRun()
{
    m_driver->press(Qt::Key_3, Qt::ControlModifier);
    clickRow(m_driver->table("kernels"), 0);
    Run* first = m_driver->window().runs().active();
    m_driver->drop({m_driver->scratch().write("b.json", KinetoTrace().launch("gemm", 0, 100).json())});
    m_driver->press(Qt::Key_2, Qt::ControlModifier);
    QVERIFY(!view().scene()->matches());
    QCOMPARE(matchCount() + m_driver->find<QLineEdit>("sliceSearch").placeholderText(), "Find events");
    m_driver->window().runs().activate(first);
    settle();
    QCOMPARE(matchCount(), "2 launches");
}

void TimelinePageTest::keysFollowTheFlow()
{
    view().choose(kernel(2));
    key(Qt::Key_BracketLeft);
    QVERIFY(m_driver->details().contains("cudaLaunchKernel"));
    key(Qt::Key_Up);
    QCOMPARE(view().scene()->selectedTime().value_or(TimeRange()).begin, Picoseconds(600us));
    key(Qt::Key_BracketRight);
    key(Qt::Key_BracketRight);
    QVERIFY(view().scene()->selected() == kernel(2));
}

void TimelinePageTest::anEdgeMarkerLeadsToTheFarEnd()
{
    view().choose(kernel(1));
    QVERIFY(edgeMarkers(*view().scene(), view().frame()).empty());
    key(Qt::Key_F);
    const std::vector<EdgeMarker> markers = edgeMarkers(*view().scene(), view().frame());
    QCOMPARE(markers.size(), 2U);
    QCOMPARE(markers.front().direction, QPoint(-1, 0));
    QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, markers.front().box.center());
    VERIFY_CONTAINS(m_driver->details(), "cudaLaunchKernel");
    QVERIFY(view().timeOnShow().contains(300us));
}

void TimelinePageTest::allFlowsAreDrawnOnRequest()
{
    const QImage without = view().viewport()->grab().toImage();
    m_driver->toggleViewOption("All flows");
    QVERIFY(view().viewport()->grab().toImage() != without);
    QCOMPARE(arrowsInView(*view().scene(), view().frame()).size(), 3U);
    drag(onRuler(900us), onRuler(1500us), Qt::AltModifier);
    QCOMPARE(arrowsInView(*view().scene(), view().frame()).size(), 2U);
}

void TimelinePageTest::aPinchZoomsAtItsPoint()
{
    const Picoseconds length = view().timeOnShow().length();
    const QPoint point = onRuler(1300us) + QPoint(0, 100);
    QNativeGestureEvent pinch(
        Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, point, point, point, 1.0, {});
    QApplication::sendEvent(view().viewport(), &pinch);
    QVERIFY(std::chrono::abs(view().timeOnShow().length() - length / 2) < 1us);
    QVERIFY(std::abs(view().frame().xOf(1300us) - point.x()) <= 2);
}

void TimelinePageTest::aHeldKeyGlidesUntilItIsLetGo()
{
    QTest::keyPress(&view(), Qt::Key_W);
    const Picoseconds afterOneStep = view().timeOnShow().length();
    QTRY_VERIFY(view().timeOnShow().length() < afterOneStep / 2);
    QTest::keyRelease(&view(), Qt::Key_W);
    const TimeRange reached = view().timeOnShow();
    QTest::qWait(100);
    QVERIFY(view().timeOnShow() == reached);
}

void TimelinePageTest::tracksPinAndFilter()
{
    view().choose(kernel(0));
    key(Qt::Key_P);
    QVERIFY(view().scene()->laneOf(kernel(0)) == 0);
    QTest::keyClicks(&m_driver->find<QLineEdit>("trackFilter"), "no such track");
    QCOMPARE(view().scene()->rows().size(), 1U);
    key(Qt::Key_P);
    QCOMPARE(view().scene()->rows().size(), 0U);
}

void TimelinePageTest::aTracksMenuCountsItsSlicesAsLaunches()
{
    const auto toggle = [this] {
        const QPoint point(5, view().frame().yOfLane(view().scene()->laneOf({0, 0}).value_or(0)) + 2);
        QContextMenuEvent event(QContextMenuEvent::Mouse, point, view().viewport()->mapToGlobal(point));
        QApplication::sendEvent(view().viewport(), &event);
        clickInMenu({"Count all its slices as launches"});
    };
    m_driver->press(Qt::Key_W, Qt::ControlModifier);
    m_driver->drop({m_driver->scratch().write("unknown.json", R"({"traceEvents": [
        {"ph": "X", "cat": "tile", "name": "gemm", "pid": "Accel 0", "tid": "Queue A", "ts": 10, "dur": 30},
        {"ph": "X", "cat": "tile", "name": "norm", "pid": "Accel 0", "tid": "Queue B", "ts": 50, "dur": 7}]})")});
    QCOMPARE(run().trace()->launchCount(), 0U);
    toggle();
    m_driver->press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(shownCells(m_driver->table("kernels"), {"kernel", "total_ns"}), "gemm 30.0");
    useCellMenu(m_driver->table("kernels"), 0, "kernel", {"Copy as command"});
    QVERIFY(QApplication::clipboard()->text().contains("--launches-from 'Accel 0/Queue A'"));
    m_driver->press(Qt::Key_2, Qt::ControlModifier);
    toggle();
    QCOMPARE(run().trace()->launchCount(), 0U);
}

void TimelinePageTest::theUserAddsASignpost()
{
    view().choose(kernel(1));
    key(Qt::Key_M);
    auto& name = *m_driver->find<QInputDialog>().findChild<QLineEdit*>();
    QTest::keyClicks(&name, "<b>odd");
    QTest::keyClick(&name, Qt::Key_Return);
    settle();
    QCOMPARE(view().scene()->marks().size(), 1U);
    QCOMPARE(view().scene()->marks().front().name, "<b>odd");
    QVERIFY((view().scene()->marks().front().time == TimeRange{1300us, 1400us}));
}

void TimelinePageTest::stackedRunsAlignAndMoveTogether()
{
    m_driver->drop({m_driver->scratch().write("b.json",
                       KinetoTrace().launch("gemm", 0, 100).instant("start", 450).launch("gemm", 600, 300).json())},
        nullptr, Qt::AlignRight);
    m_driver->pick("start", "start@0");
    m_driver->press(Qt::Key_2, Qt::ControlModifier);
    TimelinePage& page = m_driver->window().workbench().timeline();
    clickButton(page, "A above B");
    const QList<TimelineView*> views = page.findChildren<TimelineView*>();
    const double before = views[1]->frame().viewport.picosecondsPerPixel;
    for (const Qt::Key press : {Qt::Key_0, Qt::Key_W, Qt::Key_W, Qt::Key_A}) {
        QTest::keyClick(views[0], press);
        QVERIFY(std::abs(views[0]->frame().xOf(200us) - views[1]->frame().xOf(450us)) <= 1);
    }
    QVERIFY(views[1]->frame().viewport.picosecondsPerPixel < before);
}

void TimelinePageTest::thePaletteRunsACommand()
{
    m_driver->press(Qt::Key_K, Qt::ControlModifier);
    auto& words = m_driver->find<QLineEdit>("commandWords");
    QTest::keyClicks(&words, "KERNELS");
    QTest::keyClick(&words, Qt::Key_Down); // From "Edit: Filter kernels" to "View: Kernels".
    QTest::keyClick(&words, Qt::Key_Return);
    settle();
    QVERIFY(m_driver->window().workbench().currentPage() == "kernels");
}

void TimelinePageTest::theSheetListsTheKeys()
{
    m_driver->press(Qt::Key_F1);
    auto& words = m_driver->find<QLineEdit>("commandWords");
    QTest::keyClicks(&words, "fit whole");
    const QTreeWidgetItem* item = words.window()->findChild<QTreeWidget*>()->currentItem();
    QCOMPARE(item->text(0) + ' ' + item->text(1), "Go: Timeline: Fit the whole trace Home");
}

const bool hasTimelinePage = registerSuite<TimelinePageTest>("timeline_page");

} // namespace kernlane::test

#include "timeline_page_test.moc"

#include "app/gui/pages/timeline_page.h"
#include "app/gui/runs/opener.h"
#include "app/gui/runs/reload_button.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"

#include <QtWidgets>

namespace kernlane::test {

using namespace std::chrono_literals;

/// Which files make which runs in the window, and reading them again.
class RunsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void ranksSplitAndMerge();
    void manyRunsOfAFolderAreSwept();
    void anOpenRunKeepsItsPlaceByAge();
    void aTraceWithNoLaunchesOpensOnTheTimeline();
    void aHiddenPageWaitsAndLetsGoOfClosedRuns();
    void whatWouldNotFitIsListedBeforeItIsRead();
    void aFolderThatIsOpenIsNotOpenedTwice();
    void aChangedFileOffersAReloadThatKeepsThePlace();
    void aReloadTakesInNoNewNeighbour();
    void aFailedReloadKeepsTheRun();
};

namespace {

QByteArray timedRank(int rank, double duration)
{
    return KinetoTrace().rank(rank).launch("warm", 0, 500).instant("start", 200).launch("gemm", 600, duration).json();
}

/// No two share a kernel, so a folder of them holds runs and not the recordings of one.
QByteArray ownProgram(int number) { return KinetoTrace().launch(QStringLiteral("k%1").arg(number), 0, 1).json(); }

QString runNames(WindowDriver& driver)
{
    QStringList names;
    for (const Run* run : driver.window().runs().all()) {
        names << QStringLiteral("%1 (%2)").arg(run->name()).arg(run->trace()->sourceCount());
    }
    return names.join(", ");
}

QString checklistOf(WindowDriver& driver)
{
    QStringList lines;
    for (QTreeWidgetItemIterator item(&driver.find<QTreeWidget>("checklist")); *item != nullptr; ++item) {
        lines << ((*item)->checkState(0) == Qt::Checked ? "+" : "-") + (*item)->text(0).section('/', -1);
    }
    return lines.join(' ');
}

} // namespace

void RunsTest::ranksSplitAndMerge()
{
    WindowDriver driver;
    driver.drop(
        {driver.scratch().write("ci.zip", zipOf({{"r0.json", timedRank(0, 10)}, {"r1.json", timedRank(1, 30)}}))});
    QCOMPARE(runNames(driver), "ci.zip (2)");
    driver.pick("start", "start@0");
    driver.window().runs().active()->setMarks({{"mine", {5us, 6us}}});

    driver.runCommand("split into runs");
    QCOMPARE(runNames(driver), "r0.json (1), r1.json (1)");
    driver.press(Qt::Key_4, Qt::ControlModifier);
    QCOMPARE(shownCells(driver.table("comparison"), {"kernel", "base_ns", "cand_ns"}), "gemm 10.0 30.0");

    driver.runCommand("merge all open");
    QCOMPARE(runNames(driver), "r0.json and r1.json (2)");
    VERIFY_CONTAINS(driver.summary(), "kernel time 40 µs");
    QCOMPARE(driver.window().runs().active()->marks().size(), 1U);
    QCOMPARE(driver.banner(), "");
}

void RunsTest::manyRunsOfAFolderAreSwept()
{
    WindowDriver driver;
    for (int run = 10; run <= 20; ++run) {
        driver.scratch().write(QStringLiteral("all/%1.json").arg(run), ownProgram(run));
    }
    for (int drop = 0; drop < 2; ++drop) {
        driver.drop({driver.scratch().path("all")});
        QCOMPARE(runNames(driver), "10.json (1), 20.json (1)");
        QCOMPARE(driver.window().workbench().currentPage(), "sweep");
        QCOMPARE(driver.find<QComboBox>("sweepA").count(), 11);
    }
}

void RunsTest::anOpenRunKeepsItsPlaceByAge()
{
    WindowDriver driver;
    driver.scratch().write("all/1.json", ownProgram(1));
    driver.scratch().write("all/2.json", ownProgram(2));
    driver.drop({driver.scratch().path("all")});
    driver.window().runs().close(driver.window().runs().baseline());
    driver.drop({driver.scratch().path("all")});
    QCOMPARE(runNames(driver), "2.json (1), 1.json (1)");
    QCOMPARE(driver.window().runs().baseline()->name(), "1.json");
}

void RunsTest::aTraceWithNoLaunchesOpensOnTheTimeline()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("host.json", KinetoTrace().annotation("forward", 0, 10).json())});
    QCOMPARE(driver.window().workbench().currentPage(), "timeline");
    driver.drop({driver.scratch().write("device.json", timedRank(0, 10))});
    QCOMPARE(driver.window().workbench().currentPage(), "overview");
}

void RunsTest::aHiddenPageWaitsAndLetsGoOfClosedRuns()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", timedRank(0, 10))});
    driver.drop({driver.scratch().write("b.json", timedRank(0, 20))}, nullptr, Qt::AlignRight);
    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.type("sliceSearch", "op_");
    driver.press(Qt::Key_7, Qt::ControlModifier);
    driver.press(Qt::Key_3, Qt::ControlModifier);
    const TablePanel& kernels = driver.table("kernels");
    driver.press(Qt::Key_1, Qt::ControlModifier);
    driver.type("filter", "gemm");
    QCOMPARE(shownCells(kernels, {"kernel"}), "warm | gemm");
    driver.press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(shownCells(kernels, {"kernel"}), "gemm");

    driver.press(Qt::Key_2, Qt::ControlModifier);
    QCOMPARE(driver.find<QLineEdit>("sliceSearch").text(), "op_");
    const std::weak_ptr<const Trace> closed = driver.window().runs().active()->trace();
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QTRY_VERIFY(closed.expired());
}

void RunsTest::whatWouldNotFitIsListedBeforeItIsRead()
{
    WindowDriver driver;
    for (int rank = 0; rank < 3; ++rank) {
        driver.scratch().write(QStringLiteral("all/%1.json").arg(rank), timedRank(rank, 10));
    }
    driver.scratch().write("all/notes.txt", "no trace");
    // A sparse file takes no disk space. A plain file is expected to need half of its size in memory.
    const QString huge = driver.scratch().write("all/2.json", timedRank(2, 10) + QByteArray(1 << 20, ' '));
    QVERIFY(QFile::resize(huge, 8'000'000'000'000));
    driver.drop({driver.scratch().path("all")});
    VERIFY_CONTAINS(driver.find<QDialog>().findChild<QLabel*>()->text(), "These 3 files may need 4.0 TB of memory");
    QCOMPARE(checklistOf(driver), "+0.json +1.json -2.json");
    clickButton(driver.window(), "Open 2");
    QCOMPARE(runNames(driver), "all (2)");
}

void RunsTest::aFolderThatIsOpenIsNotOpenedTwice()
{
    WindowDriver driver;
    driver.scratch().write("all/0.json", timedRank(0, 10));
    driver.drop({driver.scratch().path("all")});
    driver.drop({driver.scratch().path("all")});
    QCOMPARE(runNames(driver), "0.json (1)");
}

void RunsTest::aChangedFileOffersAReloadThatKeepsThePlace()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", timedRank(0, 100))});
    driver.drop({driver.scratch().write("b.json", timedRank(0, 120))}, nullptr, Qt::AlignRight);
    driver.type("range", "1ms..");
    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("kernels"), 1);
    clickRow(driver.table("launches"), 0);
    driver.press(Qt::Key_Return);
    const TimelineView& view = *driver.window().workbench().timeline().view();
    const TimeRange before = view.timeOnShow();
    const auto* chip = driver.window().findChild<ReloadButton*>();
    QVERIFY(!chip->isVisible());

    const std::filesystem::path path = driver.scratch().write("b.json", timedRank(0, 150)).toStdString();
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) + 1s);
    QTRY_VERIFY_WITH_TIMEOUT(chip->isVisible(), 30'000);
    clickButton(driver.window(), "b.json changed on disk: Reload (F5)");
    QVERIFY(!chip->isVisible());
    QVERIFY(view.scene()->selectedTime() == (TimeRange{1600us, 1750us}));
    QVERIFY(std::chrono::abs(view.timeOnShow().begin - before.begin) < 1ns);
    QVERIFY(std::chrono::abs(view.timeOnShow().end - before.end) < 1ns);
    QCOMPARE(runNames(driver), "a.json (1), b.json (1)");
    QCOMPARE(timeRangeText(driver.window().runs().candidate()->scope().range.value_or(TimeRange())), "1ms..");
    driver.press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(shownCells(driver.table("launches"), {"kernel", "duration_ns"}), "gemm 150");
}

void RunsTest::aReloadTakesInNoNewNeighbour()
{
    WindowDriver driver;
    driver.scratch().write("all/first.json", timedRank(0, 10));
    driver.drop({driver.scratch().path("all")});
    driver.scratch().write("all/first.json", timedRank(0, 20));
    driver.scratch().write("all/second.json", timedRank(0, 30));
    driver.press(Qt::Key_F5);
    VERIFY_CONTAINS(driver.summary(), "kernel time 520 µs");
}

void RunsTest::aFailedReloadKeepsTheRun()
{
    WindowDriver driver;
    driver.drop(
        {driver.scratch().write("0.json", timedRank(0, 10)), driver.scratch().write("1.json", timedRank(1, 10))});
    QVERIFY(QFile::remove(driver.scratch().path("1.json")));
    driver.press(Qt::Key_F5);
    VERIFY_CONTAINS(driver.banner(), "1.json");
    QVERIFY(driver.summary().startsWith("4 of 4 launches"));
}

const bool hasRuns = registerSuite<RunsTest>("runs");

} // namespace kernlane::test

#include "runs_test.moc"

#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/breakdown_view.h"
#include "views/charts/step_size_view.h"
#include "views/timeline/timeline_view.h"

#include <QDir>

#include <cmath>

namespace kernlane::test {

class ServingWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPointLeadsToItsStep();
    void theExampleShowsASlowerDecodeKernel();
    void aCaptureStaysWithItsRun_data();
    void aCaptureStaysWithItsRun();
};

void ServingWindowTest::aPointLeadsToItsStep()
{
    KinetoTrace trace;
    trace.annotation("step[EXTEND bs=1 toks=500]", 0, 100).launch("gemm", 0, 9000);
    trace.annotation("step[DECODE bs=1]", 10'000, 100).launch("gemv", 10'000, 1000);
    trace.annotation("step[DECODE bs=20]", 12'000, 100).launch("gemv", 12'000, 3000);
    WindowDriver driver;
    driver.drop({driver.scratch().write("t.json", trace.json())});
    VERIFY_CONTAINS(driver.keyFigures(), "Prefill step: 10 ms (the only one · 50,000 tokens/s)");
    VERIFY_CONTAINS(driver.keyFigures(), "Decode step: 3 ms (median of 2 · 3,500 tokens/s)");
    driver.showTab("In order");
    QVERIFY(!driver.find<BreakdownView>().dataText().isEmpty());
    driver.showTab("Steps");

    auto& plot = driver.find<StepSizeView>();
    QCOMPARE(plot.chart()->series().size(), 2);
    QTest::mouseClick(
        plot.viewport(), Qt::LeftButton, {}, plot.chart()->mapToPosition({std::log10(20), std::log10(4)}).toPoint());
    settle();
    const TimelineFrame frame = driver.find<TimelineView>().frame();
    QCOMPARE(qRound(inUnit(frame.viewport.timeAt(frame.timeWidth() * 0.5), unitMs)), 14);

    driver.type("phase", "decode");
    driver.type("batch", "2..");
    VERIFY_CONTAINS(driver.summary(), "1 of 3 launches");
}

void ServingWindowTest::theExampleShowsASlowerDecodeKernel()
{
    WindowDriver driver;
    driver.runCommand("serving example");
    VERIFY_CONTAINS(driver.verdict(), "A decode step takes ");
    VERIFY_CONTAINS(driver.verdict(), " longer in B, mostly in paged_attention");
    VERIFY_CONTAINS(driver.keyFigures(), "Steps with a partner");
    QCOMPARE(shownCells(driver.table("comparison"), {"phase", "kernel"}, 1), "decode paged_attention");
}

void ServingWindowTest::aCaptureStaysWithItsRun_data()
{
    QTest::addColumn<bool>("isDroppedLater");
    QTest::newRow("together") << false;
    QTest::newRow("later") << true;
}

void ServingWindowTest::aCaptureStaysWithItsRun()
{
    QFETCH(const bool, isDroppedLater);
    Scratch scratch;
    KinetoTrace capture;
    capture.annotation("capture_8_FULL", 0, 10).call("cudaStreamBeginCapture", 1);
    capture.call("cudaLaunchKernel", 2, "aten::mm", "[[8, 64]]").call("cudaStreamEndCapture", 4);
    const QStringList paths{
        scratch.write("old/t.json", KinetoTrace().annotation("step[DECODE bs=8]", 0, 100).replay(10, {"gemm"}).json()),
        scratch.write("old/c.json", capture.json())};
    {
        WindowDriver driver;
        for (const QStringList& drop :
            isDroppedLater ? QList<QStringList>{{paths[0]}, {paths[1]}} : QList<QStringList>{paths}) {
            driver.drop(drop);
        }
        QCOMPARE(driver.window().runs().all().size(), 1U);
        driver.press(Qt::Key_S, Qt::ControlModifier);
        driver.answerFileDialog(scratch.path("old/work.kernlane"));
    }
    QVERIFY(QDir(scratch.path()).rename("old", "new"));
    WindowDriver driver;
    driver.drop({scratch.path("new/work.kernlane")});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("kernels"), 0);
    clickRow(driver.table("launches"), 0);
    for (const char* line : {"Issued by: aten::mm", "Types: float", "Graph: capture_8_FULL", "Stack of the replay"}) {
        VERIFY_CONTAINS(driver.details(), line);
    }
}

const bool hasServingWindow = registerSuite<ServingWindowTest>("serving_window");

} // namespace kernlane::test

#include "serving_window_test.moc"

#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/bandwidth_view.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/roofline_view.h"
#include "views/charts/wait_map_view.h"
#include "views/timeline/timeline_view.h"

#include <QLabel>

namespace kernlane::test {

class EfficiencyWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPointLeadsToItsRowAndLaunches();
    void aCellLeadsToItsInstance();
    void theOverviewSplitsTheTimeByCategory();
};

void EfficiencyWindowTest::aPointLeadsToItsRowAndLaunches()
{
    KinetoTrace trace;
    trace.op("aten::mm", R"("Input Dims": [[300, 300], [300, 300]], "Input type": ["bf16", "bf16"])", "gemm", 0, 54);
    trace.op("aten::relu", R"("Input Dims": [[1000000]], "Input type": ["float"])", "relu", 100, 100);
    WindowDriver driver;
    driver.drop({driver.scratch().write("t.json", trace.json())});
    driver.press(Qt::Key_8, Qt::ControlModifier);
    QCOMPARE(shownCells(driver.table("efficiency"), {"op", "gb_s"}), "aten::relu 80.0 | aten::mm 10.0");
    VERIFY_CONTAINS(driver.find<QLabel>("reportNotices").text(), "no percentages");

    // The product has 100 FLOPs a byte, and runs at 1 TFLOP/s.
    auto& plot = driver.find<RooflineView>();
    QTest::mouseClick(plot.viewport(), Qt::LeftButton, {}, plot.chart()->mapToPosition({2, 0}).toPoint());
    settle();
    QCOMPARE(shownCells(driver.table("efficiency-launches"), {"duration_ns"}), "54.0");

    auto& device = driver.find<QComboBox>("device-model");
    device.setCurrentText("NVIDIA B200");
    Q_EMIT device.activated(device.currentIndex());
    settle();
    QCOMPARE(shownCells(driver.table("efficiency"), {"efficiency_pct"}, 1), "1.0%");
    driver.type("peaks", driver.scratch().write("p.ini", "[NVIDIA B200]\ngb_s = 160"));
    QCOMPARE(shownCells(driver.table("efficiency"), {"efficiency_pct"}, 1), "50.0%");
}

void EfficiencyWindowTest::aCellLeadsToItsInstance()
{
    WindowDriver driver;
    driver.runCommand("four ranks");
    QCOMPARE(shownCells(driver.table("collectives"), {"collective", "late_rank"}, 1), "allreduce 2");
    QCOMPARE(driver.find<BandwidthView>().dataText().count('\n'), 1 + 12);

    // The rows go by step and then by rank, so this is rank 1 in step 4.
    auto& map = driver.find<WaitMapView>();
    QTest::mouseClick(map.viewport(), Qt::LeftButton, {}, map.cellOf(13).center().toPoint());
    settle();
    QVERIFY(driver.find<TimelineView>().isVisible());
    for (const char* line : {"Kind: communication", "Step: 4", "Rank: 1"}) {
        VERIFY_CONTAINS(driver.details(), line);
    }
}

void EfficiencyWindowTest::theOverviewSplitsTheTimeByCategory()
{
    WindowDriver driver;
    driver.drop(
        {driver.scratch().write("t.json", KinetoTrace().launch("gemm", 0, 30).launch("softmax", 100, 10).json())});
    auto& bars = driver.find<BarListView>();
    QCOMPARE(bars.dataText(), "category\ttotal_ns\nGEMM\t30000\nnorm\t10000\n");
    Q_EMIT bars.rowClicked(1);
    settle();
    QCOMPARE(shownCells(driver.table("kernels"), {"category"}), "GEMM | norm");
    QCOMPARE(shownCells(driver.table("launches"), {"duration_ns"}), "10.0");
}

const bool hasEfficiencyWindow = registerSuite<EfficiencyWindowTest>("efficiency_window");

} // namespace kernlane::test

#include "efficiency_window_test.moc"

#include "tests/support/suite.h"
#include "tests/support/window_driver.h"
#include "views/charts/flame_view.h"
#include "views/charts/memory_view.h"
#include "views/charts/path_view.h"
#include "views/timeline/timeline_view.h"

namespace kernlane::test {

class CallTreeWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aFrameLeadsToItsKernelsTheTimelineAndTheScope();
    void aComparisonByModuleHasAFlameGraph();
    void theTimelineHighlightsAPath();
    void memoryHasAChartAndItsHolders();
};

namespace {

void openDemoAtPage(WindowDriver& driver, const char* page)
{
    driver.drop({demoTrace("after")});
    driver.window().workbench().showPage(page);
    settle();
}

} // namespace

void CallTreeWindowTest::aFrameLeadsToItsKernelsTheTimelineAndTheScope()
{
    WindowDriver driver;
    openDemoAtPage(driver, "tree");
    // Row 0 is the root of all that is in no module, and the model's rows follow its kernels.
    const QStringList names = shownCells(driver.table("tree"), {"name"}, 60).remove("· ").split(" | ");
    const auto row = static_cast<std::uint32_t>(names.indexOf("DownProjection"));
    auto& flame = driver.find<FlameView>();
    QTest::mouseClick(flame.viewport(), Qt::LeftButton, {}, flame.frameOfRow(row).center().toPoint());
    settle();
    QCOMPARE(shownCells(driver.table("tree-kernels"), {"kernel", "launches"}), "gemm_bf16_128x128 36");
    QTest::mouseDClick(flame.viewport(), Qt::LeftButton, {}, flame.frameOfRow(row).center().toPoint());
    QCOMPARE(qRound(flame.frameOfRow(row).width()), flame.viewport()->width());

    clickButton(*driver.table("tree").parentWidget()->parentWidget(), "Use as scope");
    settle();
    VERIFY_CONTAINS(driver.summary(), "36 of 588 launches");
    clickButton(*driver.table("tree").parentWidget()->parentWidget(), "Timeline");
    settle();
    QCOMPARE(driver.find<TimelineView>().scene()->matches()->slices.size(), 36U);
}

void CallTreeWindowTest::aComparisonByModuleHasAFlameGraph()
{
    WindowDriver driver;
    driver.window().open({.opensDemo = true});
    settle();
    WindowDriver::choose(driver.find<QComboBox>("by"), "Module");
    VERIFY_CONTAINS(driver.verdict(), "mostly in MLP › DownProjection");
    QVERIFY(!driver.find<FlameView>().frameOfRow(0).isEmpty());
}

void CallTreeWindowTest::theTimelineHighlightsAPath()
{
    WindowDriver driver;
    openDemoAtPage(driver, "critical-path");
    QCOMPARE(shownCells(driver.table("path-kernels"), {"name"}, 1), "gemm_bf16_128x128");
    const int launches = shownCells(driver.table("critical-path"), {"launches"}, 1).toInt();
    Q_EMIT driver.find<PathView>().rowClicked(0);
    settle();
    // The call that waits for the device is on the path too.
    QCOMPARE(driver.find<TimelineView>().scene()->matches()->slices.size(), launches + 1U);
}

void CallTreeWindowTest::memoryHasAChartAndItsHolders()
{
    WindowDriver driver;
    openDemoAtPage(driver, "memory");
    VERIFY_CONTAINS(driver.find<MemoryView>().dataText(), "\t906000000\t2400000000");
    QCOMPARE(shownCells(driver.table("memory-ops"), {"op", "bytes"}, 1), "(before the recording) 906 M");
}

const bool hasCallTreeWindow = registerSuite<CallTreeWindowTest>("call_tree_window");

} // namespace kernlane::test

#include "call_tree_window_test.moc"

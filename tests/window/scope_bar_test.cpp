#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/scope/scope_bar.h"

#include <QtWidgets>

namespace kernlane::test {

class ScopeBarTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFilterSurvivesAnEditOfAnother();
    void stepMarksArePickedAndShown();
};

void ScopeBarTest::everyFilterSurvivesAnEditOfAnother()
{
    Scope scope{.stepMarks = "iter",
        .start = "a",
        .stop = "b",
        .within = "c",
        .steps = StepRange{1, 2},
        .range = TimeRange{unitUs.length, unitMs.length},
        .ranks = {0, 2},
        .devices = {1},
        .kinds = {LaunchKind::Compute, LaunchKind::Memory},
        .filter = "gemm ",
        .mergeDevices = true,
        .noAutotune = true};
    ScopeBar bar;
    bar.setScope(loadBytes(KinetoTrace().launch("gemm", 0, 1).json()), scope);
    bar.show();
    Scope edited;
    connect(&bar, &ScopeBar::edited, this, [&](const Scope& each) { edited = each; });
    clickButton(bar, "No autotuning");
    scope.noAutotune = false;
    QVERIFY(edited == scope);

    auto* kinds = bar.findChild<QToolButton*>("kind");
    kinds->menu()->actions().front()->trigger();
    QVERIFY(edited.kinds == std::vector{LaunchKind::Memory});
    QCOMPARE(kinds->text().trimmed(), "memory");
}

void ScopeBarTest::stepMarksArePickedAndShown()
{
    KinetoTrace trace;
    trace.annotation("ProfilerStep#7", 0, 5000).annotation("iter", 0, 100).annotation("iter", 2000, 100);
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", trace.launch("gemm", 10, 30).launch("relu", 2010, 20).json())});
    driver.type("steps", "7");
    driver.pick("step-marks", "iter");
    VERIFY_CONTAINS(driver.summary(), "2 of 2 launches · 2 steps");

    QTest::mouseClick(&driver.find<QToolButton>("listSteps"), Qt::LeftButton);
    settle();
    auto& list = driver.find<QTreeWidget>("stepList");
    QCOMPARE(list.topLevelItemCount(), 2);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.topLevelItem(1)).center());
    settle();
    VERIFY_CONTAINS(driver.summary(), "1 of 2 launches · 1 step · kernel time 20 µs");

    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("kernels"), 0);
    QCOMPARE(shownCells(driver.table("launches"), {"step"}), "1");
    clickRow(driver.table("launches"), 0);
    VERIFY_CONTAINS(driver.details(), "Step: 1");
}

const bool hasScopeBar = registerSuite<ScopeBarTest>("scope_bar");

} // namespace kernlane::test

#include "scope_bar_test.moc"

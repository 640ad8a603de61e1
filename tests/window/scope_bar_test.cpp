#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/common/chip.h"
#include "views/scope/scope_bar.h"

#include <QtWidgets>

namespace kernlane::test {

class ScopeBarTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFilterSurvivesAnEditOfAnother();
    void stepMarksArePickedAndShown();
    void aSignpostIsTwoClicksAwayAndBecomesAChip();
    void namesThatDifferInNumbersAreOneEntry();
    void theOverviewOffersRepeatsAsSteps();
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
    QTest::mouseClick(bar.findChild<QToolButton*>("addFilter"), Qt::LeftButton);
    QWidget& form = *QApplication::activePopupWidget();
    clickButton(form, "No autotuning");
    scope.noAutotune = false;
    QVERIFY(edited == scope);

    clickButton(form, "compute");
    QVERIFY(edited.kinds == std::vector{LaunchKind::Memory});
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

    driver.openScopeForm();
    QTest::mouseClick(&driver.find<QToolButton>("listSteps"), Qt::LeftButton);
    settle();
    auto& list = driver.find<QTreeWidget>("stepList");
    QCOMPARE(list.topLevelItemCount(), 2);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.topLevelItem(1)).center());
    settle();
    VERIFY_CONTAINS(driver.summary(), "1 of 2 launches · 1 step · kernel time 20 µs");
    driver.closePopup();

    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("kernels"), 0);
    QCOMPARE(shownCells(driver.table("launches"), {"step"}), "1");
    clickRow(driver.table("launches"), 0);
    driver.press(Qt::Key_Return);
    VERIFY_CONTAINS(driver.details(), "Step: 1");
}

void ScopeBarTest::aSignpostIsTwoClicksAwayAndBecomesAChip()
{
    KinetoTrace trace;
    trace.launch("warm", 0, 5).instant("go", 100).launch("gemm", 110, 30).instant("halt", 200).launch("tidy", 210, 5);
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", trace.json())});
    QTest::mouseClick(&driver.find<QToolButton>("addFilter"), Qt::LeftButton);
    for (const auto& [name, reference] : {std::pair("startList", "go@0"), {"stopList", "halt@0"}}) {
        const auto& list = driver.find<QListView>(name);
        const QModelIndex entry = list.model()->match(list.model()->index(0, 0), Qt::EditRole, reference).value(0);
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, {10, list.visualRect(entry).center().y()});
        settle();
    }
    QCOMPARE(driver.summary(), "1 of 3 launches · kernel time 30 µs");
    driver.closePopup();

    auto& chip = driver.find<Chip>();
    QCOMPARE(chip.text(), "go@0 → halt@0");
    QTest::mouseClick(&chip, Qt::LeftButton, {}, chip.crossRect().center());
    settle();
    QVERIFY(driver.window().runs().active()->scope() == Scope());
}

void ScopeBarTest::namesThatDifferInNumbersAreOneEntry()
{
    KinetoTrace trace;
    for (int step = 0; step < 40; ++step) {
        trace.annotation(QStringLiteral("step[DECODE bs=%1]").arg(step % 20), step * 100, 90)
            .launch("gemv", step * 100 + 1, 5);
    }
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", trace.json())});
    driver.openScopeForm();
    const auto& list = driver.find<QComboBox>("step-marks");
    QCOMPARE(list.count(), 3);
    QCOMPARE(list.itemData(1, Qt::DisplayRole).toString(), "step[DECODE bs=N]");
    driver.pick("step-marks", R"(/^step\[DECODE bs=\d+\]$/)");
    VERIFY_CONTAINS(driver.summary(), "40 steps");
}

void ScopeBarTest::theOverviewOffersRepeatsAsSteps()
{
    KinetoTrace trace;
    for (int launch = 0; launch < 12; ++launch) {
        trace.launch(std::array{"embed", "gemm", "head"}.at(launch % 3), launch * 100, 10);
    }
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", trace.json())});
    clickButton(driver.window(), "Use the repeats as steps");
    VERIFY_CONTAINS(driver.summary(), "12 of 12 launches · 4 steps");
    QVERIFY(!driver.shows("useRepeats"));
}

const bool hasScopeBar = registerSuite<ScopeBarTest>("scope_bar");

} // namespace kernlane::test

#include "scope_bar_test.moc"

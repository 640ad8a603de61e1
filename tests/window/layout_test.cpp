#include "app/gui/pages/page_list.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/breakdown_view.h"
#include "views/charts/histogram_view.h"
#include "views/details/text_viewer.h"

#include <QtWidgets>

namespace kernlane::test {

/// What the pages show, and leave out, on a screen of 1366 by 768 pixels.
class LayoutTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void compareShowsTwelveRowsAndBothSides_data();
    void compareShowsTwelveRowsAndBothSides();
    void compareLeadsWithASentenceAndKeyFigures();
    void theSentenceNamesTheTrueCause_data();
    void theSentenceNamesTheTrueCause();
    void theHistogramCountsWhatTheTableCounts();
    void aPageThatDoesNotApplySaysWhy();
    void theBarPicksAndPairsRuns();
    void detailsOpenOnASelectionAndDoNotRepeatTheRow();
    void aStackIsAListOfFunctionsAndPlaces();
    void irOpensInAViewerWithSearch();
    void theOverviewSuitsAnyNumberOfSteps_data();
    void theOverviewSuitsAnyNumberOfSteps();
    void kernelTimeBesideAStepTimeIsThatOfAStep();
    void aLogWithoutTimesHasNoEmptyCards();
    void aMeshNamesItsSlowChips();
};

namespace {

QStringList columnsOnShow(const TableView& view)
{
    QStringList names;
    for (const std::size_t column : view.visibleColumns()) {
        names << QString::fromStdString(view.shown().table.columns[column].name);
    }
    return names;
}

/// Thirty kernels with names and shapes that are far wider than their columns.
QByteArray longNamedRun(double duration)
{
    KinetoTrace trace;
    for (int kernel = 0; kernel < 30; ++kernel) {
        trace.launch(QStringLiteral("k%1_%2").arg(kernel).arg(QString(200, 'w')), kernel * 1e6, duration + kernel,
            "[[16384, 16384, 4096], [16384, 16384, 4096], [128, 128, 128, 128], [], []]");
    }
    return trace.json();
}

QByteArray runWithSteps(int steps)
{
    KinetoTrace trace;
    for (int step = 0; step < std::max(1, steps); ++step) {
        if (steps > 0) {
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 2000, 2000);
        }
        trace.launch("gemm", step * 2000, 500);
    }
    return trace.json();
}

} // namespace

void LayoutTest::compareShowsTwelveRowsAndBothSides_data()
{
    QTest::addColumn<bool>("hasLongNames");
    QTest::addColumn<bool>("opensDetails");
    QTest::newRow("the example") << false << false;
    QTest::newRow("the example beside Details") << false << true;
    QTest::newRow("long names") << true << false;
    QTest::newRow("long names beside Details") << true << true;
}

void LayoutTest::compareShowsTwelveRowsAndBothSides()
{
    QFETCH(const bool, hasLongNames);
    QFETCH(const bool, opensDetails);
    WindowDriver driver;
    Scratch& scratch = driver.scratch();
    driver.drop(
        {hasLongNames ? scratch.write(QString(90, 'a') + ".json", longNamedRun(123'456)) : demoTrace("before")});
    driver.drop({hasLongNames ? scratch.write(QString(90, 'b') + ".json", longNamedRun(765'432)) : demoTrace("after")},
        nullptr, Qt::AlignRight);
    TablePanel& table = driver.table("comparison");
    if (opensDetails) {
        clickRow(table, 1);
    }
    QCOMPARE(driver.window().docks().at(1)->isVisible(), opensDetails);
    QCOMPARE(driver.window().size(), QSize(1366, 768));

    const TableView& view = *table.view();
    QVERIFY(view.model()->rowCount() >= 12);
    QVERIFY2(view.rowViewportPosition(11) + view.rowHeight(11) <= view.viewport()->height(),
        qPrintable(QString::number(view.viewport()->height())));
    // Only the example's ops have rates.
    const QString side = hasLongNames ? "@launches @ns" : "@launches @ns @tflops @gb_s";
    const QString sides = QString(side).replace("@", "base_") + ' ' + QString(side).replace("@", "cand_");
    QCOMPARE(columnsOnShow(view).join(' '),
        "kernel shape " + (opensDetails ? "base_ns cand_ns" : sides) + " delta_ns delta_pct verdict");
    QCOMPARE(driver.details().contains("A launches: "), opensDetails);
    QCOMPARE(view.horizontalScrollBar()->maximum(), 0);
}

void LayoutTest::compareLeadsWithASentenceAndKeyFigures()
{
    const auto runWith = [](double gemm) {
        return KinetoTrace()
            .launch("gemm", 0, gemm, "[[64, 32], [32, 8], []]")
            .launch("gemm", 2000, 40, "[[8, 8]]")
            .launch("relu", 3000, 60)
            .json();
    };
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", runWith(100))});
    driver.drop({driver.scratch().write("b.json", runWith(150))}, nullptr, Qt::AlignRight);
    QCOMPARE(driver.verdict(), "The work in scope takes the same time in A and B, but kernel time is 25.0% higher");
    VERIFY_CONTAINS(driver.keyFigures(), "Kernel time: 200 → 250 µs, +25.0%");
    VERIFY_CONTAINS(driver.keyFigures(), "Matched: 100%");

    driver.type("filter", "gemm");
    clickRow(driver.table("comparison"), 0);
    VERIFY_CONTAINS(driver.details(), "From speed: +50");
    clickButton(driver.window(), "Timeline");
    QCOMPARE(driver.window().workbench().currentPage(), "timeline");
    VERIFY_CONTAINS(driver.details(), "Duration: 150 µs");
}

void LayoutTest::theSentenceNamesTheTrueCause_data()
{
    QTest::addColumn<QByteArray>("baseline");
    QTest::addColumn<QByteArray>("candidate");
    QTest::addColumn<QString>("sentence");
    QTest::addColumn<QString>("topRow");
    const auto runOf = [](const std::vector<std::tuple<const char*, int, double>>& kernels) {
        KinetoTrace trace;
        for (int issued = 0; const auto& [name, count, duration] : kernels) {
            for (int launch = 0; launch < count; ++launch) {
                trace.launch(name, issued += 5000, duration);
            }
        }
        return trace.json();
    };
    const QString fewSamples = " (too few samples to rule out noise)";
    QTest::newRow("fewer launches, each longer")
        << runOf({{"gemm", 20, 100}}) << runOf({{"gemm", 10, 101}})
        << "No verdict: B makes fewer launches, but the runs may differ in length. Cut both to the same signposts, or "
           "choose step marks"
        << "gemm fewer";
    QTest::newRow("longer launches") << runOf({{"gemm", 20, 100}}) << runOf({{"gemm", 21, 150}})
                                     << "Kernel time is 57.5% higher in B, mostly in gemm" + fewSamples
                                     << "gemm slower";
    QTest::newRow("other kernels") << runOf({{"gemm", 1, 10}, {"relu", 2, 995}})
                                   << runOf({{"gemm", 1, 10}, {"gelu", 1, 990}})
                                   << "Kernel time is 50.0% lower in B, but the runs share few kernels" + fewSamples
                                   << "relu gone";
}

void LayoutTest::theSentenceNamesTheTrueCause()
{
    QFETCH(const QByteArray, baseline);
    QFETCH(const QByteArray, candidate);
    QFETCH(const QString, sentence);
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", baseline)});
    driver.drop({driver.scratch().write("b.json", candidate)}, nullptr, Qt::AlignRight);
    QCOMPARE(driver.verdict(), sentence);
    QTEST(shownCells(driver.table("comparison"), {"kernel", "verdict"}, 1), "topRow");
}

void LayoutTest::theHistogramCountsWhatTheTableCounts()
{
    // One call of the op launches two kernels in A, of 1 and 99 µs, and one of 110 µs in B.
    const QString event
        = R"({"ph": "X", "cat": "%1", "name": "%2", "pid": %3, "tid": %3, "ts": %4, "dur": %5, "args": {"correlation": %6, "device": 0}})";
    const auto runWith = [&](const std::vector<int>& durations) {
        KinetoTrace trace;
        trace.raw(event.arg("cpu_op", "aten::mm", "50", "0", "50", "0"));
        for (int launch = 1; const int duration : durations) {
            const QString number = QString::number(launch++);
            trace.raw(event.arg("cuda_runtime", "cudaLaunchKernel", "50", number + '0', "1", number));
            trace.raw(event.arg(
                "kernel", "k" + QString::number(duration), "0", number + "000", QString::number(duration), number));
        }
        return trace.json();
    };
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", runWith({1, 99}))});
    driver.drop({driver.scratch().write("b.json", runWith({110}))}, nullptr, Qt::AlignRight);
    QCOMPARE(shownCells(driver.table("comparison"), {"op", "base_ns", "cand_ns"}), "aten::mm 100 110");
    QStringList legend;
    for (const QAbstractSeries* series : driver.find<HistogramView>().findChild<ChartView*>()->chart()->series()) {
        legend << series->name();
    }
    QCOMPARE(legend.join(", "), "A: median 100 µs, B: median 110 µs");
}

void LayoutTest::aPageThatDoesNotApplySaysWhy()
{
    WindowDriver driver;
    driver.drop({demoTrace("before")});
    QStringList entries;
    const auto& list = driver.find<PageList>();
    for (int row = 0; row < list.count(); ++row) {
        entries << list.item(row)->text() + (list.item(row)->toolTip().isEmpty() ? "" : " (dimmed)");
    }
    VERIFY_CONTAINS(entries.join(", "), "This run, Overview, Timeline, Kernels, Ops (dimmed), LLO (dimmed)");
    VERIFY_CONTAINS(entries.join(", "), "Runs side by side, Compare (dimmed), Sweep (dimmed), More, SQL");

    driver.press(Qt::Key_4, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.find<QLabel>("whyNot").text(), "Drop a second trace");
    clickButton(driver.window(), "Choose a trace…");
    driver.answerFileDialog(demoTrace("after"));
    settle();
    VERIFY_CONTAINS(driver.verdict(), "A step takes 7.2% longer in B");
}

void LayoutTest::theBarPicksAndPairsRuns()
{
    WindowDriver driver;
    for (const char* name : {"a.json", "b.json", "c.json"}) {
        driver.drop({driver.scratch().write(name, runWithSteps(1))});
    }
    const RunSet& runs = driver.window().runs();
    const auto pickRun = [&](const char* button, const char* name) {
        QTimer::singleShot(0, [name] { clickInMenu({name}); });
        QTest::mouseClick(&driver.find<QToolButton>(button), Qt::LeftButton);
        settle();
    };
    pickRun("firstRun", "b.json");
    QCOMPARE(runs.active()->name(), "b.json");

    clickButton(driver.window(), "Compare with…");
    clickInMenu({"c.json"});
    QCOMPARE(driver.window().workbench().currentPage(), "compare");
    QCOMPARE(driver.textOf("firstRun") + ' ' + driver.textOf("secondRun"), "b.json c.json");
    pickRun("secondRun", "a.json");
    QCOMPARE(runs.baseline()->name() + ' ' + runs.candidate()->name(), "b.json a.json");
}

void LayoutTest::detailsOpenOnASelectionAndDoNotRepeatTheRow()
{
    WindowDriver driver;
    driver.drop({demoTrace("before"), demoTrace("after")});
    QDockWidget& dock = *driver.window().docks().at(1);
    QVERIFY(!dock.isVisible());
    clickRow(driver.table("comparison"), 0);
    QVERIFY(dock.isVisible() && dock.width() >= 340);
    VERIFY_CONTAINS(driver.details(), "From speed: ");
    QVERIFY2(!driver.details().contains("Verdict: ") && !driver.details().contains("A time: "),
        qPrintable(driver.details()));

    driver.press(Qt::Key_3, Qt::ControlModifier);
    QVERIFY(!dock.isVisible());
    clickRow(driver.table("launches"), 0);
    QVERIFY(dock.isVisible() && !driver.details().contains("Duration: "));
    driver.press(Qt::Key_2, Qt::ControlModifier);
    QVERIFY(dock.isVisible() && driver.details().contains("Duration: "));

    // Once the user has closed it, only a launch opens it again.
    dock.close();
    driver.press(Qt::Key_4, Qt::ControlModifier);
    clickRow(driver.table("comparison"), 1);
    QVERIFY(!dock.isVisible());
    driver.press(Qt::Key_Return);
    QVERIFY(dock.isVisible());
}

void LayoutTest::aStackIsAListOfFunctionsAndPlaces()
{
    const QString frame
        = R"({"ph": "X", "cat": "python_function", "name": "%1", "pid": 50, "tid": 50, "ts": %2, "dur": %3})";
    KinetoTrace trace;
    trace.raw(frame.arg("model/train.py(82): step", "1", "90"))
        .raw(frame.arg("model/layers.py(7): forward", "5", "50"));
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", trace.launch("gemm", 10, 5).json())});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("launches"), 0);
    VERIFY_CONTAINS(driver.details(), "forward: model/layers.py:7\nstep: model/train.py:82");
}

void LayoutTest::irOpensInAViewerWithSearch()
{
    WindowDriver driver;
    const QByteArray log = contentOf(fixture("triton-ndjson/plain.ndjson"))
                               .replace("module {", R"(module {\n  one\n  dot\n  two dot\n)");
    driver.drop({driver.scratch().write("log.ndjson", log)});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("launches"), 0);
    QTreeWidget& fields = *driver.window().docks().at(1)->findChild<QTreeWidget*>();
    const QTreeWidgetItem* item = fields.findItems("scale.ttir", Qt::MatchRecursive).value(0);
    QVERIFY(item != nullptr);
    QCOMPARE(item->parent()->text(0), "Source and IR");
    fields.scrollToItem(item);
    QTest::mouseClick(fields.viewport(), Qt::LeftButton, {}, fields.visualItemRect(item).center());
    settle();

    const auto& viewer = driver.find<TextViewer>();
    QVERIFY(viewer.width() > driver.window().width() * 3 / 4 && viewer.height() > driver.window().height() * 3 / 4);
    auto* search = viewer.findChild<QLineEdit*>();
    QTest::keyClicks(search, "dot");
    QCOMPARE(viewer.findChild<QLabel*>("matchCount")->text(), "1 of 2, line 3");
    QTest::keyClick(search, Qt::Key_Return);
    QCOMPARE(viewer.findChild<QLabel*>("matchCount")->text(), "2 of 2, line 4");
}

void LayoutTest::theOverviewSuitsAnyNumberOfSteps_data()
{
    QTest::addColumn<int>("steps");
    QTest::addColumn<QString>("firstFigure");
    QTest::addColumn<QString>("scope");
    QTest::newRow("none") << 0 << "Elapsed time: 500 µs (of the whole scope)" << "1 of 1 launch · kernel time 500 µs";
    QTest::newRow("one") << 1 << "Step time: 2 ms (the only step in scope)"
                         << "1 of 1 launch · 1 step · kernel time 500 µs";
    QTest::newRow("a thousand") << 1000 << "Step time: 2 ms (median of 1,000, up to 2 ms)"
                                << "1,000 of 1,000 launches · 1,000 steps · kernel time 500 ms";
}

void LayoutTest::theOverviewSuitsAnyNumberOfSteps()
{
    QFETCH(const int, steps);
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", runWithSteps(steps))});
    QTEST(driver.keyFigures().section('\n', 0, 0), "firstFigure");
    QTEST(driver.summary(), "scope");
    QVERIFY(!driver.find<BreakdownView>().dataText().isEmpty());
    QCOMPARE(shownCells(driver.table("largest-kernels"), {"kernel", "share_pct"}), "gemm 100.0%");
    QCOMPARE(driver.window().size(), QSize(1366, 768));
}

void LayoutTest::kernelTimeBesideAStepTimeIsThatOfAStep()
{
    KinetoTrace trace;
    trace.launch("warm", 0, 700).annotation("ProfilerStep#1", 2000, 2000).annotation("ProfilerStep#2", 4000, 2000);
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", trace.launch("gemm", 2001, 100).launch("gemm", 4001, 120).json())});
    VERIFY_CONTAINS(driver.keyFigures(), "Mean kernel time a step: 110 µs (700 µs more lie outside the steps)");
}

void LayoutTest::aLogWithoutTimesHasNoEmptyCards()
{
    WindowDriver driver;
    for (const char* file : {"triton-ndjson/autotune.ndjson", "tt-xla-op-by-op/several-tests.json"}) {
        driver.drop({fixture(file)});
        driver.press(Qt::Key_1, Qt::ControlModifier);
        VERIFY_CONTAINS(
            driver.keyFigures(), driver.window().runs().all().size() == 1 ? "Autotune trials: " : "Passed: ");
        QVERIFY(!driver.window().findChild<BreakdownView*>()->isVisible());
        for (const TableView* view : driver.window().findChildren<TableView*>()) {
            QVERIFY2(!view->isVisible() || view->model()->rowCount() > 0, qPrintable(view->accessibleName()));
        }
    }
}

void LayoutTest::aMeshNamesItsSlowChips()
{
    // Chips 2 and 3 take 50% longer for the matmul. The others wait for them in the collective, so all totals are
    // equal.
    QByteArray report = "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE ID,HOST START TS,DEVICE KERNEL DURATION [ns]\n";
    for (int call = 0; call < 8; ++call) {
        const bool isSlow = call % 4 >= 2;
        const int duration = call < 4 ? 2000 + 1000 * static_cast<int>(isSlow) : 1500 - 1000 * static_cast<int>(isSlow);
        report += QStringLiteral("%1,tt_dnn_device,%2,%3,%4,%5\n")
                      .arg(call < 4 ? "Matmul" : "AllGatherAsyncDeviceOperation")
                      .arg(call)
                      .arg(call % 4)
                      .arg(call * 1'000'000)
                      .arg(duration)
                      .toUtf8();
    }
    WindowDriver driver;
    driver.drop({driver.scratch().write("ops.csv", report)});
    const QString findings = driver.find<QLabel>("findings").text();
    VERIFY_CONTAINS(
        findings, "Chips 2..3 are 50% slower than chips 0..1: 3 µs against 2 µs without collectives, mostly in Matmul");
    QVERIFY(!findings.contains("idle") && !driver.keyFigures().contains("idle") && !driver.shows("gaps"));
}

const bool hasLayout = registerSuite<LayoutTest>("layout");

} // namespace kernlane::test

#include "layout_test.moc"

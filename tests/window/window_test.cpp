#include "app/gui/pages/workbench.h"
#include "app/gui/runs/load_queue.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/histogram_view.h"
#include "views/timeline/timeline_view.h"

#include <QAreaSeries>
#include <QChartView>
#include <QLineSeries>
#include <QtWidgets>

#include <sys/stat.h>

namespace kernlane::test {

class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init();
    void theWholeJob();
    void aDropLandsAnywhere();
    void badInputLosesNothing();
    void aBadScopeIsExplainedInPlace();
    void pickingARangeFillsBothEnds();
    void linkedScopesGoByPositionWhereStepsDiffer();
    void filesArriveByDialogAndAreRemembered();
    void settingsOfFormatOneStillOpen();
    void theExampleOpensOnItsComparison();
    void anExportNeverReplacesAnOpenTrace();
    void aSlowLoadShowsProgressAndCanBeCancelled();
    void aTritonLaunchShowsArgumentsDifferencesAndIr();
};

namespace {

/// A warm-up and a cool-down around the measured part, in which `gemm` takes `gemm` µs at its larger shape.
QByteArray measuredRun(double gemm, const QString& activation, int rank = 0)
{
    return KinetoTrace()
        .rank(rank)
        .launch("gemm", 0, 500, "[[64, 64]]")
        .instant("start", 600)
        .launch("gemm", 610, gemm, "[[64, 64]]")
        .launch("gemm", 700, 5, "[[8, 8]]")
        .launch(activation, 800, 3, "[[64]]")
        .instant("stop", 900)
        .launch("cleanup", 910, 70)
        .json();
}

QByteArray steppedRun(int firstStep)
{
    KinetoTrace trace;
    for (int i = 0; i < 3; ++i) {
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(firstStep + i), i * 100, 100)
            .launch("gemm", i * 100 + 1, 10 + i);
    }
    return trace.json();
}

/// The sum of the bars' heights, for each set of bars.
QList<double> launchesInChart(const QChartView& view)
{
    QList<double> counts;
    for (QAbstractSeries* series : view.chart()->series()) {
        if (const auto* bars = qobject_cast<QAreaSeries*>(series)) {
            counts << 0;
            for (const QPointF& corner : bars->upperSeries()->points()) {
                counts.back() += corner.y() / 2;
            }
        }
    }
    return counts;
}

} // namespace

void WindowTest::init()
{
    QTest::failOnWarning(QRegularExpression("^(?!This plugin does not support|QStandardPaths)"));
}

void WindowTest::theWholeJob()
{
    WindowDriver driver;
    const QString before = driver.scratch().write("before.tar.gz",
        gzipped(tarOf(
            {{"0.json", measuredRun(10, "relu", 0)}, {"1.json", measuredRun(12, "relu", 1)}, {"notes.txt", "hello"}})));
    const QString after = driver.scratch().write(
        "after.zip", zipOf({{"0.json", measuredRun(30, "gelu", 0)}, {"1.json", measuredRun(36, "gelu", 1)}}));

    driver.drop({before});
    QCOMPARE(driver.summary(), "10 of 10 launches · kernel time 1.178 ms");
    VERIFY_CONTAINS(driver.banner(), "notes.txt: skipped");
    driver.showTab("Files");
    QCOMPARE(shownCells(driver.table("files"), {"rank", "launches"}), "0 5 | 1 5");

    driver.pick("start", "start@0");
    driver.pick("stop", "stop@0");
    QCOMPARE(driver.summary(), "6 of 10 launches · kernel time 38 µs");

    driver.press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(shownCells(driver.table("kernels"), {"kernel", "launches", "total_ns"}), "gemm 4 32.0 | relu 2 6.00");
    clickRow(driver.table("kernels"), 1);
    QCOMPARE(launchesInChart(driver.find<QChartView>()), QList<double>{2});
    clickRow(driver.table("kernels"), 0);
    QCOMPARE(shownCells(driver.table("launches"), {"launch", "rank", "duration_ns"}),
        "1 0 10.0 | 2 0 5.00 | 4 1 12.0 | 5 1 5.00");
    QCOMPARE(launchesInChart(driver.find<QChartView>()), QList<double>{4});

    clickRow(driver.table("launches"), 2);
    VERIFY_CONTAINS(driver.details(), "Issued by: op_gemm");
    driver.press(Qt::Key_Return);
    VERIFY_CONTAINS(driver.details(), "Duration: 12 µs");
    VERIFY_CONTAINS(driver.details(), "Shape: 64×64");
    const TimelineView& timeline = driver.find<TimelineView>();
    const SliceRef selected = timeline.scene()->selected().value_or(SliceRef());
    QCOMPARE(selected.source, 1U);
    const TimeRange time = timeline.scene()->timeOf(selected);
    QCOMPARE(exactText(time.length()), "12000");
    QVERIFY(timeline.frame().xOf(time.begin) > timeline.frame().labelWidth);
    QVERIFY(timeline.frame().xOf(time.end) < timeline.width());

    driver.drop({after}, nullptr, Qt::AlignRight);
    TablePanel& comparison = driver.table("comparison");
    VERIFY_CONTAINS(driver.textOf("comparisonHeadline"), "38 µs → 82 µs (+115.8%)");
    QCOMPARE(shownCells(comparison, {"kernel", "shape", "delta_ns", "verdict"}),
        "gemm 64×64 +44.0 noise | gelu 64 +6.00 new | relu 64 -6.00 gone | gemm 8×8 0 same");
    clickButton(driver.window(), "Launches");
    comparison.setFocus();
    QCOMPARE(shownCells(driver.table("baseline-launches"), {"duration_ns"}), "10.0 | 12.0");
    QCOMPARE(shownCells(driver.table("candidate-launches"), {"duration_ns"}), "30.0 | 36.0");
    QCOMPARE(launchesInChart(*driver.find<HistogramView>().findChild<QChartView*>()), (QList<double>{2, 2}));
    QCOMPARE(
        driver.exportCurrentTable(), run({"compare", before, after, "--signposts", "--format", "csv"}).out.toUtf8());

    QTest::keyClicks(comparison.findChild<QLineEdit*>(), "GE");
    clickHeader(comparison, "shape");
    QCOMPARE(QString(driver.exportCurrentTable()).remove(QRegularExpression(",(verdict|new|noise|same).*\n")),
        "kernel,shape,base_launches,cand_launches,base_ns,cand_ns,delta_ns,delta_pct,count_effect_ns,speed_effect_ns"
        "gelu,64,,2,,6000,6000,,6000,0"
        "gemm,\"64,64\",2,2,22000,66000,44000,200,0,44000"
        "gemm,\"8,8\",2,2,10000,10000,0,0,0,0");
    VERIFY_CONTAINS(driver.window().statusBar()->currentMessage(), "Wrote 3 rows");
}

void WindowTest::aDropLandsAnywhere()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("1.json", steppedRun(1))});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    driver.drop({driver.scratch().write("2.json", steppedRun(1))}, &driver.find<QChartView>());
    QCOMPARE(driver.window().runs().all().size(), 2U);
    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.drop({driver.scratch().write("3.json", steppedRun(1))}, &driver.find<QLineEdit>("trackFilter"));
    QCOMPARE(driver.window().runs().all().size(), 3U);
    QCOMPARE(driver.textOf("trackFilter"), "");

    driver.drop({driver.scratch().path("1.json")});
    QCOMPARE(driver.window().runs().all().size(), 3U);
    QCOMPARE(driver.window().runs().active()->name(), "1.json");
}

void WindowTest::badInputLosesNothing()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("good.json", steppedRun(1))});
    driver.type("steps", "2");
    driver.drop({driver.scratch().write("empty.json", ""), driver.scratch().write("<b>odd.txt", "text")});
    VERIFY_CONTAINS(driver.banner(), "empty.json: the file is empty");
    VERIFY_CONTAINS(driver.banner(), "<b>odd.txt: not a trace");
    QCOMPARE(driver.summary(), "1 of 3 launches · 1 step · kernel time 11 µs");

    driver.drop({fixture("chrome-json/cut-mid-event.json")});
    VERIFY_CONTAINS(driver.banner(), "cut short");
    VERIFY_CONTAINS(driver.summary(), "2 of 2 launches");
    QCOMPARE(driver.window().runs().all().size(), 2U);
}

void WindowTest::aBadScopeIsExplainedInPlace()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("run.json", measuredRun(10, "relu"))});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    driver.type("filter", "/^re/");
    driver.type("range", "soon");
    VERIFY_CONTAINS(driver.find<QLabel>("scopeError").text(), "1.5ms..2s");
    QCOMPARE(shownCells(driver.table("kernels"), {"kernel"}), "relu");

    clickButton(driver.window(), "Reset");
    driver.type("start", "strat");
    VERIFY_CONTAINS(driver.summary(), "No signpost \"strat\"");
    QCOMPARE(shownCells(driver.table("kernels"), {"kernel"}), "");

    driver.pick("start", "stop@0");
    QCOMPARE(shownCells(driver.table("kernels"), {"kernel"}), "cleanup");
    driver.openScopeForm();
    QCOMPARE(driver.find<QComboBox>("stop").findData("start@0", Qt::EditRole), -1);
}

void WindowTest::pickingARangeFillsBothEnds()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("run.json", steppedRun(1))});
    driver.pick("start", "ProfilerStep#2@0");
    QCOMPARE(driver.textOf("stop"), "ProfilerStep#2@0");
    VERIFY_CONTAINS(driver.summary(), "kernel time 11 µs");
}

void WindowTest::linkedScopesGoByPositionWhereStepsDiffer()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", steppedRun(1)), driver.scratch().write("b.json", steppedRun(101))});
    driver.type("steps", "2..3");
    const RunSet& runs = driver.window().runs();
    QVERIFY(runs.candidate()->scope().steps == (StepRange{102, 103}));

    clickButton(driver.window(), "Same scope");
    driver.type("steps", "1");
    VERIFY_CONTAINS(driver.textOf("comparisonHeadline"), "10 µs → 11.5 µs (+15.0%)");
    clickButton(driver.window(), "Swap A and B");
    VERIFY_CONTAINS(driver.textOf("comparisonHeadline"), "11.5 µs → 10 µs (-13.0%)");
}

void WindowTest::filesArriveByDialogAndAreRemembered()
{
    WindowDriver driver;
    const QString path = driver.scratch().write("run.json", steppedRun(1));
    driver.press(Qt::Key_O, Qt::ControlModifier);
    driver.answerFileDialog(path);
    VERIFY_CONTAINS(driver.summary(), "3 of 3 launches");

    driver.press(Qt::Key_W, Qt::ControlModifier);
    const QListWidget& recent = driver.find<QListWidget>();
    QCOMPARE(recent.item(0)->text(), path);
    QTest::mouseClick(recent.viewport(), Qt::LeftButton, {}, recent.visualItemRect(recent.item(0)).center());
    settle();
    VERIFY_CONTAINS(driver.summary(), "3 of 3 launches");
}

void WindowTest::settingsOfFormatOneStillOpen()
{
    Scratch scratch;
    const Settings settings(
        scratch.write("settings.ini", "[General]\nrecentFiles=/a/one.json, /b/two.zip\nversion=1\n"));
    QCOMPARE(settings.recentFiles(), (QStringList{"/a/one.json", "/b/two.zip"}));
}

void WindowTest::theExampleOpensOnItsComparison()
{
    WindowDriver driver;
    clickButton(driver.window(), "Try an example");
    QCOMPARE(shownCells(driver.table("comparison"), {"kernel", "shape"}, 1), "gemm_bf16_128x128 4096×4096 · 4096×1024");
    VERIFY_CONTAINS(driver.summary(), "A  before (synthetic)");
}

void WindowTest::anExportNeverReplacesAnOpenTrace()
{
    WindowDriver driver;
    const QString path = driver.scratch().write("ops.csv", contentOf(fixture("tt-ops-csv/trace-replay.csv")));
    driver.drop({path});
    driver.press(Qt::Key_E, Qt::ControlModifier);
    driver.find<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
    driver.answerFileDialog(path);
    VERIFY_CONTAINS(driver.banner(), "it is an input");
    QCOMPARE(contentOf(path), contentOf(fixture("tt-ops-csv/trace-replay.csv")));
}

void WindowTest::aSlowLoadShowsProgressAndCanBeCancelled()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("open.json", steppedRun(1))});
    // A pipe keeps the load waiting for as long as the test likes.
    QFile pipe(driver.scratch().path("pipe"));
    QCOMPARE(mkfifo(pipe.fileName().toUtf8().constData(), 0600), 0);
    driver.window().openPaths({pipe.fileName()});
    QVERIFY(pipe.open(QFile::WriteOnly));
    auto* queue = driver.window().findChild<LoadQueue*>();
    QTRY_VERIFY(queue->isVisible());

    QTest::mouseClick(queue->findChild<QToolButton*>(), Qt::LeftButton);
    pipe.write(steppedRun(1));
    pipe.close();
    settle();
    QVERIFY(!queue->isVisible());
    QCOMPARE(driver.window().runs().all().size(), 1U);
    QCOMPARE(driver.banner(), "");
}

void WindowTest::aTritonLaunchShowsArgumentsDifferencesAndIr()
{
    WindowDriver driver;
    driver.drop({fixture("triton-ndjson/plain.ndjson")});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    clickRow(driver.table("launches"), 1);
    VERIFY_CONTAINS(driver.details(), "shape: [64,32]");
    VERIFY_CONTAINS(driver.details(), "Differs between launches: \ngrid: [4]  |  [8,2]\n");
    VERIFY_CONTAINS(driver.details(), "scale.ttir: ");
    VERIFY_CONTAINS(driver.details(), "num_stages: 2");
}

const bool hasWindow = registerSuite<WindowTest>("window");

} // namespace kernlane::test

#include "window_test.moc"

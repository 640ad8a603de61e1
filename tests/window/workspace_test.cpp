#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/timeline_page.h"
#include "app/gui/workspace/workspace_file.h"
#include "model/base/errors.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/common/kept_state.h"

#include <QtWidgets>

namespace kernlane::test {

using namespace std::chrono_literals;

class WorkspaceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void allComesBackFromAnotherFolder();
    void versionOneOpens();
    void aMovedTraceIsAskedForAndNotForgotten();
    void chosenLaunchesAndRulesComeBack();
    void aChangedTraceGivesANotice();
    void oneRunOfAnArchiveComesBackAlone();
    void badFilesAreExplained_data();
    void badFilesAreExplained();
    void savingNeverReplacesATrace();
    void quittingAsksOnlyIfWorkWouldBeLost();
    void closingARunAsksAboutItsSignposts();
    void savingAsksIfTheFileChanged();
    void quittingAsksAboutARunningExport();
};

namespace {

QByteArray savedTrace(double gemm)
{
    return KinetoTrace()
        .launch("warm", 0, 10)
        .instant("start", 200)
        .launch("gemm", 300, gemm)
        .launch("norm", 400, 20)
        .instant("stop", 500)
        .json();
}

void saveWorkspace(WindowDriver& driver, const QString& path)
{
    driver.press(Qt::Key_S, Qt::ControlModifier);
    driver.answerFileDialog(path);
}

void addMark(WindowDriver& driver, const QString& name)
{
    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.press(Qt::Key_M);
    driver.answerDialog(name);
}

/// B is saved with a scope, a label, a signpost, a pinned track and a zoom, and the kernels with their arrangement.
void arrangeAndSave(Scratch& scratch)
{
    WindowDriver driver;
    driver.drop({scratch.write("old/traces/a.json", savedTrace(100))});
    driver.drop({scratch.write("old/traces/b b.json", savedTrace(150))}, nullptr, Qt::AlignRight);
    clickButton(driver.window(), "Same scope");
    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.pick("start", "start@0");
    driver.press(Qt::Key_F2);
    driver.answerDialog("tuned");
    TimelineView& view = *driver.window().workbench().timeline().view();
    const SliceRef gemm{0, *view.scene()->trace().launch({0, 1}).slice};
    view.choose(gemm);
    view.setFocus();
    driver.press(Qt::Key_P);
    driver.press(Qt::Key_F);
    addMark(driver, "the <slow> one");

    driver.press(Qt::Key_7, Qt::ControlModifier);
    driver.window().workbench().sql().runInEditor("SELECT 42");
    QTimer::singleShot(0, [] { clickInMenu({"Save this query"}); });
    clickButton(driver.window(), "Saved");
    driver.answerDialog("answer");

    driver.press(Qt::Key_3, Qt::ControlModifier);
    TablePanel& kernels = driver.table("kernels");
    WindowDriver::choose(*kernels.findChild<QComboBox*>(), "Family");
    useCellMenu(kernels, 0, "launches", {"Columns", "Mean"});
    useCellMenu(kernels, 0, "total_ns", {"Column Total", "Sort ascending"});
    useCellMenu(kernels, 0, "total_ns", {"Column Total", "Move to the front"});
    useCellMenu(kernels, 0, "launches", {"Keep rows"});
    driver.window().docks().front()->close();
    saveWorkspace(driver, scratch.path("old/work.kernlane"));
}

void checkArrangement(WindowDriver& driver)
{
    QCOMPARE(driver.banner(), "");
    const RunSet& runs = driver.window().runs();
    QCOMPARE(runs.all().size(), 2U);
    QCOMPARE(runs.baseline()->name(), "a.json");
    QCOMPARE(runs.active()->name(), "tuned");
    QVERIFY(runs.active() == runs.candidate());
    QVERIFY(driver.summary().startsWith("2 of 3 launches"));
    QVERIFY(runs.active()->marks() == (std::vector<UserMark>{{"the <slow> one", {1300us, 1450us}}}));
    QVERIFY(!driver.window().docks().front()->isVisible());
    QCOMPARE(driver.window().workbench().sql().savedQueries().value("answer"), "SELECT 42");

    const TablePanel& kernels = driver.table("kernels");
    QCOMPARE(shownCells(kernels, {"family", "total_ns"}), "norm 20.0 | gemm 150");
    const Table& table = kernels.view()->shown().table;
    QCOMPARE(table.columns[kernels.view()->visibleColumns().front()].name, "total_ns");
    QVERIFY(kernels.view()->columnChoices().hidden == std::set<std::string>{"mean_ns"});
    QCOMPARE(kernels.arrangement().filters.at("launches"), "=1");

    driver.press(Qt::Key_2, Qt::ControlModifier);
    const TimelineView& view = *driver.window().workbench().timeline().view();
    QCOMPARE(view.scene()->pinned().size(), 1U);
    QVERIFY(view.scene()->selectedTime() == (TimeRange{1300us, 1450us}));
    // F gives the selection four fifths of the width.
    QVERIFY(std::chrono::abs(view.timeOnShow().length() - 187500ns) < 1us);
    QVERIFY(view.timeOnShow().contains(1300us) && view.timeOnShow().contains(1450us));
    driver.press(Qt::Key_4, Qt::ControlModifier);
    QVERIFY(runs.baseline()->scope() == Scope());
}

} // namespace

void WorkspaceTest::allComesBackFromAnotherFolder()
{
    Scratch scratch;
    arrangeAndSave(scratch);
    QVERIFY(QDir(scratch.path()).rename("old", "new"));
    WindowDriver driver;
    driver.drop({scratch.path("new/work.kernlane")});
    checkArrangement(driver);
    QCOMPARE(driver.window().settings().recentFiles().value(0), scratch.path("new/work.kernlane"));
    driver.drop({scratch.path("new/work.kernlane")}, nullptr, Qt::AlignRight);
    checkArrangement(driver);
}

void WorkspaceTest::versionOneOpens()
{
    WindowDriver driver;
    driver.drop({fixture("workspace/version-1.kernlane")});
    // Every control that the file names is still there, and takes its value. Sizes follow the window.
    const QJsonObject saved
        = QJsonDocument::fromJson(contentOf(fixture("workspace/version-1.kernlane")))["controls"].toObject();
    const QJsonObject restored = QJsonDocument::fromJson(keptState(driver.window()).dump().c_str()).object();
    QCOMPARE(saved.size(), 46);
    for (const QString& key : saved.keys()) {
        // The Overview and Compare have other panes than these sizes were made for.
        if (key.startsWith("overview/splitter") || key.startsWith("compare/splitter")) {
            continue;
        }
        QVERIFY2(restored.contains(key) && (key.contains("splitter") || restored[key] == saved[key]), qPrintable(key));
    }
    checkArrangement(driver);
}

void WorkspaceTest::aMovedTraceIsAskedForAndNotForgotten()
{
    Scratch scratch;
    arrangeAndSave(scratch);
    QVERIFY(QFile::rename(scratch.path("old/traces/b b.json"), scratch.path("renamed.json")));
    {
        WindowDriver driver;
        driver.drop({scratch.path("old/work.kernlane")});
        VERIFY_CONTAINS(driver.banner(), "b b.json: the workspace needs this missing file");
        QCOMPARE(driver.window().runs().all().size(), 1U);
        driver.press(Qt::Key_S, Qt::ControlModifier);
        VERIFY_CONTAINS(driver.window().statusBar()->currentMessage(), "Saved");
    }
    WindowDriver driver;
    driver.drop({scratch.path("old/work.kernlane")});
    clickButton(driver.window(), "Locate…");
    driver.answerFileDialog(scratch.path("renamed.json"));
    checkArrangement(driver);
}

void WorkspaceTest::chosenLaunchesAndRulesComeBack()
{
    Scratch scratch;
    const QString trace = scratch.write(
        "t.json", R"([{"ph": "X", "cat": "tile", "name": "swap", "pid": 1, "tid": 1, "ts": 10, "dur": 30}])");
    const QString rules = scratch.write("rules.txt", "communication kernel swap\n");
    {
        WindowDriver driver;
        driver.window().open({.paths = {trace.toStdString()}, .choices = {{"tile"}, rules.toStdString()}});
        settle();
        saveWorkspace(driver, scratch.path("work.kernlane"));
    }
    WindowDriver driver;
    driver.drop({scratch.path("work.kernlane")});
    const Trace& opened = *driver.window().runs().active()->trace();
    QCOMPARE(opened.launchCount(), 1U);
    QVERIFY(opened.launch({0, 0}).kind == LaunchKind::Communication);

    QVERIFY(QFile::remove(rules));
    WindowDriver without;
    without.drop({scratch.path("work.kernlane")});
    QVERIFY(without.window().runs().all().empty());
    QVERIFY(without.banner().contains("rules.txt: the rules file cannot be read"));
}

void WorkspaceTest::aChangedTraceGivesANotice()
{
    Scratch scratch;
    arrangeAndSave(scratch);
    scratch.write("old/traces/b b.json", savedTrace(170));
    WindowDriver driver;
    driver.drop({scratch.path("old/work.kernlane")});
    VERIFY_CONTAINS(driver.banner(), "b b.json: it has changed since the workspace was saved");
    QVERIFY(!driver.banner().contains("a.json"));
    QCOMPARE(shownCells(driver.table("kernels"), {"total_ns"}), "20.0 | 170");
}

void WorkspaceTest::oneRunOfAnArchiveComesBackAlone()
{
    Scratch scratch;
    {
        WindowDriver driver;
        driver.drop({scratch.write("ci.zip", zipOf({{"a.json", savedTrace(100)}, {"b.json", savedTrace(150)}}))});
        driver.runCommand("split into runs");
        driver.window().runs().activate(driver.window().runs().candidate());
        driver.press(Qt::Key_W, Qt::ControlModifier);
        saveWorkspace(driver, scratch.path("one.kernlane"));
    }
    WindowDriver driver;
    driver.drop({scratch.path("one.kernlane")});
    QCOMPARE(driver.window().runs().all().size(), 1U);
    VERIFY_CONTAINS(driver.window().runs().active()->summary(), "kernel time 130 µs");
}

void WorkspaceTest::badFilesAreExplained_data()
{
    QTest::addColumn<QByteArray>("rest");
    QTest::addColumn<QString>("message");
    QTest::newRow("newer") << QByteArray(R"("version": 2})") << "format version 2";
    QTest::newRow("cut") << QByteArray("\n\"version\": 1,\n\"runs\": [") << "line 3: the workspace is damaged";
    QTest::newRow("no sources") << QByteArray(R"("version": 1, "runs": [{}]})") << "run 1: the run has no";
    QTest::newRow("bad scope") << QByteArray(
        R"("version": 1, "runs": [{"sources": [{"path": "x"}], "scope": {"steps": "a"}}]})")
                               << "is not a step";
}

void WorkspaceTest::badFilesAreExplained()
{
    QFETCH(const QByteArray, rest);
    QFETCH(const QString, message);
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", savedTrace(100))});
    driver.drop({driver.scratch().write("bad.txt", "\xEF\xBB\xBF{\"about\": \"kernlane workspace\", " + rest)});
    VERIFY_CONTAINS(driver.banner(), "bad.txt: ");
    VERIFY_CONTAINS(driver.banner(), message);
    QCOMPARE(driver.window().runs().all().size(), 1U);
}

void WorkspaceTest::savingNeverReplacesATrace()
{
    Scratch scratch;
    const QString trace = scratch.write("a.json", savedTrace(100));
    QVERIFY_THROWS_EXCEPTION(
        OutputError, writeWorkspace({}, trace.toStdString(), {{std::filesystem::path(trace.toStdString())}}));
    QCOMPARE(contentOf(trace), savedTrace(100));
}

void WorkspaceTest::quittingAsksOnlyIfWorkWouldBeLost()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", savedTrace(100))});
    driver.pick("start", "start@0");
    QVERIFY(driver.window().close());

    driver.window().show();
    addMark(driver, "mine");
    driver.press(Qt::Key_Q, Qt::ControlModifier);
    clickButton(driver.find<QMessageBox>(), "Cancel");
    QVERIFY(driver.window().isVisible());
    driver.press(Qt::Key_Q, Qt::ControlModifier);
    clickButton(driver.find<QMessageBox>(), "Save");
    driver.answerFileDialog(driver.scratch().path("work"));
    QVERIFY(!driver.window().isVisible());
    QVERIFY(contentOf(driver.scratch().path("work.kernlane")).contains("\"mine\""));
}

void WorkspaceTest::closingARunAsksAboutItsSignposts()
{
    WindowDriver driver;
    const QString trace = driver.scratch().write("a.json", savedTrace(100));
    for (const QString answer : {"Discard", "Save"}) {
        driver.drop({trace});
        addMark(driver, "mine");
        driver.press(Qt::Key_W, Qt::ControlModifier);
        clickButton(driver.find<QMessageBox>(), "Cancel");
        QCOMPARE(driver.window().runs().active()->marks().size(), 1U);
        driver.press(Qt::Key_W, Qt::ControlModifier);
        clickButton(driver.find<QMessageBox>(), answer);
        if (answer == "Save") {
            driver.answerFileDialog(driver.scratch().path("work"));
        }
        QVERIFY(driver.window().runs().all().empty());
    }
    // What a workspace holds is not lost.
    driver.drop({driver.scratch().path("work.kernlane")});
    QCOMPARE(driver.window().runs().active()->marks().size(), 1U);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QVERIFY(driver.window().runs().all().empty());
}

void WorkspaceTest::savingAsksIfTheFileChanged()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", savedTrace(100))});
    const QString path = driver.scratch().path("work.kernlane");
    saveWorkspace(driver, path);
    addMark(driver, "mine");
    driver.press(Qt::Key_S, Qt::ControlModifier);
    const QByteArray theirs = contentOf(path).replace("mine", "ours");
    QVERIFY(theirs.contains("ours"));

    driver.scratch().write("work.kernlane", theirs);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    clickButton(driver.find<QMessageBox>(), "Cancel");
    QCOMPARE(contentOf(path), theirs);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    clickButton(driver.find<QMessageBox>(), "Overwrite");
    QVERIFY(contentOf(path).contains("mine"));
}

void WorkspaceTest::quittingAsksAboutARunningExport()
{
    for (const QString answer : {"Quit when it is done", "Abandon it"}) {
        WindowDriver driver;
        driver.drop({driver.scratch().write("a.json", savedTrace(100))});
        driver.runCommand("export the scope");
        // An export is under way until its result has come through the event loop.
        const QString path = driver.scratch().path("out.sqlite");
        auto& dialog = driver.find<QFileDialog>();
        Q_EMIT dialog.fileSelected(path);
        dialog.reject();
        QVERIFY(!driver.window().close());
        clickButton(driver.find<QMessageBox>(), answer);
        QTRY_VERIFY(!driver.window().isVisible());
        QVERIFY(answer == "Abandon it" || contentOf(path).startsWith("SQLite"));
    }
}

const bool hasWorkspace = registerSuite<WorkspaceTest>("workspace");

} // namespace kernlane::test

#include "workspace_test.moc"

#include "app/gui/shell/exporter.h"
#include "model/base/errors.h"
#include "model/files/output_file.h"
#include "model/sql/connection.h"
#include "parsers/loading/loader.h"
#include "tests/support/command.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"

#include <QtWidgets>

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace kernlane::test {

/// Whatever befalls an export or an input, the user's files stay whole.
class NothingLostTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aFullDiskOrASignalLeavesTheOldFile_data();
    void aFullDiskOrASignalLeavesTheOldFile();
    void aFullDiskOrAKillLeavesTheOldLloTable();
    void aFullDiskOrCancelInTheWindowLeavesTheOldFile();
    void cancelHoldsUntilTheFileIsReplaced();
    void aProtectedFileOrOneInUseStays();
    void noOutputReplacesAnInput();
    void noExportOfTheWindowReplacesAnInput();
    void anInputWhoseNameIsNoUtf8Stays_data();
    void anInputWhoseNameIsNoUtf8Stays();
    void aDamagedTraceInAnInputFolderStays();
    void aFileThatShrinksWhileItIsReadIsTold_data();
    void aFileThatShrinksWhileItIsReadIsTold();
    void anOpenRunOutlivesItsFile();
    void aClosedPipeEndsQuietly();
    void anInterruptEndsAQuery();
    void anInterruptLeavesNoWorkingCopy();
};

namespace {

constexpr rlim_t bytesThatFit = 100;

/// The real program. `prepare` runs in its process first. After a signal, the exit code is that signal, negated.
Outcome runPrepared(const QStringList& arguments, const std::function<void()>& prepare)
{
    QProcess process;
    process.setChildProcessModifier(prepare);
    process.start(KERNLANE_PROGRAM, arguments);
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -process.exitCode(),
        process.readAllStandardOutput(), process.readAllStandardError()};
}

/// Returns the limit that held before.
rlim_t limitFileSize(rlim_t bytes)
{
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlim_t before = std::exchange(limit.rlim_cur, bytes);
    setrlimit(RLIMIT_FSIZE, &limit);
    return before;
}

/// The kernel sends the signal at the first such event on the file, or in the folder, so no timing is involved.
std::function<void()> signalOn(std::uint32_t event, const QString& path, int number)
{
    return [event, number, name = path.toStdString()] {
        static_cast<void>(std::signal(number, SIG_DFL));
        const int watch = inotify_init();
        inotify_add_watch(watch, name.c_str(), event | IN_ONESHOT);
        fcntl(watch, F_SETOWN, getpid());
        fcntl(watch, F_SETSIG, number);
        fcntl(watch, F_SETFL, O_ASYNC);
    };
}

QString namesIn(const QString& folder) { return QDir(folder).entryList(QDir::Files | QDir::Hidden).join(' '); }

/// The words in capitals stand for inputs.
QStringList commandWith(const QString& words, const QString& trace)
{
    return words.split(' ')
        .replaceInStrings("TRACE", trace)
        .replaceInStrings("LLO", fixture("tpu-llo/synthetic-llo.xplane.pb"))
        .replaceInStrings("PAIR", fixture("shape-comparison/ties"));
}

struct WindowOutput {
    const char* command;
    const char* file;
};

constexpr std::array<WindowOutput, 6> windowExports{
    {{"export table", "out.csv"}, {"export the scope", "out.sqlite"}, {"export the scope", "out.json"},
        {"export the scope", "out.json.gz"}, {"save picture", "out.png"}, {"save picture", "out.svg"}}};

void askToWrite(WindowDriver& driver, const char* command)
{
    driver.runCommand(command);
    driver.find<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
}

QByteArray twoLaunches() { return KinetoTrace().launch("gemm", 0, 5, "[[4]]").launch("gemm", 9, 7, "[[4]]").json(); }

/// What the loader says of a file that is cut to `size` once its reading has begun.
QString complaintsAboutShrinking(const QString& path, qint64 size)
{
    const LoadResult loaded
        = load({{path.toStdString()}}, {.onProgress = [&](const LoadProgress&) { QFile::resize(path, size); }});
    std::vector<Notice> notices = loaded.skipped;
    for (const LoadedFile& file : loaded.files) {
        std::ranges::copy(file.source.diagnostics.notices(), std::back_inserter(notices));
    }
    QStringList complaints;
    std::ranges::transform(loaded.errors, std::back_inserter(complaints), QString::fromStdString);
    for (const Notice& notice : notices) {
        complaints << (notice.severity == Severity::Warning ? QStringList(QString::fromStdString(notice.text()))
                                                            : QStringList());
    }
    return complaints.join('\n');
}

} // namespace

void NothingLostTest::aFullDiskOrASignalLeavesTheOldFile_data()
{
    QTest::addColumn<QString>("command");

    QTest::newRow("out.csv") << "kernels TRACE -o";
    QTest::newRow("out.txt") << "kernels TRACE -o";
    QTest::newRow("table.json") << "launches TRACE -o";
    QTest::newRow("out.md") << "compare TRACE TRACE -o";
    QTest::newRow("out.sqlite") << "export TRACE -o";
    QTest::newRow("out.json") << "export TRACE -o";
    QTest::newRow("out.json.gz") << "export TRACE -o";
    QTest::newRow("shapes.csv") << "shape-compare --tc-trace PAIR/tc_trace.json --prof-trace PAIR/prof.csv --output";
    QTest::newRow("out.png") << "open TRACE --screenshot";
}

void NothingLostTest::aFullDiskOrASignalLeavesTheOldFile()
{
    QFETCH(const QString, command);
    Scratch scratch;
    const QString name = QTest::currentDataTag();
    const QString file = scratch.write("out/" + name, "old");
    const QStringList arguments = commandWith(command, scratch.write("trace.json", twoLaunches())) << file;

    const Outcome full = runPrepared(arguments, [] { limitFileSize(bytesThatFit); });
    QCOMPARE(full.exitCode, 3);
    VERIFY_CONTAINS(full.err, name + ": cannot be written");
    for (const int number : {SIGINT, SIGTERM}) {
        QCOMPARE(runPrepared(arguments, signalOn(IN_MODIFY, scratch.path("out"), number)).exitCode, -number);
    }
    QCOMPARE(namesIn(scratch.path("out")), name);
    QCOMPARE(runPrepared(arguments, signalOn(IN_MODIFY, scratch.path("out"), SIGKILL)).exitCode, -SIGKILL);
    QCOMPARE(contentOf(file), "old");
}

void NothingLostTest::aFullDiskOrAKillLeavesTheOldLloTable()
{
    const Scratch scratch;
    const QString file = scratch.path("llo.db");
    const QStringList arguments = commandWith("llo-load LLO --db_path", {}) << file;
    QCOMPARE(runPrepared(arguments, [] { limitFileSize(bytesThatFit); }).exitCode, 3);
    QCOMPARE(namesIn(scratch.path()), "");

    withSql(file, "CREATE TABLE llo_events (old); INSERT INTO llo_events VALUES (7); CREATE TABLE own (a)");
    const QByteArray old = contentOf(file);
    // Room for the journal, but not for the new rows.
    QCOMPARE(runPrepared(arguments, [room = old.size() + 1000] { limitFileSize(room); }).exitCode, 3);
    QCOMPARE(contentOf(file), old);

    // This file is changed in place, so after a kill it is whole as soon as SQLite has opened it.
    QCOMPARE(runPrepared(arguments, signalOn(IN_MODIFY, file, SIGKILL)).exitCode, -SIGKILL);
    QCOMPARE(cellsOf({"llo-query", "--db_path", file, "--query", "SELECT * FROM llo_events"}, {"old"}), "7");
    QCOMPARE(contentOf(file), old);
}

void NothingLostTest::aFullDiskOrCancelInTheWindowLeavesTheOldFile()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("trace.json", twoLaunches())});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    const auto writeToFullDisk = [&](const WindowOutput& output) {
        const QString file = driver.scratch().write(QString("out/") + output.file, "old");
        askToWrite(driver, output.command);
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        const rlim_t limit = limitFileSize(bytesThatFit);
        driver.answerFileDialog(file);
        limitFileSize(limit);
        static_cast<void>(std::signal(SIGXFSZ, handler));
        VERIFY_CONTAINS(driver.banner(), file + ": cannot be written");
        QCOMPARE(contentOf(file), "old");
    };
    std::ranges::for_each(windowExports, writeToFullDisk);
    writeToFullDisk({"save workspace as", "out.kernlane"});

    QThreadPool& pool = *QThreadPool::globalInstance();
    for (const WindowOutput& output : windowExports) {
        const QString file = driver.scratch().path("out/") + output.file;
        askToWrite(driver, output.command);
        // With every thread taken, the export cannot end before the click.
        QSemaphore gate;
        for (int thread = 0; thread < pool.maxThreadCount(); ++thread) {
            pool.start([&gate] { gate.acquire(); });
        }
        connect(&driver.window().exporter(), &Exporter::busyChanged, this,
            [&](bool isBusy) { gate.release(isBusy ? 0 : pool.maxThreadCount()); });
        auto& name = driver.find<QLineEdit>("fileNameEdit");
        name.setText(file);
        QTest::keyClick(&name, Qt::Key_Return);
        clickButton(driver.window(), "Cancel the export");
        pool.waitForDone();
        disconnect(&driver.window().exporter(), nullptr, this, nullptr);
        QCOMPARE(contentOf(file), "old");
    }
    QCOMPARE(
        namesIn(driver.scratch().path("out")), "out.csv out.json out.json.gz out.kernlane out.png out.sqlite out.svg");
}

void NothingLostTest::cancelHoldsUntilTheFileIsReplaced()
{
    Scratch scratch;
    const std::string file = scratch.write("out", "old").toStdString();
    const std::stop_source stop;
    const auto writeAll = [&](std::ostream& out) {
        out << "new";
        stop.request_stop();
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, writeWholeFile(file, {}, writeAll, stop.get_token()));
    QVERIFY_THROWS_EXCEPTION(Cancelled, makeWholeFile(file, {}, [](const auto&) { }, stop.get_token()));
    QCOMPARE(contentOf(scratch.path("out")), "old");
    QCOMPARE(namesIn(scratch.path()), "out");
}

void NothingLostTest::aProtectedFileOrOneInUseStays()
{
    Scratch scratch;
    const QString trace = scratch.write("trace.json", twoLaunches());
    const QString table = scratch.write("kept.csv", "old");
    QVERIFY(QFile::setPermissions(table, QFile::ReadOwner));
    VERIFY_CONTAINS(run({"kernels", trace, "-o", table}).err, "Permission denied");
    QCOMPARE(contentOf(table), "old");

    const QString file = scratch.path("run.sqlite");
    Connection otherProgram(file.toStdString(), Connection::Access::Write, {});
    otherProgram.execute("PRAGMA journal_mode = WAL; CREATE TABLE own (a)");
    const QByteArray old = contentOf(file);
    VERIFY_CONTAINS(run({"export", trace, "-o", file}).err, "run.sqlite-wal shows that it is in use");
    QCOMPARE(contentOf(file), old);
}

void NothingLostTest::noOutputReplacesAnInput()
{
    Scratch scratch;
    const QString trace = scratch.write("in/trace.json", twoLaunches());
    const QByteArray packed = zipOf({{"deep/trace.json", twoLaunches()}});
    const QString archive = scratch.write("archive.json", packed);
    QVERIFY(QFile::link(trace, scratch.path("soft.json")));
    QVERIFY(QFile::link(scratch.path("in"), scratch.path("linked")));
    std::filesystem::create_hard_link(trace.toStdString(), scratch.path("hard.json").toStdString());

    for (const auto& [input, output] : {std::pair(trace, trace), {trace, scratch.path("in/../in/trace.json")},
             {trace, scratch.path("soft.json")}, {scratch.path("soft.json"), trace}, {trace, scratch.path("hard.json")},
             {scratch.path("in"), trace}, {scratch.path("linked"), trace}, {archive, archive}}) {
        for (const char* command : {"kernels TRACE -o", "export TRACE -o", "llo-load TRACE --db_path",
                 "compare TRACE PAIR/prof.csv -o", "sql VALUES(1) PAIR/prof.csv --baseline TRACE -o"}) {
            VERIFY_CONTAINS(run(commandWith(command, input) << output).err, "not written, as it is an input");
        }
    }
    VERIFY_CONTAINS(runPrepared({"open", archive, "--screenshot", archive}, {}).err, "it is an input");
    QCOMPARE(contentOf(trace), twoLaunches());
    QCOMPARE(contentOf(archive), packed);

    const QString profile = scratch.write("prof.csv", contentOf(fixture("shape-comparison/ties/prof.csv")));
    VERIFY_CONTAINS(
        run(commandWith("shape-compare --tc-trace PAIR/tc_trace.json --prof-trace TRACE --output TRACE", profile)).err,
        "it is an input");
    const QString database = withSql(scratch.path("llo.db"), "CREATE TABLE own (a)");
    VERIFY_CONTAINS(
        run(commandWith("llo-query --query VALUES(1) --db_path TRACE -o TRACE", database)).err, "it is an input");
}

void NothingLostTest::noExportOfTheWindowReplacesAnInput()
{
    WindowDriver driver;
    const QString trace = driver.scratch().write("in/trace.json", twoLaunches());
    const QString damaged = driver.scratch().write("in/damaged.csv", gzipped(twoLaunches()).left(20));
    driver.drop({driver.scratch().path("in")});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    askToWrite(driver, "export table");
    driver.answerFileDialog(damaged);
    VERIFY_CONTAINS(driver.banner(), "damaged.csv: not written, as it is an input");
    const auto writeThroughLink = [&](const WindowOutput& output) {
        const QString link = driver.scratch().path(output.file);
        QVERIFY(QFile::link(trace, link));
        askToWrite(driver, output.command);
        driver.answerFileDialog(link);
        VERIFY_CONTAINS(driver.banner(), link + ": not written, as it is an input");
    };
    std::ranges::for_each(windowExports, writeThroughLink);
    writeThroughLink({"save workspace as", "out.kernlane"});
    QCOMPARE(contentOf(trace), twoLaunches());

    const QString workspace = driver.scratch().path("work.kernlane");
    for (const char* command : {"save workspace as", "export table"}) {
        askToWrite(driver, command);
        driver.answerFileDialog(workspace);
    }
    VERIFY_CONTAINS(driver.banner(), "work.kernlane: not written, as it is an input");
    QVERIFY(contentOf(workspace).contains("kernlane workspace"));
}

void NothingLostTest::anInputWhoseNameIsNoUtf8Stays_data()
{
    QTest::addColumn<QString>("arguments");

    QTest::newRow("window") << "open $name --screenshot $name";
    QTest::newRow("file") << "kernels $name -o $name";
    QTest::newRow("folder") << "export in -o $name";
}

void NothingLostTest::anInputWhoseNameIsNoUtf8Stays()
{
    QFETCH(const QString, arguments);
    Scratch scratch;
    scratch.write("trace", twoLaunches());
    // Qt cannot spell such a name.
    QProcess shell;
    shell.setWorkingDirectory(scratch.path());
    shell.start("bash",
        {"-c", R"(mkdir in; name=$'in/caf\xe9.json'; cp trace $name; "$0" )" + arguments + "; cat $name; rm $name",
            KERNLANE_PROGRAM});
    QVERIFY(shell.waitForFinished(-1));
    QCOMPARE(shell.readAllStandardOutput(), twoLaunches());
    const QString messages = shell.readAllStandardError();
    VERIFY_CONTAINS(messages, "it is an input");
}

void NothingLostTest::aDamagedTraceInAnInputFolderStays()
{
    Scratch scratch;
    scratch.write("in/good.json", twoLaunches());
    const QByteArray stub = R"({"traceEvents": [{"ph": )";
    const QString damaged = scratch.write("in/bad.json", stub);
    QCOMPARE(run({"export", scratch.path("in"), "-o", damaged}).exitCode, 3);
    QCOMPARE(contentOf(damaged), stub);

    // What is no trace is no input, so a script can run twice.
    const QString table = scratch.write("in/kernels.md", "| Kernel |");
    QCOMPARE(run({"kernels", scratch.path("in"), "-o", table}).exitCode, 0);
}

void NothingLostTest::aFileThatShrinksWhileItIsReadIsTold_data()
{
    QTest::addColumn<QByteArray>("content");
    QTest::addColumn<int>("size");

    // Each is cut beyond the loader's first read, but for the database, which SQLite reads anew.
    KinetoTrace trace;
    for (int launch = 0; launch < 1500; ++launch) {
        trace.launch(
            QCryptographicHash::hash(QByteArray::number(launch), QCryptographicHash::Sha512).toHex(), launch * 10, 1);
    }
    QTest::newRow("JSON") << trace.json() << 50'000;
    QTest::newRow("gzip") << gzipped(trace.json()) << 50'000;
    QTest::newRow("zip") << zipOf({{"trace.json", trace.json()}}) << 50'000;
    QTest::newRow("SQLite") << contentOf(fixture("nsys-sqlite/graph-nodes.sqlite")) << 2000;
    const QByteArray header = "Type,Duration(us),Start Time(us),Input Shapes\n";
    QTest::newRow("CSV, at a line's end")
        << header + QByteArray("Add,1,1,2\n").repeated(20'000) << static_cast<int>(header.size()) + 100'000;
    QTest::newRow("XSpace") << contentOf(fixture("tpu-llo/synthetic-llo.xplane.pb")).repeated(40) << 50'001;
}

void NothingLostTest::aFileThatShrinksWhileItIsReadIsTold()
{
    QFETCH(const QByteArray, content);
    QFETCH(const int, size);
    Scratch scratch;
    const QString path = scratch.write("trace", content);
    const QRegularExpression loss("cut short|damaged|shrank");
    QVERIFY(!complaintsAboutShrinking(path, content.size()).contains(loss));
    const QString complaints = complaintsAboutShrinking(path, size);
    QVERIFY2(complaints.contains(loss), qPrintable(complaints));
}

void NothingLostTest::anOpenRunOutlivesItsFile()
{
    for (const char* name : {"nsys-sqlite/graph-nodes.sqlite", "chrome-json/overlapping-kernels.json"}) {
        WindowDriver driver;
        const QString path = driver.scratch().write("trace", contentOf(fixture(name)));
        driver.drop({path});
        QVERIFY(QFile::resize(path, 0));
        driver.press(Qt::Key_F5);
        VERIFY_CONTAINS(driver.banner(), "the file is empty");
        QVERIFY(QFile::remove(path));
        driver.press(Qt::Key_F5);
        VERIFY_CONTAINS(driver.banner(), "No such file");

        // An export reads all that the run holds, arguments included.
        askToWrite(driver, "export the scope");
        driver.answerFileDialog(driver.scratch().path("saved.sqlite"));
        QCOMPARE(tablesOf(driver.scratch().path("saved.sqlite")), tablesOf(fixture(name)));
    }
}

void NothingLostTest::aClosedPipeEndsQuietly()
{
    for (const auto inherited : {SIG_DFL, SIG_IGN}) {
        for (const char* format : {"table", "csv", "json", "md"}) {
            const Outcome outcome = runPrepared(
                {"kernels", fixture("chrome-json/overlapping-kernels.json"), "--format", format}, [inherited] {
                    static_cast<void>(std::signal(SIGPIPE, inherited));
                    std::array<int, 2> ends{};
                    if (pipe(ends.data()) == 0) {
                        close(ends[0]);
                        dup2(ends[1], STDOUT_FILENO);
                    }
                });
            QCOMPARE(outcome.exitCode, -SIGPIPE);
            QVERIFY2(!outcome.err.contains("kernlane:"), qPrintable(outcome.err));
        }
    }
}

void NothingLostTest::anInterruptEndsAQuery()
{
    Scratch scratch;
    // The damage gets a warning, which is the last that is printed before the query starts.
    const QString trace = scratch.write("trace.json", twoLaunches().chopped(9));
    QProcess program;
    program.setChildProcessModifier([] { static_cast<void>(std::signal(SIGINT, SIG_DFL)); });
    program.setReadChannel(QProcess::StandardError);
    program.start(KERNLANE_PROGRAM,
        {"sql", "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT count(*) FROM n", trace});
    QVERIFY(program.waitForReadyRead(-1));
    kill(static_cast<pid_t>(program.processId()), SIGINT);
    QVERIFY(program.waitForFinished(-1));
    QCOMPARE(program.exitStatus(), QProcess::CrashExit);
    QCOMPARE(program.exitCode(), SIGINT);
}

void NothingLostTest::anInterruptLeavesNoWorkingCopy()
{
    Scratch scratch;
    const QString packed = scratch.write("report.gz", gzipped(contentOf(fixture("nsys-sqlite/two-processes.sqlite"))));
    const QString temporary = scratch.path("tmp");
    QVERIFY(QDir().mkdir(temporary));
    const QByteArray before = qgetenv("TMPDIR");
    qputenv("TMPDIR", temporary.toUtf8());
    const Outcome outcome = runPrepared({"kernels", packed, "--threads", "1"}, signalOn(IN_CREATE, temporary, SIGINT));
    before.isNull() ? qunsetenv("TMPDIR") : qputenv("TMPDIR", before);
    QCOMPARE(outcome.exitCode, -SIGINT);
    QVERIFY(QDir(temporary).isEmpty());
}

const bool hasNothingLost = registerSuite<NothingLostTest>("nothing_lost");

} // namespace kernlane::test

#include "nothing_lost_test.moc"

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QImage>
#include <QProcess>

#include <clocale>
#include <sstream>

namespace kernlane::test {

class CommandLineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    /// Scripts depend on these names. Columns may be added, but none renamed or removed.
    void columnsAreAContract_data();
    void columnsAreAContract();
    void kernelsAsCsv();
    void kernelsForPeople();
    void sortAndTop();
    void aLaunchKeepsItsNumberInAnyScope();
    void theEndingOfTheOutputChoosesTheFormat();
    void failures_data();
    void failures();
    void withNoSubcommandTheWindowOpens();
    void aNameCannotSteerTheTerminal();
    void decimalCommasInTheLocaleChangeNothing();
    void theProgramNeedsNoDisplay();
    void aScreenshotIsSavedOnceLoaded();

private:
    Scratch m_scratch;
    QString m_trace;
};

namespace {

/// The real program, with no display.
Outcome runProgram(const QStringList& arguments)
{
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        environment.remove(name);
    }
    process.setProcessEnvironment(environment);
    process.start(KERNLANE_PROGRAM, arguments);
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAllStandardOutput(),
        process.readAllStandardError()};
}

} // namespace

void CommandLineTest::initTestCase()
{
    m_trace = m_scratch.write("trace.json",
        KinetoTrace()
            .annotation("ProfilerStep#1", 0, 30)
            .launch("void lib::gemm<1, 2>(int)", 1, 1.5, "[[4, 8]]")
            .launch("relu", 10, 2)
            .launch("void lib::gemm<1, 2>(int)", 20, 4.5, "[[2]]")
            .annotation("ProfilerStep#2", 30, 30)
            .launch("relu", 40, 2)
            .json());
}

void CommandLineTest::columnsAreAContract_data()
{
    QTest::addColumn<QString>("header");
    const QString totals = "kind,launches,total_ns,share_pct,mean_ns,median_ns,min_ns,max_ns,p95_ns,stddev_ns,hash";
    const QString changes = "kernel,shape,base_launches,cand_launches,base_ns,cand_ns,delta_ns,delta_pct,count_effect_"
                            "ns,speed_effect_ns,verdict,cause,delta_low_ns,delta_high_ns,samples,remark,base_tflops,"
                            "base_gb_s,cand_tflops,cand_gb_s";

    QTest::newRow("info") << "source,format,rank,devices,events,launches,signposts,steps,span_ns,notices,device_"
                             "span_ns,device_model,origin_ns,recording";
    QTest::newRow("signposts") << "name,occurrence,rank,start_ns,duration_ns,launches,device,step,total_ns";
    QTest::newRow("kernels") << "kernel," + totals + ",shapes";
    QTest::newRow("kernels --by shape") << "kernel,shape,dtype," + totals;
    QTest::newRow("kernels --by op") << "op,kernel," + totals + ",shapes";
    QTest::newRow("kernels --by device") << "rank,device,kernel," + totals + ",shapes,source";
    QTest::newRow("launches") << "kernel,launch,rank,device,stream,start_ns,duration_ns,shape,dtype,op,grid,block,line,"
                                 "step,kind,hash,since_issue_ns";
    QTest::newRow("steps") << "step,rank,duration_ns,launches,total_ns,device_span_ns,compute_ns,communication_ns,"
                              "memory_ns,idle_ns,slowest_rank,wait_ns,elapsed_ns,busy_ns,elapsed_idle_ns,unrecorded_ns,"
                              "busy_compute_ns,busy_communication_ns,busy_memory_ns,recording,phase,batch,tokens,kv_"
                              "tokens,request_wait_ns";
    QTest::newRow("gaps") << "duration_ns,host_op,start_ns,step,rank,device,next_kernel";
    QTest::newRow("llo") << "unit,events,total_ns,busy_ns,busy_pct";
    QTest::newRow("compare TRACE") << changes;
    QTest::newRow("compare TRACE --by kind") << "kind," + changes;
}

void CommandLineTest::columnsAreAContract()
{
    const QStringList arguments = QString(QTest::currentDataTag()).split(' ').replaceInStrings("TRACE", m_trace);
    QTEST(run(arguments + QStringList{m_trace, "--format", "csv"}).out.section("\r\n", 0, 0), "header");
}

void CommandLineTest::kernelsAsCsv()
{
    // The standard deviation of 1,500 and 4,500 is 1,500 times the root of 2.
    QCOMPARE(run({"kernels", m_trace, "--format", "csv"}).out.section("\r\n", 1),
        "\"void lib::gemm<1, 2>(int)\",compute,2,6000,60,3000,3000,1500,4500,4350,2121.32,,2\r\n"
        "relu,compute,2,4000,40,2000,2000,2000,2000,2000,0,,\r\n");
}

void CommandLineTest::kernelsForPeople()
{
    QCOMPARE(run({"kernels", m_trace, "--by", "shape", "--steps", "2"}).out,
        "Kernel  Kind     Launches  Total (µs)   Share  Mean (µs)  Median (µs)  Min (µs)  Max (µs)  p95 (µs)\n"
        "relu    compute         1        2.00  100.0%       2.00         2.00      2.00      2.00      2.00\n"
        "\n1 of 4 launches · 1 step · kernel time 2 µs\n");
}

void CommandLineTest::sortAndTop()
{
    QCOMPARE(
        cellsOf({"launches", m_trace, "--sort", "-duration_ns", "--top", "3"}, {"duration_ns"}), "4500 | 2000 | 2000");
    QCOMPARE(cellsOf({"launches", m_trace, "--sort", "shape", "--top", "99"}, {"shape"}), "2 | 4,8 | - | -");
}

void CommandLineTest::aLaunchKeepsItsNumberInAnyScope()
{
    QCOMPARE(cellsOf({"launches", m_trace, "--steps", "2"}, {"kernel", "launch"}), "relu 1");
    QCOMPARE(cellsOf({"launches", m_trace, "--kernel", "gemm<1, 2>", "--launch", "1"}, {"duration_ns", "args"}),
        R"(4500 {"correlation":107})");
}

void CommandLineTest::theEndingOfTheOutputChoosesTheFormat()
{
    for (const QString format : {"csv", "json", "md"}) {
        const QString path = m_scratch.path("out." + format);
        QCOMPARE(run({"kernels", m_trace, "-o", path}).out, "");
        QCOMPARE(contentOf(path), run({"kernels", m_trace, "--format", format}).out.toUtf8());
    }
}

void CommandLineTest::failures_data()
{
    QTest::addColumn<int>("exitCode");
    QTest::addColumn<QString>("message");

    QTest::newRow("kernls TRACE") << 2 << "The subcommands are \"kernels\"";
    QTest::newRow("kernels") << 2 << "TRACE is required";
    QTest::newRow("kernels TRACE --by colour") << 2 << "kernel|shape|family|op|kind|device|rank";
    QTest::newRow("kernels TRACE --threads 0") << 2 << "--threads";
    QTest::newRow("kernels TRACE --top -1") << 2 << "--top";
    QTest::newRow("kernels TRACE --sort speed") << 2 << "total_ns";
    QTest::newRow("launches TRACE --launch 0") << 2 << "--kernel";
    QTest::newRow("launches TRACE --kernel rellu") << 2 << "The nearest are \"relu\"";
    QTest::newRow("launches TRACE --kernel relu --launch 2") << 2 << "0..1";
    QTest::newRow("launches TRACE --kernel relu --launch 0 --steps 2") << 2 << "outside the scope, which keeps 1";
    QTest::newRow("compare TRACE") << 2 << "CANDIDATE is required";
    QTest::newRow("compare TRACE TRACE TRACE") << 2 << "not expected";
    QTest::newRow("open TRACE --size big") << 2 << "1366x768";
    QTest::newRow("kernels TRACE DIR/missing.json") << 3 << "missing.json: the file cannot be opened: No such file";
    QTest::newRow("kernels DIR/notes.txt") << 3 << "notes.txt: not a trace in a known format. kernlane reads:";
    QTest::newRow("kernels DIR/nothing") << 3 << "holds no readable trace";
    QTest::newRow("kernels DIR/stub.json")
        << 3 << "stub.json: at byte 17: the file is cut short before its first event";
    QTest::newRow("kernels TRACE -o DIR/no/such.csv") << 3 << "such.csv: cannot be written";
    QTest::newRow("kernels TRACE -o TRACE") << 3 << "it is an input";
    QTest::newRow("kernels TRACE -o /dev/full") << 3 << "No space left";
}

void CommandLineTest::failures()
{
    QFETCH(const QString, message);
    m_scratch.write("notes.txt", "no trace");
    m_scratch.write("nothing/notes.txt", "no trace");
    m_scratch.write("stub.json", R"({"traceEvents": [{"ph": )");
    const Outcome outcome = run(QString(QTest::currentDataTag())
            .split(' ')
            .replaceInStrings("DIR", m_scratch.path())
            .replaceInStrings("TRACE", m_trace));
    QTEST(outcome.exitCode, "exitCode");
    QCOMPARE(outcome.out, "");
    VERIFY_CONTAINS(outcome.err, message);
}

void CommandLineTest::withNoSubcommandTheWindowOpens()
{
    QCOMPARE(run({}).out, "window on 0 paths");
    QCOMPARE(run({m_trace, m_trace, "--steps", "1"}).out, "window on 2 paths");
    VERIFY_CONTAINS(run({"--help"}).out, "compare");
}

void CommandLineTest::aNameCannotSteerTheTerminal()
{
    const QString path = m_scratch.write(
        "evil\x1b[2J.json", KinetoTrace().instant("s\x1b]0;x", 0).launch("k\x1b[31m", 1, 1).json().chopped(3));
    for (const QStringList& arguments :
        {QStringList{"kernels", path}, {"info", path}, {"kernels", path, "--start", "z"}}) {
        const Outcome outcome = run(arguments);
        VERIFY_CONTAINS(outcome.err, "\\x1b");
        QVERIFY(!(outcome.out + outcome.err).contains('\x1b'));
    }
}

void CommandLineTest::decimalCommasInTheLocaleChangeNothing()
{
    const auto outputs = [this] {
        QString all;
        for (const QString format : {"table", "csv", "json", "md"}) {
            all += run({"compare", demoTrace("before"), m_trace, "--base-range", "1.5ms..", "--format", format}).out;
            all += run(
                {"kernels", fixture("tt-ops-csv/two-chips-signposts.csv"), "--merge-devices", "--format", format})
                       .out;
        }
        return all;
    };
    const QString plain = outputs();
    QCOMPARE(QProcess::execute("localedef", {"-i", "de_DE", "-f", "UTF-8", m_scratch.path("de_DE.UTF-8")}), 0);
    qputenv("LOCPATH", m_scratch.path().toUtf8());
    const std::locale previous = std::locale::global(std::locale("de_DE.UTF-8"));
    std::ostringstream proof;
    proof << 1234.5;
    const QString german = outputs();
    std::locale::global(previous);

    QCOMPARE(proof.str(), "1.234,5");
    QCOMPARE(german, plain);
}

void CommandLineTest::theProgramNeedsNoDisplay()
{
    QCOMPARE(runProgram({"kernels", m_trace, "--threads", "3"}).out, run({"kernels", m_trace, "--threads", "1"}).out);
    const Outcome window = runProgram({"open", m_trace});
    QCOMPARE(window.exitCode, 2);
    VERIFY_CONTAINS(window.err, "no display");
}

void CommandLineTest::aScreenshotIsSavedOnceLoaded()
{
    const QString path = m_scratch.path("shot.png");
    const QStringList open{"open", "--screenshot", path, "--size", "1280x720"};
    QCOMPARE(runProgram(open + QStringList{m_trace, "--start", "nowhere"}).exitCode, 2);
    QCOMPARE(runProgram(open + QStringList{m_scratch.path("missing")}).exitCode, 3);
    QVERIFY(!QFileInfo::exists(path));

    QList<QImage> shots;
    for (const QString view : {"overview", "timeline", "kernels", "compare"}) {
        QCOMPARE(runProgram(open
                     + QStringList{demoTrace("after"), "--against", demoTrace("before"), "--signposts", "--view", view})
                     .exitCode,
            0);
        const QImage shot(path);
        QCOMPARE(shot.size(), QSize(1280, 720));
        QVERIFY(!shots.contains(shot));
        shots << shot;
    }
}

const bool hasCommandLine = registerSuite<CommandLineTest>("command_line");

} // namespace kernlane::test

#include "command_line_test.moc"

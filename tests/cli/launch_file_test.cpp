#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/every_analysis.h"
#include "tests/support/other_writers.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>

#include <zstd.h>

namespace kernlane::test {

/// The files of `export --launches-only`.
class LaunchFileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aFolderGivesTheFiguresOfItsTraces();
    void collectivesKeepTheirSizesGroupsAndWaits();
    void aGroupSizeCanBeGivenLater();
    void everyFormatKeepsItsFiguresAndItsScope();
    void otherSubcommandsSayWhatIsMissing();
    void itHoldsNoHostFolderOrSecret();
    void version1StillOpens();
    void aDamagedOrNewerFileIsRefused();
    void theNameMustShowTheFormat();
    void ranksWithEqualLaunchesAreNoCopies();
    void theManualsRecipeWorks();
};

namespace {

/// In each of two steps, one op call launches gemm for (10 + R) times `scale` µs, and then a copy. Ranks 0 and 1, and 2
/// and 3, then reduce 4,000 bytes in 20 + 3 R µs. Last, all gather 8,000 bytes in 50 - R µs.
QByteArray rankOfJob(int rank, int scale = 1)
{
    const QString message = R"("Collective name": "%1", "In msg nelems": %2, "Out msg nelems": %2, "dtype": "Float", )"
                            R"("Group size": %3, "Process Group Name": "%4")";
    KinetoTrace trace;
    trace.rank(rank, 4).launch("left over", 0, 1);
    for (const int step : {1, 2}) {
        const int begin = 300 * step;
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), begin, 300)
            .annotation("forward", begin, 50)
            .raw(QStringLiteral(
                R"({"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 50, "tid": 50, )"
                R"("ts": %1.6, "dur": 0.2, "args": {"correlation": %2}}, )"
                R"({"ph": "X", "cat": "kernel", "name": "copy", "pid": 0, "tid": 7, "ts": %3, )"
                R"("dur": 2, "args": {"correlation": %2, "device": 0, "stream": 7}})")
                    .arg(begin + 1)
                    .arg(9000 + step)
                    .arg(begin + 1050))
            .launch("gemm", begin + 1, (10 + rank) * scale, QStringLiteral("[[%1, 8]]").arg(step))
            .op("c", {}, "ncclKernel", begin + 100, 20 + 3 * rank, message.arg("allreduce", "1000", "2").arg(rank / 2))
            .op("record_param_comms", message.arg("allgather", "2000", "4", "all"), "ncclKernel", begin + 200,
                50 - rank);
    }
    return trace.json();
}

QString asLaunchFile(const QString& trace, const QString& path, const QStringList& flags = {})
{
    QDir().mkpath(QFileInfo(path).path());
    const Outcome outcome = run(QStringList{"export", trace, "--launches-only", "-o", path} + flags);
    return outcome.exitCode == 0 ? path : outcome.err;
}

/// Writes the folders NAME and NAME-launches.
void writeJob(Scratch& scratch, const QString& name, int ranks, int scale = 1)
{
    for (int rank = 0; rank < ranks; ++rank) {
        asLaunchFile(scratch.write(QStringLiteral("%1/%2.json").arg(name).arg(rank), rankOfJob(rank, scale)),
            scratch.path(QStringLiteral("%1-launches/%2.launches").arg(name).arg(rank)));
    }
}

QByteArray insideOfFrame(const QByteArray& frame)
{
    QByteArray bytes(1 << 20, '\0');
    bytes.resize(static_cast<qsizetype>(ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size())));
    return bytes;
}

QString figuresOf(const QStringList& arguments) { return QString::fromStdString(rowsOf(arguments).dump()); }

} // namespace

void LaunchFileTest::aFolderGivesTheFiguresOfItsTraces()
{
    // Up to two files are kept whole, and more are packed.
    for (const int ranks : {2, 4}) {
        Scratch scratch;
        writeJob(scratch, "before", ranks);
        writeJob(scratch, "after", ranks, 2);
        for (const QString command : {"kernels", "kernels --by shape --steps 2", "kernels --by op --within forward",
                 "kernels --by category", "steps", "steps --by rank", "steps --by device --range 1.3ms..",
                 "steps --step-marks forward", "collectives", "collectives --by call", "collectives --by rank --rank 1",
                 "compare", "compare --by op", "compare --by op-shape --per launch"}) {
            const auto figures = [&](const QString& ending) {
                const QStringList baseline(command.startsWith("compare") ? 1 : 0, scratch.path("before" + ending));
                return figuresOf(command.split(' ') + baseline << scratch.path("after" + ending));
            };
            QVERIFY2(figures("").size() > 2, qPrintable(command));
            QCOMPARE(command + figures("-launches"), command + figures(""));
        }
    }
}

void LaunchFileTest::collectivesKeepTheirSizesGroupsAndWaits()
{
    Scratch scratch;
    writeJob(scratch, "job", 4);
    QCOMPARE(cellsOf({"collectives", scratch.path("job-launches")},
                 {"collective", "dtype", "bytes", "group_size", "calls", "total_ns", "wait_ns", "late_rank"}),
        "allgather Float 8000 4 8 388000 12000 3 | allreduce Float 4000 2 8 196000 12000 0");
}

void LaunchFileTest::aGroupSizeCanBeGivenLater()
{
    const Scratch scratch;
    const QString profile = withSql(scratch.path("ascend_pytorch_profiler_0.db"), R"(
        CREATE TABLE STRING_IDS (id, value);
        INSERT INTO STRING_IDS VALUES (1, 'hcom_allGather__5_0_1'), (2, 'hcom_allGather_');
        CREATE TABLE TASK (startNs, endNs, globalTaskId);
        CREATE TABLE ENUM_HCCL_DATA_TYPE (id, name);
        INSERT INTO ENUM_HCCL_DATA_TYPE VALUES (11, 'BFP16');
        CREATE TABLE COMMUNICATION_OP (opName, opType, startNs, endNs, dataType, count);
        INSERT INTO COMMUNICATION_OP VALUES (1, 2, 1000, 2000, 11, 4000);)");
    const QString path = asLaunchFile(profile, scratch.path("0.launches"));
    QCOMPARE(cellsOf({"collectives", path}, {"collective", "bytes"}), "allgather -");
    QCOMPARE(cellsOf({"collectives", path, "--group-size", "8"}, {"bytes", "bus_gb_s"}), "64000 56");
}

void LaunchFileTest::everyFormatKeepsItsFiguresAndItsScope()
{
    Scratch scratch;
    const QString path = scratch.path("sample.launches");
    for (const FormatSample& sample : samples(scratch)) {
        const TracePtr original = loadFile(sample.path);
        if (original->isSimulated() || original->hasOpTests()) {
            VERIFY_CONTAINS(asLaunchFile(sample.path, path), "Export it as .sqlite");
            continue;
        }
        QCOMPARE(totalsOf({asLaunchFile(sample.path, path)}), sample.all);
        for (const QString command : {"kernels --by shape", "steps --by device", "steps", "collectives", "signposts"}) {
            QCOMPARE(sample.format + figuresOf(command.split(' ') << path),
                sample.format + figuresOf(command.split(' ') << sample.path));
        }
        QCOMPARE(totalsOf(QStringList(path) + sample.scope), sample.inScope);
        LoadResult loaded = load({{path.toStdString()}}, {});
        runEveryAnalysis(loaded);
        QCOMPARE(totalsOf({asLaunchFile(sample.path, path, sample.scope)}), sample.inScope);
    }
}

void LaunchFileTest::otherSubcommandsSayWhatIsMissing()
{
    Scratch scratch;
    writeJob(scratch, "job", 4);
    const QString folder = scratch.path("job-launches");
    for (const char* command : {"gaps", "launches"}) {
        const Outcome outcome = run({command, folder});
        QCOMPARE(outcome.exitCode, 0);
        QCOMPARE(outcome.err.count("a launch file has no host events or arguments"), 1);
    }
    QVERIFY(!run({"kernels", folder}).err.contains("launch file"));
    // A folder of launch files can become one file of any format.
    for (const QString& merged : {asLaunchFile(folder, scratch.path("all.launches")), scratch.path("all.sqlite")}) {
        run({"export", folder, "-o", merged});
        QCOMPARE(figuresOf({"collectives", merged}), figuresOf({"collectives", scratch.path("job")}));
        for (const char* command : {"findings", "tree", "efficiency", "critical-path", "memory"}) {
            const Outcome outcome = run({command, merged});
            QVERIFY2(outcome.exitCode == 2 && outcome.err.contains("which a launch file leaves out"), command);
        }
    }
    const QString page = run({"report", folder, "-o", "-"}).out;
    QVERIFY(page.contains("<h2>Collectives") && !page.contains("Bound by") && !page.contains("What to look at"));
}

void LaunchFileTest::itHoldsNoHostFolderOrSecret()
{
    Scratch scratch;
    const QByteArray trace = KinetoTrace()
                                 .annotation("load /home/alice/data/train.py", 0, 50)
                                 .op("call 10.1.2.3", R"("note": "an argument")", "ncclKernel token=abcdef123456", 1, 5,
                                     R"("Collective name": "allreduce", "Process Group Name": "on gpu-node-17")")
                                 .json();
    const QString path = scratch.write("private-folder/gpu-node-17_123.456.pt.trace.json", trace);
    const QByteArray bytes = insideOfFrame(contentOf(asLaunchFile(path, scratch.path("0.launches"))));
    QVERIFY(bytes.contains("load train.py") && bytes.contains("on [host]"));
    for (const char* text : {"alice", "10.1.2.3", "abcdef123456", "gpu-node-17", "private-folder", "an argument"}) {
        QVERIFY2(!bytes.contains(text), text);
    }
}

void LaunchFileTest::version1StillOpens()
{
    // Ranks 0 and 1 of `rankOfJob`.
    const QString path = fixture("database/version-1.launches");
    QCOMPARE(cellsOf({"info", path}, {"format", "rank", "launches", "signposts", "steps"}),
        "kernlane-launches 0 9 4 2 | kernlane-launches 1 9 4 2");
    QCOMPARE(cellsOf({"kernels", path, "--within", "forward"}, {"kernel", "launches", "total_ns"}),
        "gemm 4 42000 | copy 4 8000");
    QCOMPARE(cellsOf({"collectives", path}, {"collective", "bytes", "group_size", "total_ns", "wait_ns"}),
        "allgather 8000 4 198000 - | allreduce 4000 2 86000 6000");
    QCOMPARE(cellsOf({"launches", path, "--rank", "1", "--steps", "2", "--top", "1"},
                 {"kernel", "shape", "device", "stream", "start_ns", "duration_ns", "since_issue_ns"}),
        "gemm 2,8 0 7 1601000 11000 1000000");
}

void LaunchFileTest::aDamagedOrNewerFileIsRefused()
{
    Scratch scratch;
    const QByteArray frame = contentOf(fixture("database/version-1.launches"));
    const QByteArray bytes = insideOfFrame(frame);
    const auto errorOf = [&](const QByteArray& content) {
        const Outcome outcome = run({"kernels", scratch.write("t.launches", content)});
        return outcome.exitCode != 0 ? outcome.err : "it opens";
    };
    VERIFY_CONTAINS(errorOf(QByteArray(bytes).replace("launches 1\n", "launches 2\n")),
        "its format is version 2, and this kernlane reads up to 1. Open it with a newer kernlane.");
    VERIFY_CONTAINS(errorOf(frame.chopped(2)), "cut short");
    VERIFY_CONTAINS(errorOf(frame.chopped(1) + static_cast<char>(frame.back() ^ 1)), "damaged");
    for (qsizetype size = bytes.indexOf('\n') + 1; size < bytes.size(); size += 7) {
        VERIFY_CONTAINS(errorOf(bytes.first(size)), "the file is damaged");
    }
    // Without the frame and its checksum, a changed byte reaches the reader.
    for (qsizetype place = 0; place < bytes.size(); place += 3) {
        QByteArray changed = bytes;
        changed[place] = static_cast<char>(changed[place] ^ (1 << place % 8));
        LoadResult loaded = load({{scratch.write("t.launches", changed).toStdString()}}, {});
        runEveryAnalysis(loaded);
    }
}

void LaunchFileTest::theNameMustShowTheFormat()
{
    Scratch scratch;
    const QString trace = scratch.write("trace.launches", rankOfJob(0));
    VERIFY_CONTAINS(asLaunchFile(trace, scratch.path("out.sqlite")), "must end in .launches");
    VERIFY_CONTAINS(run({"export", trace, "-o", scratch.path("out.launches")}).err, "--launches-only");
    VERIFY_CONTAINS(asLaunchFile(demoTrace("after"), trace), "not written");
}

void LaunchFileTest::ranksWithEqualLaunchesAreNoCopies()
{
    Scratch scratch;
    for (int rank = 0; rank < 6; ++rank) {
        scratch.write(QStringLiteral("job/%1.json").arg(rank),
            KinetoTrace().rank(rank, 6).launch("gemm", 0, 10).launch("relu", 20, 1).json());
    }
    QCOMPARE(totalsOf({scratch.path("job")}), totalsText(12, 66'000));
    asLaunchFile(scratch.path("job/4.json"), scratch.path("job/4.launches"));
    QCOMPARE(totalsOf({scratch.path("job")}), totalsText(12, 66'000));
    VERIFY_CONTAINS(run({"kernels", scratch.path("job")}).err, "4.launches: left out, as all its launches are also in");
}

void LaunchFileTest::theManualsRecipeWorks()
{
    if (QStandardPaths::findExecutable("parallel").isEmpty()) {
        QSKIP("GNU parallel is not on the PATH");
    }
    Scratch scratch;
    for (int rank = 0; rank < 4; ++rank) {
        scratch.write(QStringLiteral("traces/rank-%1.json.gz").arg(rank), gzipped(rankOfJob(rank)));
    }
    const QString manual = contentOf(KERNLANE_SOURCE_DIR "/docs/many-ranks.md");
    QProcess shell;
    shell.setWorkingDirectory(scratch.path());
    shell.start("bash",
        {"-e", "-c", "export HOME=$PWD PATH=${0%/*}:$PATH\n" + manual.section("```sh\n", 1, 1).section("```", 0, 0),
            KERNLANE_PROGRAM});
    QVERIFY(shell.waitForFinished() && shell.exitCode() == 0);
    VERIFY_CONTAINS(QString(shell.readAllStandardOutput()), "4 of 4 ranks are open");
}

const bool hasLaunchFile = registerSuite<LaunchFileTest>("launch_file");

} // namespace kernlane::test

#include "launch_file_test.moc"

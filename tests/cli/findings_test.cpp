#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/seeded_random.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QProcess>

namespace kernlane::test {

class FindingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPlantedProblemRanksFirst_data();
    void aPlantedProblemRanksFirst();
    void aHealthyTraceSaysSo();
    void hiddenWorkGainsNothing();
    void growingMemoryHasNoGain();
    void gainsFitIntoTheStep();
};

namespace {

enum Planted : std::uint16_t {
    LateLoader = 1,
    EarlyReads = 2,
    TinyKernels = 4,
    SlowProducts = 8,
    BlockingAllReduce = 16,
    LateSecondRank = 32,
    PageableInput = 64,
    SlowSecondChip = 128,
    HiddenExtras = 256,
    KeptTensors = 512,
};

/// Plays a training loop on a host and its streams, so that a problem's cost is the difference of two plays. Times are
/// in microseconds.
class TrainingLoop {
public:
    /// The problems in `planted` have their full size. Those in `mended` leave their harmless counterpart.
    TrainingLoop(std::uint64_t seed, unsigned planted, unsigned mended = 0, int rank = 0)
        : m_random(seed)
        , m_size(1 + SeededRandom(seed + 1).uniform())
        , m_planted(planted)
        , m_present(planted | mended)
        , m_rank(rank)
    {
        m_trace.device("NVIDIA H100 80GB HBM3");
        if ((m_present & LateSecondRank) != 0) {
            m_trace.rank(rank);
        }
        for (int step = 1; step <= steps; ++step) {
            const double begin = m_host;
            playStep(step);
            hostEvent("user_annotation", QStringLiteral("ProfilerStep#%1").arg(step), begin, m_host - begin);
        }
    }

    [[nodiscard]] QByteArray json() const { return m_trace.json(); }
    [[nodiscard]] double stepNanoseconds() const { return m_host * 1000 / steps; }

private:
    static constexpr int steps = 4;
    /// 2 × 4096³ FLOPs at an H100's 989 TFLOP/s.
    static constexpr double floorOfProduct = 139;

    [[nodiscard]] bool has(Planted problem) const { return (m_planted & problem) != 0; }

    void hostEvent(const char* category, const QString& name, double start, double duration, const QString& args = {})
    {
        m_trace.raw(QStringLiteral(
            R"({"ph": "X", "cat": "%1", "name": "%2", "pid": 50, "tid": 50, "ts": %3, "dur": %4, "args": {%5}})")
                .arg(category, name, QString::number(start, 'f', 3), QString::number(duration, 'f', 3), args));
    }

    void work(const char* category, const QString& name, double duration)
    {
        hostEvent(category, name, m_host, duration);
        m_host += duration;
    }

    void launch(const QString& op, const QString& kernel, double duration, int stream = 7, const QString& args = {})
    {
        const bool isCopy = kernel.startsWith("Memcpy");
        const QString id = QStringLiteral(R"("correlation": %1)").arg(++m_launches);
        hostEvent("cpu_op", op, m_host, 12, args);
        hostEvent("cuda_runtime", isCopy ? "cudaMemcpyAsync" : "cudaLaunchKernel", m_host + 4, 4, id);
        const double start = std::max(m_host + 9, m_streamEnds[stream] + 1);
        m_trace.raw(QStringLiteral(
            R"({"ph": "X", "cat": "%1", "name": "%2", "pid": %3, "tid": %4, "ts": %5, "dur": %6, "args": {%7, "device": %3, "stream": %4}})")
                .arg(isCopy ? "gpu_memcpy" : "kernel", kernel, QString::number(stream / 100), QString::number(stream),
                    QString::number(start, 'f', 3), QString::number(duration, 'f', 3), id));
        m_streamEnds[stream] = start + duration;
        m_host += 15;
    }

    void product(const QString& op, double duration, int stream = 7)
    {
        launch(op, "gemm", duration, stream,
            R"("Input Dims": [[4096, 4096], [4096, 4096]], "Input type": ["c10::BFloat16", "c10::BFloat16"])");
    }

    void synchronise(const QString& op)
    {
        double end = m_host + 2;
        for (const auto& [stream, time] : m_streamEnds) {
            end = std::max(end, time + 2);
        }
        hostEvent("cpu_op", op, m_host, end - m_host + 1);
        hostEvent("cuda_runtime", "cudaDeviceSynchronize", m_host + 0.5, end - m_host,
            QStringLiteral(R"("correlation": %1)").arg(++m_launches));
        m_host = end + 2;
    }

    void playInput()
    {
        if (has(LateLoader) || (has(LateSecondRank) && m_rank == 1)) {
            work("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 2000 * m_size);
        }
        if (has(PageableInput)) {
            launch("aten::to", "Memcpy HtoD (Pageable -> Device)", 2000 * m_size);
        }
        for (int count = 0; has(TinyKernels) && count < 150 * m_size; ++count) {
            launch("aten::add_", "add", 2);
        }
    }

    void playLayer(int layer)
    {
        for (int count = 0; count < 4; ++count) {
            const double duration = 175 + 10 * m_random.uniform();
            product("aten::mm", duration);
            if ((m_present & SlowSecondChip) != 0) {
                product("aten::mm", duration * (has(SlowSecondChip) ? 1 + 0.2 * m_size : 1), 107);
            }
        }
        if ((m_present & SlowProducts) != 0 && layer % 3 == 0) {
            launch("aten::bmm", "batched_gemm", floorOfProduct * (has(SlowProducts) ? 4 * m_size : 1), 7,
                R"("Input Dims": [[1, 4096, 4096], [1, 4096, 4096]], "Input type": ["c10::BFloat16", "c10::BFloat16"])");
        }
        if (has(HiddenExtras) && layer == 1) {
            launch("aten::to", "Memcpy HtoD (Pageable -> Device)", 2500, 8);
            launch("nccl:all_reduce", "ncclDevKernel_AllReduce", 4000, 9);
            product("aten::mm", 3000, 10);
        }
        if (has(EarlyReads)) {
            synchronise("aten::item");
        }
        work("cpu_op", "bookkeeping", 250 * m_size);
    }

    void playStep(int step)
    {
        playInput();
        for (int layer = 0; layer < 10; ++layer) {
            playLayer(layer);
        }
        if (has(BlockingAllReduce)) {
            launch("nccl:all_reduce", "ncclDevKernel_AllReduce", 2000 * m_size);
        }
        if ((m_present & LateSecondRank) != 0) {
            launch("nccl:all_reduce", "ncclDevKernel_AllReduce",
                100 + (has(LateSecondRank) && m_rank == 0 ? 2000 * m_size : 0));
        }
        if (has(KeptTensors)) {
            m_trace.raw(QStringLiteral(
                R"({"ph": "i", "name": "[memory]", "pid": 50, "tid": 50, "ts": %1, "args": {"Device Type": 1, "Device Id": 0, "Addr": %2, "Bytes": 50000000, "Total Allocated": %3}})")
                    .arg(QString::number(m_host, 'f', 3))
                    .arg(step)
                    .arg(step * 50'000'000));
        }
        synchronise("aten::item");
    }

    KinetoTrace m_trace;
    SeededRandom m_random;
    double m_size;
    unsigned m_planted;
    unsigned m_present;
    int m_rank;
    double m_host = 0;
    int m_launches = 0;
    /// Streams from 100 on are of the second device.
    std::map<int, double> m_streamEnds;
};

QString writeLoop(Scratch& scratch, std::uint64_t seed, unsigned planted)
{
    for (int rank = 0; rank < ((planted & LateSecondRank) != 0 ? 2 : 1); ++rank) {
        scratch.write(QStringLiteral("a run/rank-%1.json").arg(rank), TrainingLoop(seed, planted, 0, rank).json());
    }
    return scratch.path("a run");
}

} // namespace

void FindingsTest::aPlantedProblemRanksFirst_data()
{
    QTest::addColumn<unsigned>("problem");
    QTest::addColumn<QString>("evidence");
    const auto add = [](const char* finding, unsigned problem, const char* evidence) {
        QTest::newRow(finding) << problem << evidence;
    };
    add("Late host", LateLoader, "DataLoader");
    add("Synchronising calls", EarlyReads, "cudaDeviceSynchronize under aten::item");
    add("Many tiny launches", TinyKernels, "shorter than 10 µs");
    add("Far from the roofline: aten::bmm", SlowProducts, "of its compute roof");
    add("Exposed communication", BlockingAllReduce, "ncclDevKernel_AllReduce");
    add("Late rank", LateSecondRank, "for rank 1. Rank 1 is idle");
    add("Pageable copies", PageableInput, "1 copy a step");
    add("Slow chip", SlowSecondChip, "Chip 1 is");
}

void FindingsTest::aPlantedProblemRanksFirst()
{
    QFETCH(const unsigned, problem);
    QFETCH(const QString, evidence);
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        Scratch scratch;
        const nlohmann::json rows = rowsOf({"findings", writeLoop(scratch, seed, problem)});
        QVERIFY2(rows.size() == 1, rows.dump().c_str());
        QCOMPARE(rows[0]["finding"].get<std::string>(), QTest::currentDataTag());
        VERIFY_CONTAINS(QString::fromStdString(rows[0]["detail"]), evidence);
        const double step = TrainingLoop(seed, problem).stepNanoseconds();
        const double planted = step - TrainingLoop(seed, 0, problem).stepNanoseconds();
        QVERIFY2(std::abs(rows[0]["gain_ns"].get<double>() / planted - 1) < 0.2, rows.dump().c_str());
        QVERIFY(std::abs(rows[0]["gain_pct"].get<double>() / (100 * planted / step) - 1) < 0.2);

        const QStringList command
            = QProcess::splitCommand(QString::fromStdString(rows[0]["command"]).replace('\'', '"'));
        QVERIFY(!rowsOf(command.mid(1)).empty());
    }
}

void FindingsTest::aHealthyTraceSaysSo()
{
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        Scratch scratch;
        const Outcome outcome = run({"findings", writeLoop(scratch, seed, 0)});
        QCOMPARE(outcome.exitCode, 0);
        QVERIFY2(outcome.out.trimmed().startsWith("No findings: ") && !outcome.out.contains("not judged"),
            qPrintable(outcome.out));
    }
}

void FindingsTest::hiddenWorkGainsNothing()
{
    Scratch scratch;
    QCOMPARE(TrainingLoop(1, HiddenExtras).stepNanoseconds(), TrainingLoop(1, 0).stepNanoseconds());
    QCOMPARE(cellsOf({"findings", writeLoop(scratch, 1, HiddenExtras)}, {"finding"}), "");
}

void FindingsTest::growingMemoryHasNoGain()
{
    Scratch scratch;
    const QString path = writeLoop(scratch, 1, KeptTensors | LateLoader);
    QCOMPARE(cellsOf({"findings", path}, {"finding"}), "Late host | Growing memory");
    const nlohmann::json memory = rowsOf({"findings", path})[1];
    QVERIFY(memory["gain_ns"].is_null() && memory["gain_pct"].is_null());
    VERIFY_CONTAINS(QString::fromStdString(memory["detail"]), "50.0 MB a step");
}

void FindingsTest::gainsFitIntoTheStep()
{
    SeededRandom random(7);
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        Scratch scratch;
        const auto planted = static_cast<unsigned>(random.upTo(1023)) & ~unsigned{LateSecondRank};
        const nlohmann::json rows = rowsOf({"findings", writeLoop(scratch, seed, planted)});
        double previous = TrainingLoop(seed, planted).stepNanoseconds();
        double sum = 0;
        for (const nlohmann::json& row : rows) {
            const double gain = row["gain_ns"].is_null() ? 0 : row["gain_ns"].get<double>();
            QVERIFY2(gain <= std::exchange(previous, gain), rows.dump().c_str());
            sum += gain;
        }
        QVERIFY2(sum <= TrainingLoop(seed, planted).stepNanoseconds(), rows.dump().c_str());
    }
}

const bool hasFindings = registerSuite<FindingsTest>("findings");

} // namespace kernlane::test

#include "findings_test.moc"

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

namespace kernlane::test {

/// An XSpace beside the JSON that JAX makes of it, or beside another JSON of that name.
class XspacePairTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachLaunchCountsOnce_data();
    void eachLaunchCountsOnce();
    void aCopyIsNoFaultUnderStrict();
    void anotherWritersFileIsKept();
    void hostOnlyFilesGoByTheirLength();
};

namespace {

/// In microseconds. Each kernel lasts 2.
using KernelStarts = std::vector<std::int64_t>;

QByteArray planeOfGpu(int gpu, const KernelStarts& starts)
{
    xplane::Line stream{"Stream #1(Compute)"};
    for (const std::int64_t start : starts) {
        stream.events.push_back({"gemm", start * 1'000'000, 2'000'000, {{"kernel_details", "grid:1,1,1"}}});
    }
    return xplane::plane("/device:GPU:" + std::to_string(gpu), {stream});
}

/// As JAX writes it, which is without the profile's start time.
QByteArray jaxJsonOf(const std::vector<KernelStarts>& gpus)
{
    QStringList events;
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
        const QString ids = QStringLiteral("{'pid':%1,'tid':1,").arg(gpu + 1);
        events << ids + QStringLiteral("'ph':'M','name':'process_name','args':{'name':'/device:GPU:%1'}}").arg(gpu)
               << ids + "'ph':'M','name':'thread_name','args':{'name':'Stream #1(Compute)'}}";
        for (const std::int64_t start : gpus[gpu]) {
            events << ids + QStringLiteral("'ph':'X','name':'gemm','ts':%1,'dur':2}").arg(start);
        }
    }
    return QString("{'traceEvents':[" + events.join(',') + "]}").replace('\'', '"').toUtf8();
}

QByteArray spaceOfTwoGpus()
{
    return xplane::plane("Task Environment", {}, {{"profile_start_time", 1'700'000'000'000'000'000}})
        + planeOfGpu(0, {10, 20, 30, 40}) + planeOfGpu(1, {15, 25});
}

} // namespace

void XspacePairTest::eachLaunchCountsOnce_data()
{
    QTest::addColumn<QByteArray>("space");
    QTest::addColumn<QByteArray>("json");
    QTest::addColumn<int>("launches");
    QTest::addColumn<QString>("formats");
    QTest::addColumn<bool>("warns");

    const QByteArray whole = spaceOfTwoGpus();
    const QByteArray cut = whole.chopped(5);
    const QByteArray copy = jaxJsonOf({{10, 20, 30, 40}, {15, 25}});
    const QByteArray capped = jaxJsonOf({{10, 20}, {15}});
    const QByteArray rerun = jaxJsonOf({{10, 21, 33, 44}, {15, 27}});
    QTest::newRow("copy") << whole << copy << 6 << "xspace" << false;
    QTest::newRow("copy of the beginning") << whole << capped << 6 << "xspace" << false;
    QTest::newRow("another run of the program") << whole << rerun << 12 << "chrome-json | xspace" << false;
    QTest::newRow("cut, with a copy") << cut << copy << 6 << "chrome-json" << true;
    QTest::newRow("cut, with a shorter copy") << cut << capped << 4 << "xspace" << true;
    QTest::newRow("cut, with another run") << cut << rerun << 10 << "chrome-json | xspace" << true;
}

void XspacePairTest::eachLaunchCountsOnce()
{
    QFETCH(const QByteArray, space);
    QFETCH(const QByteArray, json);
    QFETCH(const int, launches);
    QFETCH(const QString, formats);
    QFETCH(const bool, warns);
    Scratch scratch;
    const QString spacePath = scratch.write("h.xplane.pb", space);
    const QString jsonPath = scratch.write("h.trace.json.gz", gzipped(json));

    QCOMPARE(totalsOf({scratch.path()}), totalsText(launches, launches * 2000));
    QCOMPARE(totalsOf({spacePath, jsonPath}), totalsText(launches, launches * 2000));
    QCOMPARE(cellsOf({"info", scratch.path(), "--sort", "format"}, {"format"}), formats);
    QCOMPARE(run({"kernels", scratch.path()}).err.contains("warning: " + spacePath), warns);
}

void XspacePairTest::aCopyIsNoFaultUnderStrict()
{
    Scratch scratch;
    const QByteArray copy = gzipped(jaxJsonOf({{10, 20, 30, 40}, {15, 25}}));
    const QString path = scratch.write("run.zip",
        zipOf({{"p/h.trace.json.gz", copy}, {"p/h.xplane.pb", spaceOfTwoGpus()}, {"p/perfetto_trace.json.gz", copy},
            {"p/jit_f(1).hlo_proto.pb", "cache"}}));
    QCOMPARE(totalsOf({path, "--strict"}), "6 12000");
    VERIFY_CONTAINS(run({"info", path}).err, "h.trace.json.gz: skipped, as it is a shortened copy of h.xplane.pb");
}

void XspacePairTest::anotherWritersFileIsKept()
{
    Scratch scratch;
    scratch.write("h.xplane.pb", spaceOfTwoGpus());
    scratch.write("h.trace.json.gz", gzipped(KinetoTrace().launch("other", 0, 1).json()));
    QCOMPARE(totalsOf({scratch.path()}), "7 13000");
}

void XspacePairTest::hostOnlyFilesGoByTheirLength()
{
    Scratch scratch;
    scratch.write("h.xplane.pb", xplane::plane("/host:CPU", {{"python", {{"main", 0, 9'000'000}}}}));
    scratch.write("h.trace.json", KinetoTrace().annotation("main", 0, 9).json());
    QCOMPARE(cellsOf({"info", scratch.path()}, {"format"}), "xspace");
    scratch.write("h.trace.json", KinetoTrace().annotation("main", 0, 7).json());
    QCOMPARE(rowsOf({"info", scratch.path()}).size(), 2);
}

const bool hasXspacePair = registerSuite<XspacePairTest>("xspace_pair");

} // namespace kernlane::test

#include "xspace_pair_test.moc"

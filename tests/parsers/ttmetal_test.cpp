#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class TtmetalTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void reportedFaults_data();
    void reportedFaults();
    void kernelsAndSignpostsAreCounted();
    void anEmptyFileIsAnError();
    void unknownColumnsAreKept();
    void aKernelEndsWithItsFirmware();
    void withoutCyclesLaunchesFollowEachOther();
    void anUntimedOpKeepsTheChipsInLine();
};

namespace {

QString ttCase(const QString& name) { return fixture("tt-ops-csv/" + name + ".csv"); }

} // namespace

void TtmetalTest::reportedFaults_data()
{
    QTest::addColumn<QString>("name");
    QTest::addColumn<QStringList>("flags");
    QTest::addColumn<QString>("totals");
    QTest::addColumn<QString>("warning");
    const auto row = [](const char* name, const QStringList& flags, const char* totals, const char* warning = "") {
        QTest::addRow("%s %s", name, qPrintable(flags.join(' '))) << name << flags << totals << warning;
    };

    row("one-input-only", {}, "2 4000");
    row("signposts-only", {"--signposts"}, "0 0");
    row("header-only", {}, "0 0");
    row("extra-columns", {}, "2 4000");
    row("stale-start", {}, "3 4000006000",
        "longer than their firmware span, a sign of a broken capture, counted as written: 1 (at row 3)");
    row("missing-device-time", {}, "2 3000", "no kernel time, which are not counted as launches: 2 (at row 3, row 4)");
    row("trace-replay", {}, "5 15200");
    row("trace-replay", {"--signposts"}, "2 3000");
    row("two-chips-signposts", {}, "8 26201");
    row("two-chips-signposts", {"--merge-devices"}, "4 14200.5");
    row("two-chips-signposts", {"--signposts"}, "4 8001");
    row("two-chips-signposts", {"--signposts", "--merge-devices"}, "2 4500.5");
}

void TtmetalTest::reportedFaults()
{
    QFETCH(const QString, name);
    QFETCH(const QStringList, flags);
    QFETCH(const QString, warning);
    const QStringList arguments = QStringList(ttCase(name)) + flags;
    QTEST(totalsOf(arguments), "totals");

    const Outcome strict = run(QStringList{"kernels", "--strict"} + arguments);
    QCOMPARE(strict.exitCode, warning.isEmpty() ? 0 : 3);
    VERIFY_CONTAINS(strict.err, warning);
    for (const nlohmann::json& launch : rowsOf(QStringList("launches") + arguments)) {
        QCOMPARE(launch["shape"].dump() + launch["padded_shape"].dump() + launch["dtype"].dump(),
            R"("1,1,20,64""1,1,32,64""BFLOAT16")");
    }
}

void TtmetalTest::kernelsAndSignpostsAreCounted()
{
    QCOMPARE(rowsOf({"kernels", ttCase("one-input-only")}).size(), 1U);
    QCOMPARE(rowsOf({"kernels", ttCase("missing-device-time")}).size(), 2U);
    QCOMPARE(cellsOf({"signposts", ttCase("signposts-only")}, {"name"}), "start | stop");
}

void TtmetalTest::anEmptyFileIsAnError()
{
    const Outcome outcome = run({"kernels", ttCase("empty")});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, "empty.csv: the file is empty");
}

void TtmetalTest::unknownColumnsAreKept()
{
    const nlohmann::json arguments
        = rowsOf({"launches", ttCase("extra-columns"), "--kernel", "Softmax", "--launch", "0"})[0]["args"];
    QCOMPARE(arguments["FUTURE UTIL (%)"].get<std::string>(), "12.5");
    QCOMPARE(arguments["ATTRIBUTES"].get<std::string>(), R"({"dim": 3, "stable": true})");
}

void TtmetalTest::aKernelEndsWithItsFirmware()
{
    // At 1,000 MHz the firmware ends 3,500 ns apart, and the kernels last 1,500 and 2,500.
    QCOMPARE(cellsOf({"launches", ttCase("one-input-only")}, {"start_ns", "line", "core_count"}), "0 1 8 | 2500 2 8");
}

void TtmetalTest::withoutCyclesLaunchesFollowEachOther()
{
    Scratch scratch;
    const QString path = scratch.write("ops",
        "OP CODE,OP TYPE,OP TO OP LATENCY [ns],DEVICE KERNEL DURATION [ns]\n"
        "A,tt_dnn_device,0,100\nmid,signpost,,\nB,tt_dnn_device,50,200\nC,tt_dnn_device,-9,10\n");
    QCOMPARE(cellsOf({"launches", path}, {"start_ns"}), "0 | 150 | 350");
    QCOMPARE(cellsOf({"signposts", path}, {"start_ns"}), "125");
}

void TtmetalTest::anUntimedOpKeepsTheChipsInLine()
{
    Scratch scratch;
    const QString path = scratch.write("ops",
        "OP CODE,OP TYPE,DEVICE ID,DEVICE KERNEL DURATION [ns]\n"
        "AllGather,tt_dnn_device,0,\nAllGather,tt_dnn_device,1,10\n"
        "B,tt_dnn_device,0,5\nB,tt_dnn_device,1,6\n"
        "AllGather,tt_dnn_device,0,20\nAllGather,tt_dnn_device,1,30\n");
    QCOMPARE(cellsOf({"launches", path, "--merge-devices"}, {"kernel", "device", "duration_ns"}),
        "AllGather 1 10 | B 1 6 | AllGather 0 25");
}

const bool hasTtmetal = registerSuite<TtmetalTest>("ttmetal");

} // namespace kernlane::test

#include "ttmetal_test.moc"

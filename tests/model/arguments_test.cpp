#include "model/base/parallel.h"
#include "model/trace/arguments.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

#include <nlohmann/json.hpp>

#include <atomic>
#include <random>

namespace kernlane::test {

/// What an analysis can reach from a launch: its enclosing events, and their arguments by key.
class ArgumentsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void valuesAreFoundByNestedKey();
    void invalidArgumentsAreStoredRepaired_data();
    void invalidArgumentsAreStoredRepaired();
    void aCsvRowIsReadByColumnName();
    void aSecretCannotBeReadByKey();
    void threadsCanShareAReader();
    void aLaunchHasItsCallStack();
    void theParentIsTheInnermostEnclosingSlice();
};

namespace {

TracePtr traceWithArguments(const QString& arguments)
{
    return loadBytes(
        KinetoTrace().raw(R"({"ph":"X","cat":"kernel","name":"gemm","ts":1,"dur":2,"args":)" + arguments + "}").json());
}

QString hostEvent(
    const QString& category, const QString& name, int start, int duration, const QString& arguments = "{}")
{
    return QString(R"({"ph":"X","cat":"%1","name":"%2","pid":1,"tid":1,"ts":%3,"dur":%4,"args":%5})")
        .arg(category, name, QString::number(start), QString::number(duration), arguments);
}

} // namespace

void ArgumentsTest::valuesAreFoundByNestedKey()
{
    const TracePtr trace = traceWithArguments(R"({ "dims": [[2, 3], [], [4]], "a \"b\"": {"c": {"d": "x\ty"}},
        "big": 9007199254740993, "ratio": 1.50, "whole": 4.0, "none": null })");
    const ArgumentReader reader(*trace);
    const JsonView arguments = reader.of(LaunchRef{});
    QCOMPARE(arguments["dims"][0][1].integer().valueOr(0), 3);
    QCOMPARE(arguments["dims"].members().size(), 3U);
    QCOMPARE(arguments["dims"][2].text(), "[4]");
    QCOMPARE(arguments["a \"b\""]["c"]["d"].text(), "x\ty");
    QCOMPARE(arguments["big"].integer().valueOr(0), 9'007'199'254'740'993);
    QCOMPARE(arguments["ratio"].real().value_or(0), 1.5);
    QCOMPARE(arguments["whole"].integer().valueOr(0), 4);
    QVERIFY(!arguments["ratio"].integer());
    QVERIFY(!arguments["none"].real() && arguments["none"].text().empty());
    QVERIFY(!arguments["d"] && !arguments["dims"][3] && !arguments["dims"]["x"] && !arguments["big"][0]["x"]);
}

void ArgumentsTest::invalidArgumentsAreStoredRepaired_data()
{
    QTest::addColumn<QString>("value");
    QTest::addColumn<QString>("text");

    QTest::newRow("raw backslashes") << R"("lib\site\new.py")" << R"(lib\site\new.py)";
    QTest::newRow("bare word") << "N/A" << "N/A";
    QTest::newRow("leading zero") << "007" << "007";
    QTest::newRow("leading zero in a list") << "[1,-02]" << R"([1,"-02"])";
    QTest::newRow("lone surrogate") << R"("\udc80")" << "\uFFFDdc80";
}

void ArgumentsTest::invalidArgumentsAreStoredRepaired()
{
    QFETCH(const QString, value);
    QFETCH(const QString, text);
    const TracePtr trace = traceWithArguments(R"({"x":)" + value + R"(,"y":5})");
    const ArgumentReader reader(*trace);
    const JsonView arguments = reader.of(LaunchRef{});
    QVERIFY(nlohmann::json::accept(arguments.json()));
    QCOMPARE(QString::fromStdString(arguments["x"].text()), text);
    QCOMPARE(arguments["y"].integer().valueOr(0), 5);
}

void ArgumentsTest::aCsvRowIsReadByColumnName()
{
    const TracePtr trace = loadBytes("Type,Start Time(us),Duration(us),Block Dim,mac_ratio\nMatMul,1,2,24,0.75\n");
    const ArgumentReader reader(*trace);
    QCOMPARE(reader.of(LaunchRef{})["Block Dim"].integer().valueOr(0), 24);
    QCOMPARE(reader.of(LaunchRef{})["mac_ratio"].real().value_or(0), 0.75);
}

void ArgumentsTest::aSecretCannotBeReadByKey()
{
    const TracePtr trace = traceWithArguments(R"({"password" : "open sesame"})");
    QCOMPARE(ArgumentReader(*trace).of(LaunchRef{})["password"].text(), "[removed]");
}

void ArgumentsTest::threadsCanShareAReader()
{
    constexpr int count = 5000;
    KinetoTrace events;
    for (int index = 0; index < count; ++index) {
        events.raw(hostEvent("cpu_op", "op", index, 1, QString(R"({"index":%1})").arg(index)));
    }
    const TracePtr trace = loadBytes(events.json());
    const ArgumentReader reader(*trace);
    std::atomic<int> correct = 0;
    parallelFor(4, count, [&](std::size_t index) {
        const auto slice = static_cast<SliceId>(index);
        correct += reader.of(SliceRef{0, slice})["index"].integer() == std::int64_t{slice} ? 1 : 0;
    });
    QCOMPARE(correct.load(), count);
}

void ArgumentsTest::aLaunchHasItsCallStack()
{
    const TracePtr trace = loadBytes(KinetoTrace()
            .raw(hostEvent("cuda_runtime", "cudaLaunchKernel", 30, 5, R"({"correlation":7})"))
            .raw(hostEvent("cpu_op", "earlier", 10, 10))
            .raw(hostEvent("cpu_op", "aten::mm", 20, 20))
            .raw(hostEvent("python_function", "forward", 0, 100))
            .raw(R"({"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":31,"dur":2,"args":{"correlation":7}})")
            .json());
    const Source& source = trace->source(0);
    std::string names;
    for (const SliceId slice : trace->parents(0).stackOf(trace->launch({}).callSlice)) {
        names.append(source.strings[source.slices[slice].name]).append(";");
    }
    QCOMPARE(names, "cudaLaunchKernel;aten::mm;forward;");
    QVERIFY(!trace->parents(0).parentOf(*trace->launch({}).slice));
}

void ArgumentsTest::theParentIsTheInnermostEnclosingSlice()
{
    // Random ranges nest, overlap, touch and repeat. Of two equal ranges, the earlier in the file is the outer.
    std::mt19937 random(3);
    std::vector<std::pair<int, int>> ranges;
    KinetoTrace events;
    for (int index = 0; index < 400; ++index) {
        const auto start = static_cast<int>(1 + random() % 150);
        const auto duration = static_cast<int>(random() % 20);
        ranges.emplace_back(start, start + duration);
        events.raw(hostEvent("cpu_op", "op", start, duration));
    }
    const TracePtr trace = loadBytes(events.json());
    const auto depthOrder = [&](SliceId id) { return std::tuple(ranges[id].first, -ranges[id].second, id); };
    for (SliceId child = 0; child < ranges.size(); ++child) {
        Maybe<SliceId> expected;
        for (SliceId other = 0; other < ranges.size(); ++other) {
            const bool encloses = depthOrder(other) < depthOrder(child) && ranges[other].second >= ranges[child].second
                && ranges[other].second > ranges[child].first;
            expected = encloses && (!expected || depthOrder(other) > depthOrder(*expected)) ? other : expected;
        }
        QVERIFY(trace->parents(0).parentOf(child) == expected);
    }
}

const bool hasArguments = registerSuite<ArgumentsTest>("arguments");

} // namespace kernlane::test

#include "arguments_test.moc"

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class CompilationsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachCompilationIsListed();
    void optionsComeBeforeTheDiff();
};

void CompilationsTest::eachCompilationIsListed()
{
    const QStringList command{"compilations", fixture("triton-ndjson/two-variants.ndjson")};
    QCOMPARE(cellsOf(command, {"kernel", "hash", "shared_bytes", "registers", "ptx_bytes", "launches"}),
        "scale_kernel a1b2c3d4e5f6 0 16 - 1 | scale_kernel a9f8e7d6c5b4 2048 32 - 2");
    VERIFY_CONTAINS(cellsOf(command, {"options"}), "BLOCK=128, num_stages=2, num_warps=4 | BLOCK=256");
    VERIFY_CONTAINS(run({"compilations", demoTrace("before")}).err, "no Triton compilations");
}

void CompilationsTest::optionsComeBeforeTheDiff()
{
    const QString log = fixture("triton-ndjson/two-variants.ndjson");
    const QString diff = run({"compilations", log, "--diff", "a1,a9"}).out;
    QVERIFY(diff.startsWith("== options ==\n- BLOCK = 128\n"));
    VERIFY_CONTAINS(diff,
        "-   %1 = tt.make_range {end = 128 : i32}\n+   %1 = tt.make_range {end = 256 : i32}\n+   gpu.barrier\n"
        "    tt.return\n");
    QVERIFY(!diff.contains("num_stages") && !diff.contains("loc("));
    VERIFY_CONTAINS(run({"compilations", log, "--diff", "a9,a1"}).out, "-   gpu.barrier\n");
    QCOMPARE(rowsOf({"compilations", log, "--diff", "a1,a1"}).size(), 0U);
    for (const char* hashes : {"a,a9", "a1,ff", "a1"}) {
        QCOMPARE(run({"compilations", log, "--diff", hashes}).exitCode, 2);
    }
}

const bool hasCompilations = registerSuite<CompilationsTest>("compilations");

} // namespace kernlane::test

#include "compilations_test.moc"

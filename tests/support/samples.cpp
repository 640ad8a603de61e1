#include "tests/support/samples.h"

#include "tests/support/command.h"
#include "tests/support/other_writers.h"
#include "tests/support/seeded_random.h"
#include "tests/support/traces.h"

namespace kernlane::test {

std::vector<FormatSample> samples(Scratch& scratch)
{
    const QByteArray kineto
        = KinetoTrace().annotation("step", 0, 10).launch("gemm", 1, 2, "[[4, 8]]").launch("relu", 20, 3).json();
    const QString table
        = "Name,Type,Accelerator Core,Start Time(us),Duration(us),Step Id\na,Add,AI_CORE,1,2,1\nm,Mul,AI_CORE,5,3,2\n";
    const QString summary = "Op Name,OP Type,Task Start Time(us),Task Duration(us)\na,Add,1,2\nm,Mul,5,3\n";
    const QString legacy = "KernelName,gpu-id,grd,wgr,BeginNs,EndNs\nadd,2,64,64,10,30\nmul,3,64,64,40,45\n";
    const QString pytorch = scratch.write("kineto.json", kineto);
    run({"export", pytorch, "-o", scratch.path("export.sqlite")});
    const QStringList inStep{"--within", "step"};
    return {
        {"chrome-json", pytorch, "2 5000", inStep, "1 2000"},
        {"kernlane-sqlite", scratch.path("export.sqlite"), "2 5000", inStep, "1 2000"},
        {"tensorcast-json", fixture("shape-comparison/ties/tc_trace.json"), "5 45004", {"--filter", "Add"}, "2 14000"},
        {"triton-ndjson", fixture("triton-ndjson/plain.ndjson"), "4 0", {"--filter", "scale"}, "3 0"},
        {"tt-xla-op-by-op", fixture("tt-xla-op-by-op/several-tests.json"), "3 0", {"--filter", "gelu"}, "1 0"},
        {"tt-ops-csv", fixture("tt-ops-csv/two-chips-signposts.csv"), "8 26201", {"--signposts"}, "4 8001"},
        {"ascend-kernel-details", scratch.write("a/details", table.toUtf8()), "2 5000", {"--steps", "2"}, "1 3000"},
        {"ascend-op-summary", scratch.write("b/summary", summary.toUtf8()), "2 5000", {"--range", "3us.."}, "1 3000"},
        {"ascend-trace-view", fixture("chrome-json/ascend-string-times.json"), "3 240", {"--filter", "Mul"}, "1 80"},
        {"ascend-sqlite",
            withSql(scratch.write("c/profile.db", ""), contentOf(fixture("ascend/profile.sql")).toStdString()),
            "3 1050", {"--steps", "8"}, "1 50"},
        {"xspace", fixture("xspace/host-steps.xplane.pb"), "2 5000", {"--steps", "1"}, "1 3000"},
        {"nsys-sqlite", fixture("nsys-sqlite/two-processes.sqlite"), "3 4500", inStep, "2 4000"},
        {"rocprof-csv", fixture("rocprof/run"), "2 1502", {"--within", "step, \"warm\""}, "1 1001"},
        {"rocprof-legacy-csv", scratch.write("results.csv", legacy.toUtf8()), "2 25", {"--device", "3"}, "1 5"},
        {"rocprofv2-csv", fixture("rocprof/v2-results.csv"), "2 5000", {"--range", "5us.."}, "1 2000"},
        {"rocprof-json", fixture("rocprof/small_results.json"), "3 1802", inStep, "1 1001"},
        {"rocpd", fixture("rocprof/small_results.db"), "3 1802", inStep, "1 1001"},
        {"perfetto", scratch.write("run.pftrace", perfettoTrace(contentOf(fixture("perfetto/rocprofv3.txtpb")))),
            "3 1802", inStep, "1 1001"},
    };
}

QByteArray nightlyTrace(int seed, double gemmMicroseconds)
{
    SeededRandom random(seed);
    KinetoTrace trace;
    const auto about = [&](double time) { return std::round(time * (99 + 2 * random.uniform())) / 100; };
    for (int step = 0; step < 8; ++step) {
        const double start = step * 5000;
        const double gemm = about(gemmMicroseconds);
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step + 1), start, 2000)
            .launch("norm", start + 10, about(100), "[[64]]")
            .launch("gemm", start + 200, gemm, "[[8, 8]]");
    }
    return trace.json();
}

} // namespace kernlane::test

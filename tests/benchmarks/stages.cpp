#include "model/base/parallel.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/kernels/kernel_list.h"
#include "model/table/display_format.h"
#include "parsers/loading/runs.h"
#include "tests/benchmarks/benchmarks.h"

#include <QElapsedTimer>

namespace kernlane::bench {
namespace {

double takeMilliseconds(QElapsedTimer& timer)
{
    const double milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
    timer.start();
    return milliseconds;
}

TracePtr loadInStages(const std::string& path, QJsonObject& figures)
{
    QElapsedTimer timer;
    timer.start();
    qint64 lastRead = 0;
    std::uint64_t bytesRead = 0;
    const auto noteRead = [&](const LoadProgress& progress) {
        lastRead = std::exchange(bytesRead, progress.bytesRead) < progress.bytesRead ? timer.nsecsElapsed() : lastRead;
    };
    LoadResult loaded = load({{path}}, {.read = {.threads = availableThreads()}, .onProgress = noteRead});
    if (loaded.files.empty()) {
        qFatal("%s", loaded.errors.front().c_str());
    }
    figures["read_and_parse_ms"] = static_cast<double>(lastRead) / 1e6;
    figures["assemble_ms"] = takeMilliseconds(timer) - static_cast<double>(lastRead) / 1e6;
    TracePtr trace = asOneRun(loaded);
    figures["index_ms"] = takeMilliseconds(timer);
    return trace;
}

/// Making its format reads every cell, as showing the table does.
void formatTable(const Table& table) { const DisplayFormat format(table, 100); }

} // namespace

void measureStages(const std::string& path, QJsonObject& figures)
{
    const TracePtr base = loadInStages(path, figures);
    QJsonObject ignored;
    const TracePtr candidate = loadInStages(path, ignored);

    // All steps but the first, so that the scope has work to do and keeps nearly all.
    const std::vector<std::int64_t>& steps = base->steps();
    const Scope scope = steps.size() > 1 ? Scope{.steps = StepRange{steps[1], steps.back()}} : Scope();
    QElapsedTimer timer;
    timer.start();
    formatTable(kernelTable(listKernels(*select(base, scope), GroupBy::Kernel)));
    figures["scope_and_kernels_ms"] = takeMilliseconds(timer);
    formatTable(comparisonTable(compare(select(base, {}), select(candidate, {}), {})));
    figures["compare_ms"] = takeMilliseconds(timer);
}

} // namespace kernlane::bench

#include "model/base/text.h"
#include "model/reports/asked_once.h"
#include "model/reports/critical_path/critical_path.h"
#include "model/reports/host_events_needed.h"
#include "model/reports/report.h"
#include "model/table/kernel_labels.h"
#include "model/table/writers.h"
#include "model/trace/formats.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr auto pathLists = std::to_array<Choice>({{"step", "Step", PathList::Steps}, {"kernel", "", PathList::Kernels},
    {"host", "", PathList::Host}, {"wait", "", PathList::Waits}, {"segment", "Segment", PathList::Segments}});
constexpr Param pathBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "List the steps, the kernels or host functions on the path, the calls at which the host waits, or the "
            "path's segments",
    .label = "By",
    .choices = pathLists,
    .defaultValue = "step"};

std::string headlineOfPaths(const CriticalPaths& paths)
{
    std::array<Picoseconds, pathPartNames.size()> parts{};
    for (const StepPath& path : paths.steps) {
        std::ranges::transform(parts, path.parts, parts.begin(), checkedSum);
    }
    const std::string_view bound = boundOfPath(parts);
    const auto agreeing = static_cast<std::size_t>(
        std::ranges::count(paths.steps, bound, [](const StepPath& path) { return boundOfPath(path.parts); }));
    const auto shareOf = [&](Picoseconds time) { return shareText(percentOf(time, paths.elapsed).value_or(0)); };
    const auto [host, device, communication] = boundTimes(parts);
    std::string text = bound.empty() ? "The trace does not tell what bounds the time"
                                     : fmt::format("Bound by {}{}", bound == "communication" ? "" : "the ", bound);
    if (agreeing < paths.steps.size()) {
        text += fmt::format(" in {} of {} steps", countText(agreeing), countText(paths.steps.size()));
    }
    text += fmt::format(": the host has {} of the time, the device {}", shareOf(host), shareOf(device));
    text += communication > Picoseconds::zero() ? ", communication " + shareOf(communication) : "";
    return text
        + (parts.back() > paths.elapsed / 100 ? fmt::format(", and {} is unexplained", shareOf(parts.back())) : "");
}

std::vector<Finding> pathFindings(const PathResults& results)
{
    std::vector<Finding> findings;
    for (const PathList list : {PathList::Kernels, PathList::Host}) {
        const Table& table = results.tables.at(list).table;
        const double share = table.rowCount > 0 ? numberIn(table.column("share_pct").cell(0)) : 0;
        if (share >= 5) {
            const std::string name = exactText(table.column("name").cell(0));
            findings.push_back(list == PathList::Kernels
                    ? Finding{fmt::format("{} has {} of the time on the path, the most that a faster kernel could save",
                                  elided(shortKernelName(name), 60), shareText(share)),
                          {}, name}
                    : Finding{fmt::format(
                          "On the host, {} has {} of the time on the path", elided(name, 70), shareText(share))});
        }
    }
    return findings;
}

ReportResult runCriticalPath(const ReportInput& input)
{
    requireHostEvents(*input.run->trace);
    PathResults results{
        criticalPathsOf(input.run, input.stop), input.params.choice<PathList>(pathBy).value_or(PathList::Steps)};
    const CriticalPaths& paths = *results.paths;
    for (const Choice& choice : pathLists) {
        const auto list = static_cast<PathList>(choice.number);
        if (list == results.list || (input.audience == Audience::Screen && list != PathList::Segments)) {
            results.tables[list];
        }
    }
    parallelFor(input.threads, results.tables.size(), [&](std::size_t index) {
        auto& [list, table] = *std::next(results.tables.begin(), static_cast<std::ptrdiff_t>(index));
        table = pathTable(results.paths, list, input.isInWindow, input.stop);
    });
    ReportResult result{.table = results.tables.at(results.list).table, .textIfEmpty = "Nothing in scope is on a path"};
    if (!paths.steps.empty()) {
        result.summary = headlineOfPaths(paths);
        result.findings = input.audience == Audience::Screen ? pathFindings(results) : std::vector<Finding>();
    }
    if (results.list == PathList::Steps) {
        result.briefColumns = {"step", "rank", "bound", "elapsed_ns"};
        for (std::size_t part = 0; part < pathPartNames.size(); ++part) {
            const bool occurs = std::ranges::any_of(
                paths.steps, [part](const StepPath& path) { return path.parts.at(part) > Picoseconds::zero(); });
            result.briefColumns.push_back(occurs ? std::string(pathPartNames.at(part)) + "_ns" : "");
        }
        result.briefColumns.insert(result.briefColumns.end(), {"launches", paths.lacksRecords ? "inferred_waits" : ""});
        result.leadingColumns = result.briefColumns;
    }
    if (paths.lacksRecords && !paths.steps.empty()) {
        const bool isOfPyTorch = isFromPyTorch(input.run->trace->source(0));
        result.notices.state(Severity::Note,
            fmt::format("waits between streams are inferred from timing{}",
                isOfPyTorch
                    ? ". On CUDA, PyTorch records them with enable_cuda_sync_events=True in its experimental_config"
                    : ""));
    }
    if (std::ranges::count(paths.steps, boundNames.back(), [](const StepPath& path) { return boundOfPath(path.parts); })
        > 0) {
        result.notices.state(
            Severity::Note, "communication includes waiting for other ranks, which collectives tells apart");
    }
    if (input.run->scope.filtersLaunches() || !input.run->scope.devices.empty()) {
        result.notices.state(Severity::Note, "a path follows all launches of its step, in scope or not");
    }
    result.data = std::move(results);
    return result;
}

std::string whyNoPath(const Trace& trace)
{
    for (const Source& source : trace.sources()) {
        for (std::size_t index = 0; !source.isMesh && !source.isOrdinal && index < source.launches.size(); ++index) {
            if (source.launches.field(index, &Launch::issued) && source.launches.field(index, &Launch::start)) {
                return {};
            }
        }
    }
    return "A critical path needs the host calls that issued the launches. PyTorch records them with "
           "ProfilerActivity.CPU, "
           "Nsight with --trace=cuda, and rocprofv3 with --hip-trace.";
}

} // namespace

Report criticalPathReport()
{
    return {.name = "critical-path",
        .title = "Critical path",
        .summary = "Follow the chain that decides each step's length, and say what bounds it",
        .example = "critical-path after.json.gz --signposts",
        .question = Question::WhyIsItSlow,
        .params = {pathBy},
        .whyNot = withHostEvents<askedOnce<whyNoPath>>,
        .run = runCriticalPath};
}

} // namespace kernlane

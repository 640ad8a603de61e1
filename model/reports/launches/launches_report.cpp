#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/launches/launch_list.h"
#include "model/reports/report.h"
#include "model/table/kernel_labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace kernlane {
namespace {

constexpr Param onlyKernel{.name = "kernel", .help = "List only this kernel's launches", .valueName = "NAME"};
constexpr Param onlyLaunch{.name = "launch",
    .type = Param::Type::Integer,
    .help = "List only the kernel's N-th launch, counted from 0, with its arguments",
    .needs = "kernel"};

/// The full name and the launch count of the kernel with this name, or with this short name if only one kernel has it.
std::pair<std::string_view, std::int64_t> findKernel(
    const Trace& trace, std::string_view wanted, const std::stop_token& stop)
{
    std::map<std::string_view, std::int64_t> counts;
    for (const Source& source : trace.sources()) {
        throwIfStopped(stop);
        PerString<std::int64_t*> known(source.strings);
        for (const Launch& launch : source.launches) {
            std::int64_t*& count = known[launch.kernel];
            count = count != nullptr ? count : &counts[source.strings[launch.kernel]];
            ++*count;
        }
    }
    if (const auto exact = counts.find(wanted); exact != counts.end()) {
        return *exact;
    }
    std::vector<std::string_view> names;
    std::ranges::transform(counts, std::back_inserter(names), [](const auto& entry) { return entry.first; });
    const auto hasShortName = [&](const auto& entry) { return shortKernelName(entry.first) == wanted; };
    if (std::ranges::count_if(counts, hasShortName) == 1) {
        return *std::ranges::find_if(counts, hasShortName);
    }
    throw UsageError(fmt::format("no kernel \"{}\" in {}. {}", wanted, trace.name(),
        names.empty() ? "It has no launches." : fmt::format("The nearest are {}.", nearestNames(wanted, names))));
}

/// The kernel's launches in scope, or only its launch with this number.
SelectedLaunches launchesOfKernel(const ReportInput& input, std::string_view name, std::optional<std::int64_t> number)
{
    const Trace& trace = *input.run->trace;
    const auto [fullName, count] = findKernel(trace, name, input.stop);
    if (number && (*number < 0 || *number >= count)) {
        throw UsageError(fmt::format("no launch {} of \"{}\". Its launches are 0..{}.", *number, name, count - 1));
    }
    std::vector<std::int64_t> inScope;
    SelectedLaunches launches = input.run->launches.where([&, kernel = fullName](const SelectedLaunch& launch) {
        return trace.text(launch.ref, &Launch::kernel) == kernel
            && (!number || inScope.emplace_back(trace.launchNumber(launch.ref)) == *number);
    });
    if (number && launches.empty()) {
        throw UsageError(fmt::format("launch {} of \"{}\" is outside the scope, which keeps {}.", *number, name,
            inScope.empty() ? "none of its launches" : elided(numberRangesText(inScope), 200)));
    }
    return launches;
}

ReportResult runLaunches(const ReportInput& input)
{
    const Selection& run = *input.run;
    const std::optional<std::string> kernel = input.params.text(onlyKernel);
    const std::optional<std::int64_t> number = input.params.integer(onlyLaunch);
    const auto list = std::make_shared<const LaunchList>(
        LaunchList{run.trace, run.allSteps, kernel ? launchesOfKernel(input, *kernel, number) : run.launches});
    ReportResult result{.table = launchTable(list), .summary = kernel ? "" : summaryOf(run)};
    if (kernel && number) {
        result.table.columns.push_back(argumentsColumn(*list));
    }
    return result;
}

} // namespace

Report launchesReport()
{
    return {.name = "launches",
        .summary = "List the launches in issue order",
        .example = "launches after.json.gz --kernel fused_adam --launch 0 --format json",
        .params = {onlyKernel, onlyLaunch},
        .run = runLaunches};
}

} // namespace kernlane

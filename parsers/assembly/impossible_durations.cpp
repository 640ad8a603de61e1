#include "parsers/assembly/launch_checks.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {

void warnOfImpossibleDurations(Source& source)
{
    // The branches of a graph can share a stream's number, so short kernels may well cover one another.
    constexpr Picoseconds shortestSuspect = std::chrono::milliseconds(100);
    const auto isTimedKernel = [](const Launch& launch) {
        return launch.start && launch.duration && launch.stream && launch.kind != LaunchKind::Memory;
    };
    const BlockVector<Launch>& launches = source.launches.whole();
    std::vector<const Launch*> suspects;
    std::map<std::pair<Maybe<std::int64_t>, Maybe<std::int64_t>>, std::vector<Picoseconds>> endsByStream;
    for (const Launch& launch : launches) {
        if (launch.duration.valueOr({}) >= shortestSuspect && isTimedKernel(launch)) {
            suspects.push_back(&launch);
            endsByStream.try_emplace({launch.device, launch.stream});
        }
    }
    if (suspects.empty()) {
        return;
    }
    for (const Launch& launch : launches) {
        const auto ends = endsByStream.find({launch.device, launch.stream});
        if (ends != endsByStream.end() && isTimedKernel(launch)) {
            ends->second.push_back(*launch.start + *launch.duration);
        }
    }
    for (auto& [stream, ends] : endsByStream) {
        std::ranges::sort(ends);
    }
    const auto coveredBy = [&](const Launch* launch) {
        const std::vector<Picoseconds>& ends = endsByStream.at({launch->device, launch->stream});
        return static_cast<std::size_t>(std::ranges::lower_bound(ends, *launch->start + *launch->duration)
            - std::ranges::upper_bound(ends, *launch->start));
    };
    // The preceding kernel may overlap a kernel's start slightly, so one overlap is tolerated.
    std::erase_if(suspects, [&](const Launch* launch) { return coveredBy(launch) < 2; });
    if (suspects.empty()) {
        return;
    }
    const Launch* const longest
        = std::ranges::max(suspects, {}, [](const Launch* launch) { return *launch->duration; });
    source.diagnostics.state(Severity::Warning,
        fmt::format("{} an impossible duration, counted as written: \"{}\" lasts {} and covers {} of its stream",
            counted(suspects.size(), "launch has", "launches have"), elided(source.strings[longest->kernel], 60),
            durationText(*longest->duration), counted(coveredBy(longest), "later launch", "later launches")));
}

} // namespace kernlane

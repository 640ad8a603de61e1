#include "parsers/formats/ttmetal/chip_timeline.h"

#include "model/trace/lanes.h"
#include "model/trace/origin.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace kernlane::ttmetal {
namespace {

constexpr NoticeKind laidEndToEnd{Severity::Note, "launches with no cycle counts, drawn after the previous launch"};

using ChipLaunches = std::vector<LaunchIndex>;

/// Returns 0 if the file has no cycle counts.
double cyclesPerNanosecond(const ChipLaunches& launches, const BlockVector<ChipTiming>& timings)
{
    double cycles = 0;
    double nanoseconds = 0;
    for (const LaunchIndex index : launches) {
        const ChipTiming& timing = timings[index];
        if (timing.firmwareStartCycle && timing.firmwareEndCycle && timing.firmwareDuration) {
            cycles += static_cast<double>(*timing.firmwareEndCycle) - static_cast<double>(*timing.firmwareStartCycle);
            nanoseconds += inUnit(*timing.firmwareDuration, unitNs);
        }
    }
    // Clocks run at whole megahertz.
    return nanoseconds > 0 ? std::max(0.0, std::round(cycles / nanoseconds * 1000) / 1000) : 0;
}

/// The starts count from an arbitrary origin. A kernel is assumed to end when its firmware does. The firmware's start
/// cannot be used, because the firmware starts while the previous kernel still runs.
std::vector<Maybe<Nanoseconds>> estimateStarts(
    Source& source, const ChipLaunches& launches, const BlockVector<ChipTiming>& timings, double rate)
{
    std::vector<Maybe<Nanoseconds>> starts;
    std::optional<double> endOfCycleZero;
    double end = 0;
    for (const LaunchIndex index : launches) {
        const ChipTiming& timing = timings[index];
        const double duration = inUnit(*source.launches[index].duration, unitNs);
        end += inUnit(timing.latency.valueOr({}), unitNs) + duration;
        if (rate > 0 && timing.firmwareEndCycle) {
            const double sinceCycleZero = static_cast<double>(*timing.firmwareEndCycle) / rate;
            endOfCycleZero = endOfCycleZero.value_or(end - sinceCycleZero);
            end = *endOfCycleZero + sinceCycleZero;
        } else {
            source.diagnostics.count(laidEndToEnd, FilePosition::row(*source.launches[index].line));
        }
        constexpr double representable = 1e18;
        starts.emplace_back(Nanoseconds(std::llround(std::clamp(end - duration, -representable, representable))));
    }
    return starts;
}

void layOutChip(
    Source& source, Maybe<std::int64_t> chip, const ChipLaunches& launches, const BlockVector<ChipTiming>& timings)
{
    const double rate = cyclesPerNanosecond(launches, timings);
    const std::vector<Maybe<Nanoseconds>> starts = estimateStarts(source, launches, timings, rate);
    const Maybe<Nanoseconds> origin = originOfTimes(starts);
    const auto track = static_cast<TrackId>(source.tracks.size());
    const std::string name = chip ? fmt::format("Chip {}", *chip) : "Chip";
    source.tracks.push_back({.name = rate > 0 ? fmt::format("{} at {:.0f} MHz", name, rate * 1000) : name});
    source.trackGroups.back().tracks.push_back(track);
    for (std::size_t i = 0; i < launches.size(); ++i) {
        Launch& launch = source.launches.whole()[launches[i]];
        launch.start = sinceOrigin(origin, starts[i]);
        if (launch.start) {
            addLaunchSlice(source, launch, track);
        } else {
            source.diagnostics.count(strayTime, FilePosition::row(*launch.line));
        }
    }
}

/// Signposts have no times, so each run of signpost rows is spread evenly between the launches before and after it.
void estimateSignpostTimes(Source& source)
{
    std::vector<Signpost>& signposts = source.signposts;
    std::vector<Maybe<Picoseconds>> nextStarts(signposts.size());
    Picoseconds earliest = Picoseconds::max();
    auto launch = static_cast<LaunchIndex>(source.launches.size());
    for (std::size_t i = signposts.size(); i-- > 0;) {
        for (; launch > signposts[i].begin.nextLaunch; --launch) {
            earliest = std::min(earliest, source.launches[launch - 1].start.valueOr(earliest));
        }
        nextStarts[i] = earliest == Picoseconds::max() ? Maybe<Picoseconds>() : earliest;
    }

    Picoseconds latest{};
    Picoseconds previous{};
    launch = 0;
    for (std::size_t first = 0, end = 0; first < signposts.size(); first = end) {
        const LaunchIndex gap = signposts[first].begin.nextLaunch;
        for (; launch < gap; ++launch) {
            const Launch& before = source.launches[launch];
            latest = before.start ? std::max(latest, *before.start + *before.duration) : latest;
        }
        while (end < signposts.size() && signposts[end].begin.nextLaunch == gap) {
            ++end;
        }
        const Picoseconds spacing
            = (nextStarts[first].valueOr(latest) - latest) / static_cast<std::int64_t>(end - first + 1);
        for (std::size_t i = first; i < end; ++i) {
            const Picoseconds time = latest + spacing * static_cast<std::int64_t>(i - first + 1);
            previous = std::max<Picoseconds>(previous, std::chrono::floor<Nanoseconds>(time));
            signposts[i].begin.time = previous;
            signposts[i].end.time = previous;
        }
    }
}

} // namespace

void layOutChips(Source& source, const BlockVector<ChipTiming>& timings, unsigned threads)
{
    if (source.launches.empty()) {
        return;
    }
    std::map<Maybe<std::int64_t>, ChipLaunches> chips;
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        chips[source.launches[index].device].push_back(index);
    }
    source.trackGroups.push_back({.name = "Chips (start times are estimates)", .isDevice = true});
    for (const auto& [chip, launches] : chips) {
        layOutChip(source, chip, launches, timings);
    }
    if (chips.size() > 1) {
        source.diagnostics.state(
            Severity::Note, "the chips' clocks are not synchronised; each starts at its own first launch");
    }
    estimateSignpostTimes(source);
    arrangeLanes(source, threads);
}

} // namespace kernlane::ttmetal

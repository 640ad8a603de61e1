#include "model/trace/device_launches.h"

#include <algorithm>

namespace kernlane {
namespace {

/// Of a launch that has a start.
std::pair<Picoseconds, Picoseconds> startAndDuration(const Launch& launch)
{
    return {*launch.start, launch.duration.valueOr({})};
}

} // namespace

DeviceLaunches::DeviceLaunches(const Source& source)
    : m_source(source)
{
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        if (const Launch& launch = source.launches[index]; launch.device && launch.start) {
            m_launches[*launch.device].push_back(index);
        }
    }
    for (auto& [device, launches] : m_launches) {
        std::ranges::stable_sort(
            launches, {}, [&](LaunchIndex index) { return startAndDuration(source.launches[index]); });
    }
}

std::span<const LaunchIndex> DeviceLaunches::of(std::int64_t device) const
{
    const auto found = m_launches.find(device);
    return found != m_launches.end() ? found->second : std::span<const LaunchIndex>();
}

std::span<const LaunchIndex> DeviceLaunches::startingIn(std::int64_t device, TimeRange range) const
{
    const auto startOf = [&](LaunchIndex index) { return *m_source.launches[index].start; };
    const std::span<const LaunchIndex> all = of(device);
    return {
        std::ranges::lower_bound(all, range.begin, {}, startOf), std::ranges::lower_bound(all, range.end, {}, startOf)};
}

Maybe<LaunchIndex> DeviceLaunches::runningAt(std::int64_t device, Picoseconds time) const
{
    const std::span<const LaunchIndex> all = of(device);
    const auto after
        = std::ranges::upper_bound(all, time, {}, [&](LaunchIndex index) { return *m_source.launches[index].start; });
    if (after == all.begin()) {
        return std::nullopt;
    }
    const auto [start, duration] = startAndDuration(m_source.launches[*std::prev(after)]);
    return time < start + duration ? *std::prev(after) : Maybe<LaunchIndex>();
}

void placeDeviceSignposts(Source& source)
{
    const DeviceLaunches launches(source);
    for (Signpost& signpost : source.signposts) {
        if (!signpost.device) {
            continue;
        }
        const std::span<const LaunchIndex> inside
            = launches.startingIn(*signpost.device, {*signpost.begin.time, *signpost.end.time});
        if (!inside.empty()) {
            signpost.begin.nextLaunch = std::ranges::min(inside);
            signpost.end.nextLaunch = std::ranges::max(inside) + 1;
        } else {
            signpost.end.nextLaunch = signpost.begin.nextLaunch;
        }
        signpost.foreignLaunches
            = signpost.end.nextLaunch - signpost.begin.nextLaunch - static_cast<LaunchIndex>(inside.size());
        for (const LaunchIndex index : signpost.step ? inside : std::span<const LaunchIndex>()) {
            source.launches.whole()[index].step = source.launches[index].step.valueOr(*signpost.step);
        }
    }
}

void placeLloEvents(Source& source)
{
    const DeviceLaunches launches(source);
    for (LloEvent& event : source.lloEvents) {
        if (const Slice& slice = source.slices[event.slice]; slice.isPlaced()) {
            event.launch = launches.runningAt(source.lloLines[event.line].device, slice.start);
        }
    }
}

} // namespace kernlane

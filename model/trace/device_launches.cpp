#include "model/trace/device_launches.h"

#include "model/base/sorting.h"

#include <algorithm>

namespace kernlane {

DeviceLaunches::DeviceLaunches(const Source& source)
    : m_source(source)
{
    // Sorting copies of the times is quicker than looking each up in its launch.
    using Key = std::tuple<Picoseconds, Picoseconds, LaunchIndex>;
    std::map<std::int64_t, std::vector<Key>> keysOfDevice;
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        if (const Launch& launch = source.launches[index]; launch.device && launch.start) {
            keysOfDevice[*launch.device].emplace_back(*launch.start, launch.duration.valueOr({}), index);
        }
    }
    for (auto& [device, keys] : keysOfDevice) {
        sortMostlyOrdered(keys);
        std::vector<LaunchIndex>& launches = m_launches[device];
        launches.resize(keys.size());
        std::ranges::transform(keys, launches.begin(), [](const Key& key) { return std::get<LaunchIndex>(key); });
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
    const Launch& last = m_source.launches[*std::prev(after)];
    return time < *last.start + last.duration.valueOr({}) ? *std::prev(after) : Maybe<LaunchIndex>();
}

void addMarkedRanges(const std::vector<MarkedRange>& ranges, Source& source)
{
    const bool hasDeviceSteps
        = std::ranges::any_of(ranges, [](const MarkedRange& range) { return range.step && range.device; });
    for (const MarkedRange& range : ranges) {
        if (const Slice& slice = source.slices[range.slice]; slice.isPlaced()) {
            Signpost& signpost = source.signposts.emplace_back(timedSignpost(slice.name, slice.start, slice.end()));
            signpost.step = hasDeviceSteps && !range.device ? std::nullopt : range.step;
            signpost.record = slice.record;
            signpost.device = range.device;
        }
    }
}

void placeDeviceSignposts(Source& source)
{
    if (std::ranges::none_of(source.signposts, [](const Signpost& each) { return static_cast<bool>(each.device); })) {
        return;
    }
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
            = (signpost.end.nextLaunch - signpost.begin.nextLaunch - static_cast<LaunchIndex>(inside.size()))
            % (1U << 31U);
        for (const LaunchIndex index : signpost.step ? inside : std::span<const LaunchIndex>()) {
            source.launches.whole()[index].step = source.launches[index].step.valueOr(*signpost.step);
        }
    }
}

} // namespace kernlane

#include "parsers/assembly/launch_checks.h"

#include "model/base/intervals.h"
#include "model/base/text.h"
#include "parsers/assembly/slice_arguments.h"
#include "parsers/assembly/string_memo.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

struct SliceTally {
    std::size_t count = 0;
    Picoseconds time{};

    void add(const Slice& slice)
    {
        ++count;
        time = cappedSum(time, slice.duration);
    }
    [[nodiscard]] std::string text() const
    {
        return fmt::format("{}, {}", counted(count, "slice", "slices"), durationText(time));
    }
};

template <class Key>
std::string largestTallies(const std::map<Key, SliceTally>& tallies, const auto& nameOf)
{
    constexpr std::size_t listed = 3;
    std::vector<std::pair<Key, SliceTally>> order(tallies.begin(), tallies.end());
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return -entry.second.time; });
    std::vector<std::string> texts;
    for (std::size_t index = 0; index < std::min(listed, order.size()); ++index) {
        const auto& [key, tally] = order[index];
        texts.push_back(fmt::format("\"{}\" ({})", elided(nameOf(key), 100), tally.text()));
    }
    const std::string rest = order.size() > listed ? fmt::format(" and {} more", countText(order.size() - listed)) : "";
    return fmt::format("{}{}", fmt::join(texts, ", "), rest);
}

/// Matches the names that Kineto, XLA and AMD's tools give to device processes.
bool isNameOfDevice(std::string_view process) { return process.starts_with("GPU") || contains(process, "/device:"); }

struct DeviceWork {
    std::vector<bool> isLaunch;
    std::vector<char> isDeviceTrack;
};

/// Marks each track whose first slice names a device and a stream, as a kernel does.
void addTracksOfStreams(const Source& source, RoleOfCategory roleOfCategory, std::vector<char>& isDeviceTrack)
{
    std::vector<char> isChecked = isDeviceTrack;
    SliceArguments arguments(source.records);
    for (const Slice& slice : source.slices) {
        if (slice.form != SliceForm::Instant && std::exchange(isChecked[slice.track], 1) == 0
            && roleOfCategory(source.strings[slice.category]) == Role::Other) {
            arguments.moveTo(slice.record);
            isDeviceTrack[slice.track] = !arguments[{"device"}].empty() && !arguments[{"stream"}].empty() ? 1 : 0;
        }
    }
}

double shareOfLaunchTime(Picoseconds time, const Source& source)
{
    Picoseconds launchTime{};
    for (std::size_t index = 0; index < source.launches.size(); ++index) {
        launchTime = cappedSum(launchTime, source.launches.field(index, &Launch::duration).valueOr({}));
    }
    return launchTime > Picoseconds::zero()
        ? static_cast<double>(time.count()) / static_cast<double>(launchTime.count())
        : 0;
}

DeviceWork deviceWorkOf(const TrackTable& tracks, std::span<const SliceId> chosen, const Source& source)
{
    DeviceWork work{std::vector<bool>(source.slices.size()), std::vector<char>(tracks.size())};
    std::vector<char> hasOwnLaunches(tracks.size());
    for (std::size_t index = 0; index < source.launches.size(); ++index) {
        const SliceId slice = *source.launches.field(index, &Launch::slice);
        const TrackId track = source.slices[slice].track;
        work.isLaunch[slice] = true;
        work.isDeviceTrack[track] = 1;
        if (chosen.empty() || !std::ranges::binary_search(chosen, slice)) {
            hasOwnLaunches[track] = 1;
        }
    }
    std::set<StringId> devices;
    for (TrackId track = 0; track < tracks.size(); ++track) {
        const StringId process = tracks.key(track).process;
        if (hasOwnLaunches[track] != 0 || isNameOfDevice(tracks.processName(process, source.strings))) {
            devices.insert(process);
        }
    }
    for (TrackId track = 0; track < tracks.size(); ++track) {
        if (source.launches.empty() || devices.contains(tracks.key(track).process)) {
            work.isDeviceTrack[track] = 1;
        }
    }
    return work;
}

} // namespace

void warnOfUncountedSlices(
    const EventSet& events, RoleOfCategory roleOfCategory, std::span<const SliceId> chosen, Source& source)
{
    DeviceWork work = deviceWorkOf(events.tracks, chosen, source);
    addTracksOfStreams(source, roleOfCategory, work.isDeviceTrack);
    const std::vector<bool>& isKnown = events.dialect.isKnown;
    auto roleOfId = memoised(source.strings, roleOfCategory);
    SliceTally all;
    std::map<std::string_view, SliceTally> byCategory;
    std::map<TrackId, SliceTally> byTrack;
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        if (work.isDeviceTrack[slice.track] == 0 || work.isLaunch[id] || slice.form == SliceForm::Instant
            || (!isKnown.empty() && isKnown[id]) || roleOfId(slice.category) != Role::Other
            || source.strings[slice.name].starts_with(stepPrefix)) {
            continue;
        }
        all.add(slice);
        byTrack[slice.track].add(slice);
        if (slice.category != StringId::Empty) {
            byCategory[source.strings[slice.category]].add(slice);
        }
    }
    if (all.count == 0) {
        return;
    }
    source.missing.uncountedShare = shareOfLaunchTime(all.time, source);
    const auto pathOf = [&](TrackId track) {
        return fmt::format("{}/{}", events.tracks.processName(events.tracks.key(track).process, source.strings),
            events.tracks.trackName(track, source.strings));
    };
    source.diagnostics.state(Severity::Warning,
        fmt::format("{} ({}). {}Largest tracks: {}. To count them, give a category or a track to --launches-from",
            source.launches.empty() ? "no launches were found, but slices of an unknown meaning could be device work"
                                    : "slices on a device's tracks are not counted as launches",
            all.text(),
            byCategory.empty() ? ""
                               : fmt::format("Largest categories: {}. ", largestTallies(byCategory, std::identity())),
            largestTallies(byTrack, pathOf)));
}

} // namespace kernlane

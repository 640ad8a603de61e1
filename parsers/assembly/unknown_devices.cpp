#include "parsers/assembly/launch_checks.h"

#include "model/base/text.h"
#include "parsers/assembly/chosen_launches.h"

#include <algorithm>

namespace kernlane {
namespace {

bool isUnknownDevice(const TrackGroup& group)
{
    return !group.isDevice && !group.tracks.empty() && contains(group.name, "/device:");
}

} // namespace

void countUnknownDevices(Source& source, const ReadOptions& options)
{
    if (options.launchesFrom.empty() && std::ranges::none_of(source.trackGroups, isUnknownDevice)) {
        return;
    }
    const TrackGroup none;
    std::vector<const TrackGroup*> groupOfTrack(source.tracks.size(), &none);
    for (const TrackGroup& group : source.trackGroups) {
        for (const TrackId track : group.tracks) {
            groupOfTrack[track] = &group;
        }
    }
    EventSet events;
    for (TrackId track = 0; track < source.tracks.size(); ++track) {
        const StringId process = source.strings.intern(groupOfTrack[track]->name);
        const StringId thread = source.strings.intern(std::to_string(track));
        events.tracks.idOf({process, TrackKind::Thread, thread});
        events.tracks.setLabel(
            {TrackLabel::Field::ThreadName, process, thread, source.strings.intern(source.tracks[track].name)});
    }
    for (const Launch& launch : source.launches) {
        events.deviceEvents.add({.slice = *launch.slice});
    }
    const std::vector<SliceId> chosen = addChosenLaunches(options.launchesFrom, events, source);
    for (std::size_t index = source.launches.size(); index < events.deviceEvents.size(); ++index) {
        const DeviceEvent& event = events.deviceEvents[index];
        Launch launch = launchOf(source, event.slice);
        const std::string_view group = groupOfTrack[source.slices[event.slice].track]->name;
        launch.device = parseInteger(group.substr(group.rfind(':') + 1));
        const bool isCollective = isGpuCollective(source.strings[launch.kernel]);
        const LaunchKind kernelKind = isCollective ? LaunchKind::Communication : LaunchKind::Compute;
        launch.kind = event.role == Role::MemoryOp ? LaunchKind::Memory : kernelKind;
        source.launches.add(launch);
    }
    // Beside a device that the reader knows, such groups hold side information, such as a TPU's network trace.
    if (source.launches.size() == chosen.size()) {
        for (const Slice& slice : source.slices) {
            events.dialect.isKnown.push_back(!isUnknownDevice(*groupOfTrack[slice.track]));
        }
        warnOfUncountedSlices(events, roleOf, chosen, source);
    }
}

} // namespace kernlane

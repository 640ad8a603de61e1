#include "parsers/assembly/chosen_launches.h"

#include "model/base/text.h"
#include "parsers/assembly/slice_arguments.h"
#include "parsers/assembly/string_memo.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

std::vector<bool> tracksNamed(std::string_view text, const TrackTable& tracks, const StringPool& strings)
{
    std::vector<bool> isNamed(tracks.size());
    for (TrackId track = 0; track < tracks.size(); ++track) {
        const StringId process = tracks.key(track).process;
        const std::string name = tracks.trackName(track, strings);
        const std::string group = tracks.processName(process, strings);
        isNamed[track] = text == name || text == group || text == fmt::format("{}/{}", group, name)
            || text == strings[tracks.label(TrackLabel::Field::ProcessName, process)];
    }
    return isNamed;
}

std::vector<SliceId> slicesNamed(
    std::string_view text, const TrackTable& tracks, const Source& source, std::vector<bool>& isLaunch)
{
    const std::vector<bool> isNamedTrack = tracksNamed(text, tracks, source.strings);
    auto isNamedCategory = memoised(source.strings, [text](std::string_view category) {
        return category == text || std::ranges::count(split(category, ','), text) > 0;
    });
    auto mayBeDeviceWork = memoised(source.strings, [](std::string_view category) {
        const Role role = roleOf(category);
        return role != Role::HostCall && role != Role::Annotation && role != Role::DeviceAnnotation;
    });
    std::vector<SliceId> named;
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        if (!isLaunch[id] && slice.form != SliceForm::Instant
            && (isNamedCategory(slice.category) || (isNamedTrack[slice.track] && mayBeDeviceWork(slice.category)))) {
            isLaunch[id] = true;
            named.push_back(id);
        }
    }
    return named;
}

void noteNestedLaunches(std::vector<SliceId> slices, Source& source)
{
    constexpr NoticeKind nestedLaunch{
        Severity::Caution, "launches from --launches-from that lie inside another, so that their time counts twice"};
    std::erase_if(slices, [&](SliceId id) { return source.slices[id].form != SliceForm::Complete; });
    std::ranges::sort(slices, {}, [&](SliceId id) {
        const Slice& slice = source.slices[id];
        return std::tuple(TrackId{slice.track}, slice.start, -slice.duration);
    });
    const Slice* outer = nullptr;
    for (const SliceId id : slices) {
        const Slice& slice = source.slices[id];
        if (outer == nullptr || outer->track != slice.track || slice.end() > outer->end()) {
            outer = &slice;
        } else if (slice.duration > Picoseconds::zero()) {
            source.diagnostics.count(nestedLaunch);
        }
    }
}

} // namespace

std::vector<SliceId> addChosenLaunches(std::span<const std::string> texts, EventSet& events, Source& source)
{
    std::vector<SliceId> chosen;
    if (texts.empty()) {
        return chosen;
    }
    std::vector<bool> isLaunch(source.slices.size());
    for (const DeviceEvent& event : events.deviceEvents) {
        isLaunch[event.slice] = true;
    }
    for (const std::string& text : texts) {
        // An unset shell variable must not choose every slice that has no category.
        const std::vector<SliceId> named
            = text.empty() ? std::vector<SliceId>() : slicesNamed(text, events.tracks, source, isLaunch);
        source.diagnostics.state(Severity::Note,
            fmt::format("--launches-from \"{}\" counts {}", validUtf8(text), counted(named.size(), "slice", "slices")));
        chosen.insert(chosen.end(), named.begin(), named.end());
    }
    std::ranges::sort(chosen);
    SliceArguments arguments(source.records);
    for (const SliceId id : chosen) {
        arguments.moveTo(source.slices[id].record);
        const std::string name = lowered(source.strings[source.slices[id].name].substr(0, 6));
        events.deviceEvents.add({.slice = id,
            .role = name == "memcpy" || name == "memset" ? Role::MemoryOp : Role::Kernel,
            .correlation = wholeNumber(arguments[{"correlation"}]),
            .device = wholeNumber(arguments[{"device"}]),
            .stream = wholeNumber(arguments[{"stream"}])});
    }
    noteNestedLaunches(chosen, source);
    return chosen;
}

void dropRepeatedLaunches(Source& source)
{
    std::vector<LaunchIndex> lastOfSlice(source.slices.size());
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        lastOfSlice[*source.launches[index].slice] = index;
    }
    const BlockVector<Launch> all = std::exchange(source.launches.whole(), {});
    const LaunchIndex firstRecorded = std::exchange(source.firstRecordedLaunch, 0);
    for (LaunchIndex index = 0; index < all.size(); ++index) {
        if (lastOfSlice[*all[index].slice] == index) {
            source.launches.add(all[index]);
            source.firstRecordedLaunch += index < firstRecorded ? 1 : 0;
        }
    }
}

} // namespace kernlane

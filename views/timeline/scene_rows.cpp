#include "model/base/text.h"
#include "views/timeline/scene.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

/// Whether this is the name that a reader makes up for a process or thread that the file does not name.
bool isMadeUpName(std::string_view name, std::string_view prefix)
{
    return name.starts_with(prefix) && name.find_first_not_of("-0123456789", prefix.size()) == std::string_view::npos;
}

template <class Set>
void toggleMember(Set& set, const typename Set::value_type& member)
{
    if (set.erase(member) == 0) {
        set.insert(member);
    }
}

} // namespace

void TimelineScene::setIndex(TimelineIndexPtr index)
{
    m_index = std::move(index);
    if (!m_hasChosenFolds) {
        constexpr int mostDeviceLanes = 14;
        const std::vector<TimelineRow> devices = headingsOf(GroupRank::Device);
        int lanes = 0;
        for (const TimelineRow& heading : devices) {
            for (const TrackId track : tracksOf(heading)) {
                lanes += heightOf({heading.source, track});
            }
            ++lanes;
        }
        for (std::size_t device = 1; lanes > mostDeviceLanes && m_tracks == nullptr && device < devices.size();
            ++device) {
            m_folded.emplace(devices[device].source, devices[device].group);
        }
    }
    layOutRows();
    setMatches(m_matches);
    select(m_selected);
}

const GroupActivity* TimelineScene::activityOf(const TimelineRow& row) const
{
    const auto found = m_index->activity.find({row.source, row.group});
    return found != m_index->activity.end() ? &found->second : nullptr;
}

std::vector<TimelineRow>::const_iterator TimelineScene::rowFrom(int lane) const
{
    return std::ranges::upper_bound(m_rows, lane, {}, [](const TimelineRow& row) { return row.top + row.height; });
}

const std::vector<Lane>& TimelineScene::lanesOf(TrackRef track) const
{
    const auto folded = m_index->foldedLanes.find(track);
    return folded != m_index->foldedLanes.end() && !m_unfoldedFrames.contains(track)
        ? folded->second
        : m_trace->source(track.source).tracks[track.track].lanes;
}

void TimelineScene::toggleFolded(const TimelineRow& row)
{
    toggleMember(m_folded, {row.source, row.group});
    setFolded(m_folded);
}

void TimelineScene::setFolded(std::set<GroupRef> groups)
{
    m_folded = std::move(groups);
    m_hasChosenFolds = true;
    layOutRows();
}

void TimelineScene::toggleFrames(const TimelineRow& row)
{
    toggleMember(m_unfoldedFrames, {row.source, *row.track});
    layOutRows();
}

void TimelineScene::togglePinned(const TimelineRow& row)
{
    toggleMember(m_pinned, {row.source, *row.track});
    layOutRows();
}

void TimelineScene::filterTracks(const std::string& text)
{
    if (std::exchange(m_trackFilter, lowered(text)) != m_trackFilter) {
        layOutRows();
    }
}

std::vector<TrackRef> TimelineScene::tracksInLanes(int first, int end) const
{
    std::vector<TrackRef> tracks;
    for (auto row = rowFrom(first); row != m_rows.end() && row->top < end; ++row) {
        if (row->track) {
            tracks.push_back({row->source, *row->track});
        } else if (isFolded(*row) && activityOf(*row) != nullptr) {
            // A folded device still shows its work, as a strip.
            for (const TrackId track : tracksOf(*row)) {
                if (!m_pinned.contains({row->source, track})) {
                    tracks.push_back({row->source, track});
                }
            }
        }
    }
    return tracks;
}

std::vector<TrackId> TimelineScene::tracksOf(const TimelineRow& heading) const
{
    const std::map<TrackRef, std::uint32_t>& strays = m_index->strayThreads;
    std::vector<TrackId> tracks = m_trace->source(heading.source).trackGroups[heading.group].tracks;
    std::erase_if(tracks, [&](TrackId track) { return strays.contains({heading.source, track}); });
    for (auto stray = strays.lower_bound({heading.source, 0});
        stray != strays.end() && stray->first.source == heading.source; ++stray) {
        if (stray->second == heading.group) {
            tracks.push_back(stray->first.track);
        }
    }
    return tracks;
}

TimelineRow TimelineScene::rowOfTrack(TrackRef track) const
{
    if (const auto stray = m_index->strayThreads.find(track); stray != m_index->strayThreads.end()) {
        return {track.source, stray->second, track.track};
    }
    const std::vector<TrackGroup>& groups = m_trace->source(track.source).trackGroups;
    const auto group = std::ranges::find_if(
        groups, [&](const TrackGroup& each) { return std::ranges::count(each.tracks, track.track) > 0; });
    return {track.source, static_cast<std::uint32_t>(group - groups.begin()), track.track};
}

std::string TimelineScene::groupTitle(const TimelineRow& row) const
{
    const Source& source = m_trace->source(row.source);
    std::string name = row.group < source.trackGroups.size() ? source.trackGroups[row.group].name : "";
    if (const GroupActivity* activity = activityOf(row); activity != nullptr && isMadeUpName(name, "Process ")) {
        name = activity->device() ? fmt::format("Device {}", *activity->device()) : "Device · " + name;
    }
    if (m_trace->sourceCount() == 1) {
        return name;
    }
    return source.rank ? fmt::format("Rank {} · {}", *source.rank, name)
                       : fmt::format("{} · {}", name, fileNameOf(source.name));
}

std::string TimelineScene::trackTitle(const TimelineRow& row) const
{
    constexpr std::string_view thread = "Thread ";
    const std::string& name = m_trace->source(row.source).tracks[*row.track].name;
    return isMadeUpName(name, thread) && rankOf(row) == GroupRank::Device ? "Stream " + name.substr(thread.size())
                                                                          : name;
}

int TimelineScene::heightOf(TrackRef track) const
{
    constexpr int counterLanes = 2;
    const Source& source = m_trace->source(track.source);
    if (m_tracks != nullptr && !m_tracks(source, track.track)) {
        return 0;
    }
    return source.tracks[track.track].samples.empty() ? static_cast<int>(lanesOf(track).size()) : counterLanes;
}

TimelineScene::GroupRank TimelineScene::rankOf(const TimelineRow& heading) const
{
    const std::vector<TrackGroup>& groups = m_trace->source(heading.source).trackGroups;
    const bool isDevice = heading.group < groups.size() && groups[heading.group].isDevice;
    const bool hasLaunches = activityOf(heading) != nullptr;
    if (isDevice && (hasLaunches || m_index->activity.empty())) {
        return GroupRank::Device;
    }
    return isDevice || hasLaunches ? GroupRank::Related : GroupRank::Host;
}

std::vector<TimelineRow> TimelineScene::headingsOf(GroupRank rank) const
{
    std::vector<TimelineRow> headings;
    for (std::uint32_t source = 0; source < m_trace->sourceCount(); ++source) {
        for (TimelineRow heading{source}; heading.group < m_trace->source(source).trackGroups.size(); ++heading.group) {
            if (rankOf(heading) == rank) {
                headings.push_back(heading);
            }
        }
    }
    return headings;
}

void TimelineScene::addRow(TimelineRow row, int height)
{
    row.top = laneCount();
    row.height = height;
    m_rows.push_back(row);
}

void TimelineScene::addGroup(const TimelineRow& heading)
{
    const auto passesFilter
        = [this](std::string_view name) { return m_trackFilter.empty() || contains(lowered(name), m_trackFilter); };
    const bool keepsAll = passesFilter(groupTitle(heading));
    std::vector<TrackId> tracks = tracksOf(heading);
    std::erase_if(tracks, [&](TrackId id) {
        return heightOf({heading.source, id}) == 0 || m_pinned.contains({heading.source, id})
            || !(keepsAll || passesFilter(trackTitle({heading.source, heading.group, id})));
    });
    if (!tracks.empty()) {
        addRow(heading, 1);
    }
    for (const TrackId id : isFolded(heading) ? std::span<const TrackId>() : tracks) {
        addRow({heading.source, heading.group, id}, heightOf({heading.source, id}));
    }
}

void TimelineScene::layOutRows()
{
    m_rows.clear();
    for (const TrackRef track : m_pinned) {
        addRow(rowOfTrack(track), heightOf(track));
    }
    m_pinnedLaneCount = laneCount();
    for (const GroupRank rank : {GroupRank::Device, GroupRank::Related, GroupRank::Host}) {
        for (const TimelineRow& heading : headingsOf(rank)) {
            addGroup(heading);
        }
        m_endOfDevices = rank == GroupRank::Device ? laneCount() : m_endOfDevices;
    }
}

} // namespace kernlane

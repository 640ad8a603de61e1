#include "views/timeline/scene.h"

#include "model/base/text.h"
#include "model/scope/launch_ranges.h"
#include "model/trace/lanes.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {

TimelineScene::TimelineScene(TracePtr trace, TrackChoice tracks)
    : m_trace(std::move(trace))
    , m_tracks(tracks)
{
    layOutRows();
    pinSignposts();
}

TimeRange TimelineScene::bounds() const
{
    const Picoseconds span = std::max(m_trace->span(), unitNs.length);
    return {-span / 100, span + span / 100};
}

std::vector<TimelineRow>::const_iterator TimelineScene::rowFrom(int lane) const
{
    return std::ranges::upper_bound(m_rows, lane, {}, [](const TimelineRow& row) { return row.top + row.height; });
}

std::pair<int, Lane::const_iterator> TimelineScene::findInTrack(SliceRef slice) const
{
    const Source& source = m_trace->source(slice.source);
    const Slice& wanted = source.slices[slice.slice];
    const std::vector<Lane>& lanes = source.tracks[wanted.track].lanes;
    for (int depth = 0; depth < std::ssize(lanes); ++depth) {
        const Lane& lane = lanes[depth];
        for (auto id = firstEndingFrom(source, lane, wanted.end());
            id != lane.end() && source.slices[*id].start <= wanted.start; ++id) {
            if (*id == slice.slice) {
                return {depth, id};
            }
        }
    }
    return {-1, {}};
}

std::optional<int> TimelineScene::laneOf(SliceRef slice) const
{
    const TrackId track = m_trace->slice(slice).track;
    const auto row = std::ranges::find_if(
        m_rows, [&](const TimelineRow& each) { return each.source == slice.source && each.track == track; });
    const int depth = findInTrack(slice).first;
    return row != m_rows.end() && depth >= 0 ? std::optional(row->top + depth) : std::nullopt;
}

TimeRange TimelineScene::timeOf(SignpostRef signpost) const
{
    const Signpost& found = m_trace->signpost(signpost);
    const Picoseconds offset = m_trace->offset(signpost.source);
    return {found.begin.time.valueOr({}) + offset, assumedEnd(m_trace->source(signpost.source), found) + offset};
}

std::optional<SignpostRef> TimelineScene::signpostOf(SliceRef slice) const
{
    // An Ascend timeline's signposts may have moved to another file of the same recording.
    const std::string_view name = m_trace->source(slice.source).strings[m_trace->slice(slice).name];
    const std::string& recording = m_trace->source(slice.source).recording;
    for (std::uint32_t index = 0; index < m_trace->sourceCount(); ++index) {
        const Source& source = m_trace->source(index);
        const bool isRelated = index == slice.source || (!recording.empty() && source.recording == recording);
        for (std::uint32_t signpost = 0; isRelated && signpost < source.signposts.size(); ++signpost) {
            if (timeOf(SignpostRef{index, signpost}) == timeOf(slice)
                && source.strings[source.signposts[signpost].name] == name) {
                return SignpostRef{index, signpost};
            }
        }
    }
    return std::nullopt;
}

void TimelineScene::toggleFolded(const TimelineRow& row)
{
    if (m_folded.erase({row.source, row.group}) == 0) {
        m_folded.insert({row.source, row.group});
    }
    layOutRows();
}

void TimelineScene::togglePinned(const TimelineRow& row)
{
    if (m_pinned.erase({row.source, *row.track}) == 0) {
        m_pinned.insert({row.source, *row.track});
    }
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
        }
    }
    return tracks;
}

TimelineRow TimelineScene::rowOfTrack(TrackRef track) const
{
    const std::vector<TrackGroup>& groups = m_trace->source(track.source).trackGroups;
    const auto group = std::ranges::find_if(
        groups, [&](const TrackGroup& each) { return std::ranges::count(each.tracks, track.track) > 0; });
    return {track.source, static_cast<std::uint32_t>(group - groups.begin()), track.track};
}

std::string TimelineScene::groupTitle(const TimelineRow& row) const
{
    const Source& source = m_trace->source(row.source);
    std::string name = row.group < source.trackGroups.size() ? source.trackGroups[row.group].name : "";
    if (m_trace->sourceCount() == 1) {
        return name;
    }
    return source.rank ? fmt::format("Rank {} · {}", *source.rank, name)
                       : fmt::format("{} · {}", name, fileNameOf(source.name));
}

std::string TimelineScene::lengthText(TimeRange time) const
{
    const auto positions = dividedRounded(time.length(), ordinalStep.count()).count();
    return m_trace->isOrdinal() ? counted(positions, "position", "positions") : durationText(time.length());
}

TimeRange TimelineScene::scopeEdges() const
{
    const std::vector<TimeRange>* kept = keptTimes(m_leadingSource);
    return kept != nullptr && !kept->empty() ? TimeRange{kept->front().begin, kept->back().end}
                                             : TimeRange{{}, m_trace->span()};
}

std::optional<TimeRange> TimelineScene::selectedTime() const
{
    return m_measured || !m_selected ? m_measured : timeOf(*m_selected);
}

const Lane* TimelineScene::matchesIn(const Lane& lane) const
{
    return m_matches && m_matches->lanes.contains(&lane) ? &m_matches->lanes.at(&lane) : nullptr;
}

void TimelineScene::setScope(SelectionPtr selection)
{
    if (selection != m_selection) {
        m_selection = std::move(selection);
        pinSignposts();
    }
}

const std::vector<TimeRange>* TimelineScene::keptTimes(std::uint32_t source) const
{
    if (!m_selection) {
        return nullptr;
    }
    const auto& kept = m_selection->keptTimes;
    return kept ? &(*kept)[source] : nullptr;
}

TimeRange TimelineScene::scopeExtent() const
{
    TimeRange extent{Picoseconds::max(), Picoseconds::min()};
    const auto include
        = [&](TimeRange time) { extent = {std::min(extent.begin, time.begin), std::max(extent.end, time.end)}; };
    for (std::uint32_t source = 0; source < m_trace->sourceCount(); ++source) {
        if (const std::vector<TimeRange>* kept = keptTimes(source)) {
            std::ranges::for_each(*kept, include);
        }
    }
    const bool leavesSomeOut = m_selection && m_selection->launches.size() < m_trace->launchCount();
    for (std::size_t i = 0; leavesSomeOut && i < m_selection->launches.size(); ++i) {
        if (const std::optional<SliceRef> slice = m_trace->sliceOf(m_selection->launches[i].ref)) {
            include(timeOf(*slice));
        }
    }
    return extent.begin <= extent.end ? extent : TimeRange{{}, m_trace->span()};
}

void TimelineScene::select(std::optional<SliceRef> slice)
{
    m_selected = slice;
    m_arrows.clear();
    if (!slice) {
        return;
    }
    if (const TimelineRow row = rowOfTrack({slice->source, m_trace->slice(*slice).track});
        isFolded(row) && !isPinned(row)) {
        toggleFolded(row);
    }
    constexpr std::size_t mostArrows = 500;
    const Source& source = m_trace->source(slice->source);
    const SliceId id = slice->slice;
    for (const Launch& launch : source.launches) {
        if ((launch.slice == id || launch.callSlice == id || launch.opSlice == id) && launch.callSlice
            && source.isDrawn(launch)) {
            m_arrows.push_back({{slice->source, *launch.callSlice}, {slice->source, *launch.slice}});
            if (launch.opSlice) {
                m_arrows.push_back({{slice->source, *launch.opSlice}, {slice->source, *launch.callSlice}});
            }
        }
    }
    for (const Flow flow : source.flows) {
        if (flow.from == id || flow.to == id) {
            m_arrows.push_back({{slice->source, flow.from}, {slice->source, flow.to}});
        }
    }
    m_arrows.resize(std::min(m_arrows.size(), mostArrows));
}

int TimelineScene::heightOf(TrackRef track) const
{
    constexpr int counterLanes = 2;
    const Source& source = m_trace->source(track.source);
    if (m_tracks != nullptr && !m_tracks(source, track.track)) {
        return 0;
    }
    const Track& found = source.tracks[track.track];
    return found.samples.empty() ? static_cast<int>(found.lanes.size()) : counterLanes;
}

void TimelineScene::layOutRows()
{
    m_rows.clear();
    const auto addRow = [this](TimelineRow row, int height) {
        row.top = laneCount();
        row.height = height;
        m_rows.push_back(row);
    };
    for (const TrackRef track : m_pinned) {
        addRow(rowOfTrack(track), heightOf(track));
    }
    m_pinnedLaneCount = laneCount();
    const auto passesFilter
        = [this](std::string_view name) { return m_trackFilter.empty() || contains(lowered(name), m_trackFilter); };
    for (std::uint32_t index = 0; index < m_trace->sourceCount(); ++index) {
        const Source& source = m_trace->source(index);
        for (TimelineRow heading{index}; heading.group < source.trackGroups.size(); ++heading.group) {
            const bool keepsAll = passesFilter(groupTitle(heading));
            std::vector<TrackId> tracks = source.trackGroups[heading.group].tracks;
            std::erase_if(tracks, [&](TrackId id) {
                return heightOf({index, id}) == 0 || m_pinned.contains({index, id})
                    || !(keepsAll || passesFilter(source.tracks[id].name));
            });
            if (!tracks.empty()) {
                addRow(heading, 1);
            }
            for (const TrackId id : isFolded(heading) ? std::span<const TrackId>() : tracks) {
                addRow({index, heading.group, id}, heightOf({index, id}));
            }
        }
    }
}

void TimelineScene::pinSignposts()
{
    // Only steps and points get a strip, because other ranges are already drawn as slices.
    m_strips.clear();
    bool hasLeader = false;
    for (std::uint32_t index = 0; index < m_trace->sourceCount() && m_strips.empty(); ++index) {
        const Source& source = m_trace->source(index);
        if (m_selection && !m_selection->scope.keepsRank(source.rank)) {
            continue;
        }
        if (!std::exchange(hasLeader, true) || m_trace->source(m_leadingSource).signposts.empty()) {
            m_leadingSource = index;
        }
        m_strips.resize(2);
        for (std::uint32_t i = 0; i < source.signposts.size(); ++i) {
            const Signpost& signpost = source.signposts[i];
            const bool isStep = steps().markOf({index, i}) != nullptr;
            // A device's steps have a track of their own.
            if (signpost.begin.time && !signpost.device && (isStep || !signpost.isRange)) {
                m_strips[isStep ? 0 : 1].push_back({index, i});
            }
        }
        std::erase_if(m_strips, [](const SignpostStrip& strip) { return strip.empty(); });
    }
}

} // namespace kernlane

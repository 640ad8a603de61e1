#include "views/timeline/scene.h"

#include "model/base/text.h"
#include "model/scope/launch_ranges.h"
#include "model/trace/lanes.h"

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
    const Picoseconds margin = (axis() ? axis()->positionOf(span) : span) / 100;
    return {-margin, span + margin};
}

TimeAxisPtr TimelineScene::axis() const
{
    return canCollapseIdle() && m_collapsesIdle.value_or(m_trace->isMesh()) ? m_index->collapsedAxis : nullptr;
}

std::pair<int, Lane::const_iterator> TimelineScene::findInTrack(SliceRef slice) const
{
    const Source& source = m_trace->source(slice.source);
    const Slice& wanted = source.slices[slice.slice];
    const std::vector<Lane>& lanes = lanesOf({slice.source, wanted.track});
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

void TimelineScene::setMatches(SliceMatchesPtr matches)
{
    m_matches = std::move(matches);
    m_foldedMatches.clear();
    if (!m_matches || m_index->foldedLanes.empty()) {
        return;
    }
    std::vector<std::vector<bool>> isMatch;
    for (const Source& source : m_trace->sources()) {
        isMatch.emplace_back(source.slices.size());
    }
    for (const SliceRef slice : m_matches->slices) {
        isMatch[slice.source][slice.slice] = true;
    }
    for (const auto& [track, lanes] : m_index->foldedLanes) {
        const std::vector<bool>& flags = isMatch[track.source];
        for (const Lane& lane : lanes) {
            std::ranges::copy_if(
                lane, std::back_inserter(m_foldedMatches[&lane]), [&](SliceId id) { return flags[id]; });
        }
    }
}

const Lane* TimelineScene::matchesIn(const Lane& lane) const
{
    if (m_foldedMatches.contains(&lane)) {
        return &m_foldedMatches.at(&lane);
    }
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
    const TimelineRow row = rowOfTrack({slice->source, m_trace->slice(*slice).track});
    if (isFolded(row) && !isPinned(row)) {
        toggleFolded(row);
    }
    if (hasFrames(row) && !showsAllFrames(row) && findInTrack(*slice).first < 0) {
        toggleFrames(row);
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

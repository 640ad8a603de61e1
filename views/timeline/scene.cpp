#include "views/timeline/scene.h"

#include "model/lanes.h"

#include <algorithm>

namespace kernlane {
namespace {

bool holdsInstructions(const Source& source, TrackId track)
{
    return std::ranges::any_of(
        source.lloLines, [&](const LloLine& line) { return line.track == track && line.unit != LloUnit::Note; });
}

} // namespace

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

std::pair<int, Lane::const_iterator> TimelineScene::placeInTrack(SliceRef slice) const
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
    const int depth = placeInTrack(slice).first;
    return row != m_rows.end() && depth >= 0 ? std::optional(row->top + depth) : std::nullopt;
}

TimeRange TimelineScene::timeOf(SignpostRef signpost) const
{
    const Signpost& found = m_trace->signpost(signpost);
    const Picoseconds offset = m_trace->offset(signpost.source);
    return {found.begin.time.valueOr({}) + offset, found.end.time.valueOr({}) + offset};
}

std::optional<SignpostRef> TimelineScene::signpostOf(SliceRef slice) const
{
    // A timeline's signposts may have been lent to another file of its profile.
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

void TimelineScene::unfoldAround(SliceRef slice)
{
    const TrackId track = m_trace->slice(slice).track;
    const auto holdsIt = [&](const auto& folded) {
        return folded.first == slice.source
            && std::ranges::count(m_trace->source(slice.source).trackGroups[folded.second].tracks, track) > 0;
    };
    if (std::erase_if(m_folded, holdsIt) > 0) {
        layOutRows();
    }
}

void TimelineScene::setScope(SelectionPtr selection)
{
    if (selection == m_selection) {
        return;
    }
    m_selection = std::move(selection);
    m_slicesKept = m_selection ? std::optional(SliceScope(m_selection)) : std::nullopt;
    pinSignposts();
}

const std::vector<TimeRange>* TimelineScene::keptTimes(std::uint32_t source) const
{
    if (!m_selection) {
        return nullptr;
    }
    const std::optional<std::vector<std::vector<TimeRange>>>& kept = m_selection->keptTimes;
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
    constexpr std::size_t mostArrows = 500;
    const Source& source = m_trace->source(slice->source);
    const SliceId id = slice->slice;
    for (const Launch& launch : source.launches) {
        if ((launch.slice == id || launch.callSlice == id || launch.opSlice == id) && launch.callSlice
            && source.isDrawn(launch)) {
            m_arrows.push_back({*launch.callSlice, *launch.slice});
            if (launch.opSlice) {
                m_arrows.push_back({*launch.opSlice, *launch.callSlice});
            }
        }
    }
    std::ranges::copy_if(
        source.flows, std::back_inserter(m_arrows), [id](Flow flow) { return flow.from == id || flow.to == id; });
    m_arrows.resize(std::min(m_arrows.size(), mostArrows));
}

std::optional<SliceRef> TimelineScene::neighbour(int direction) const
{
    if (!m_selected) {
        return std::nullopt;
    }
    const auto [depth, place] = placeInTrack(*m_selected);
    if (depth < 0) {
        return std::nullopt;
    }
    const Lane& lane = m_trace->source(m_selected->source).tracks[m_trace->slice(*m_selected).track].lanes[depth];
    const std::ptrdiff_t index = place - lane.begin() + direction;
    return index >= 0 && index < std::ssize(lane) ? std::optional(SliceRef{m_selected->source, lane[index]})
                                                  : std::nullopt;
}

void TimelineScene::layOutRows()
{
    constexpr int counterLanes = 2;
    m_rows.clear();
    for (std::uint32_t sourceIndex = 0; sourceIndex < m_trace->sourceCount(); ++sourceIndex) {
        const Source& source = m_trace->source(sourceIndex);
        for (std::uint32_t group = 0; group < source.trackGroups.size(); ++group) {
            bool hasHeading = false;
            for (const TrackId id : source.trackGroups[group].tracks) {
                const Track& track = source.tracks[id];
                if (m_tracks == TrackChoice::LloUnits && !holdsInstructions(source, id)) {
                    continue;
                }
                const int height = track.samples.empty() ? static_cast<int>(track.lanes.size()) : counterLanes;
                if (height > 0 && !std::exchange(hasHeading, true)) {
                    m_rows.push_back({sourceIndex, group, std::nullopt, laneCount()});
                }
                if (height > 0 && !m_folded.contains({sourceIndex, group})) {
                    m_rows.push_back({sourceIndex, group, id, laneCount(), height});
                }
            }
        }
    }
}

void TimelineScene::pinSignposts()
{
    // Those of the first rank in scope: the ranks' signposts would cover each other. Other ranges are slices already.
    m_strips.clear();
    for (std::uint32_t index = 0; index < m_trace->sourceCount() && m_strips.empty(); ++index) {
        const Source& source = m_trace->source(index);
        if (m_selection && !m_selection->scope.keepsRank(source.rank)) {
            continue;
        }
        m_strips.resize(2);
        for (std::uint32_t i = 0; i < source.signposts.size(); ++i) {
            const Signpost& signpost = source.signposts[i];
            // A device's steps have a track of their own.
            if (signpost.begin.time && !signpost.device && (signpost.step || !signpost.isRange)) {
                m_strips[signpost.step ? 0 : 1].push_back({index, i});
            }
        }
        std::erase_if(m_strips, [](const SignpostStrip& strip) { return strip.empty(); });
    }
}

} // namespace kernlane

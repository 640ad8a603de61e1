#include "model/trace/lanes.h"
#include "views/timeline/scene.h"

#include <algorithm>

namespace kernlane {

std::optional<SliceRef> TimelineScene::neighbour(int direction) const
{
    if (!m_selected) {
        return std::nullopt;
    }
    const auto [depth, position] = findInTrack(*m_selected);
    if (depth < 0) {
        return std::nullopt;
    }
    const Lane& lane = lanesOf({m_selected->source, m_trace->slice(*m_selected).track})[depth];
    const std::ptrdiff_t index = position - lane.begin() + direction;
    return index >= 0 && index < std::ssize(lane) ? std::optional(SliceRef{m_selected->source, lane[index]})
                                                  : std::nullopt;
}

std::pair<std::uint32_t, const Lane*> TimelineScene::laneAt(int lane) const
{
    const TimelineRow& row = *rowFrom(lane);
    const std::vector<Lane>* lanes = row.track ? &lanesOf({row.source, *row.track}) : nullptr;
    return {row.source, lanes != nullptr && lane - row.top < std::ssize(*lanes) ? &(*lanes)[lane - row.top] : nullptr};
}

std::optional<SliceRef> TimelineScene::verticalNeighbour(int direction) const
{
    const std::optional<int> from = m_selected ? laneOf(*m_selected) : std::nullopt;
    if (!m_selected || !from) {
        return std::nullopt;
    }
    const TimeRange time = timeOf(*m_selected);
    for (int index = *from + direction; index >= 0 && index < laneCount(); index += direction) {
        const auto [source, lane] = laneAt(index);
        if (lane == nullptr) {
            continue;
        }
        const auto next
            = firstEndingFrom(m_trace->source(source), *lane, time.begin - m_trace->offset(source) + Picoseconds(1));
        const SliceRef nearest{source, next != lane->end() ? *next : lane->back()};
        // Within a track, move only to a parent or a child. Enter another track at its top lane.
        const TimeRange found = timeOf(nearest);
        if (rowFrom(index)->top == index || (found.begin <= time.end && found.end >= time.begin)) {
            return nearest;
        }
    }
    return std::nullopt;
}

std::optional<SliceRef> TimelineScene::alongFlow(int direction) const
{
    for (const auto& [from, to] : m_arrows) {
        if ((direction > 0 ? from : to) == m_selected) {
            return direction > 0 ? to : from;
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> TimelineScene::selectedMatchIndex() const
{
    if (!m_matches || !m_selected) {
        return std::nullopt;
    }
    const auto orderOf = [this](SliceRef slice) { return std::pair(timeOf(slice).begin, slice); };
    const auto found = std::ranges::equal_range(m_matches->slices, orderOf(*m_selected), {}, orderOf);
    return found.empty() ? std::nullopt : std::optional<std::size_t>(found.begin() - m_matches->slices.begin());
}

std::optional<SliceRef> TimelineScene::nextMatch(int direction) const
{
    if (!m_matches || m_matches->slices.empty()) {
        return std::nullopt;
    }
    const std::vector<SliceRef>& slices = m_matches->slices;
    const Picoseconds from = m_selected ? timeOf(*m_selected).begin : Picoseconds::min();
    const std::optional<std::size_t> position = selectedMatchIndex();
    const auto startOf = [this](SliceRef slice) { return timeOf(slice).begin; };
    const std::ptrdiff_t later = std::ranges::lower_bound(slices, from, {}, startOf) - slices.begin();
    const std::ptrdiff_t next
        = position ? static_cast<std::ptrdiff_t>(*position) + direction : later + std::min(direction, 0);
    return slices[(next + std::ssize(slices)) % std::ssize(slices)];
}

std::optional<SliceRef> TimelineScene::firstSliceIn(TimeRange time) const
{
    for (int index = 0; index < laneCount(); ++index) {
        if (const auto [source, lane] = laneAt(index); lane != nullptr) {
            const auto first = firstEndingFrom(m_trace->source(source), *lane, time.begin - m_trace->offset(source));
            if (first != lane->end() && timeOf(SliceRef{source, *first}).begin <= time.end) {
                return SliceRef{source, *first};
            }
        }
    }
    return std::nullopt;
}

} // namespace kernlane

#include "parsers/assembly/flow_binding.h"

#include "model/trace/origin.h"

#include <unordered_map>

namespace kernlane {
namespace {

constexpr NoticeKind looseFlow{Severity::Note, "flow events with no slice to attach to, not drawn"};

} // namespace

FlowBinder::FlowBinder(EventSet& events, Source& source)
    : m_source(source)
    , m_points(sortedByTime(events.flowPoints))
    , m_loosePoints(source.tracks.size())
{
    for (std::uint32_t index = 0; index < m_points.size(); ++index) {
        FlowPoint& point = m_points[index];
        if (!sinceOrigin(source.origin, point.time)) {
            point.slice = std::nullopt;
        } else if (!point.slice) {
            m_loosePoints[point.track].push_back(index);
        }
    }
}

bool FlowBinder::marksIssues() const { return std::ranges::any_of(m_points, &FlowPoint::marksIssue); }

void FlowBinder::findSlices(TrackId track, std::span<const SliceId> byStart)
{
    const BlockVector<Slice>& slices = m_source.slices;
    std::vector<SliceId> open;
    const auto closeBefore = [&](Picoseconds time) {
        while (!open.empty() && slices[open.back()].end() < time) {
            open.pop_back();
        }
    };
    auto next = byStart.begin();
    for (const std::uint32_t index : m_loosePoints[track]) {
        FlowPoint& point = m_points[index];
        const Picoseconds time = *sinceOrigin(m_source.origin, point.time);
        if (point.bindsToNextSlice) {
            const auto found
                = std::ranges::lower_bound(byStart, time, {}, [&](SliceId id) { return slices[id].start; });
            point.slice = found != byStart.end() ? *found : Maybe<SliceId>();
            continue;
        }
        // The innermost slice that holds the time, its ends included.
        for (; next != byStart.end() && slices[*next].start <= time; ++next) {
            closeBefore(slices[*next].start);
            open.push_back(*next);
        }
        closeBefore(time);
        point.slice = open.empty() ? Maybe<SliceId>() : open.back();
    }
}

std::vector<IssueFlow> FlowBinder::connect()
{
    // The start of an issue comes first whatever its time, since the device's clock can run behind the host's.
    std::ranges::stable_partition(
        m_points, [](const FlowPoint& point) { return point.marksIssue && point.part == FlowPoint::Part::Start; });

    std::vector<IssueFlow> issues;
    std::unordered_map<std::uint64_t, const FlowPoint*> tails;
    for (const FlowPoint& point : m_points) {
        const auto found = point.part == FlowPoint::Part::Start ? tails.end() : tails.find(point.flow);
        if (!point.slice) {
            m_source.diagnostics.count(looseFlow);
        } else if (found != tails.end()) {
            const FlowPoint& tail = *found->second;
            if (point.marksIssue) {
                issues.push_back({*point.slice, tail.track, *sinceOrigin(m_source.origin, tail.time)});
            }
            if (tail.slice) {
                m_source.flows.push_back({*tail.slice, *point.slice});
            }
        }
        if (point.part == FlowPoint::Part::End || !sinceOrigin(m_source.origin, point.time)) {
            tails.erase(point.flow);
        } else {
            tails[point.flow] = &point;
        }
    }
    return issues;
}

} // namespace kernlane

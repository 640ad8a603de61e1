#include "model/scope/slice_scope.h"

#include <algorithm>

namespace kernlane {

bool SliceScope::keeps(SliceRef slice) const
{
    if (const std::optional<bool> counts = keepsAsLaunch(slice)) {
        return *counts;
    }
    const Trace& trace = *m_selection->trace;
    return trace.slice(slice).isPlaced() ? touches(slice.source, trace.timeOf(slice)) : !m_selection->keptTimes;
}

bool SliceScope::keeps(SliceRef slice, SliceOwner owner) const
{
    if (owner.launch) {
        return keeps(LaunchRef{slice.source, *owner.launch});
    }
    const Scope& scope = m_selection->scope;
    const Source& file = m_selection->trace->source(slice.source);
    return !scope.has(FilterEffect::KeepsLaunches) && scope.keepsRank(file.rank) && scope.keepsDevice(owner.device)
        && keeps(slice);
}

bool SliceScope::touches(std::uint32_t source, TimeRange time) const
{
    const std::optional<std::vector<std::vector<TimeRange>>>& all = m_selection->keptTimes;
    if (!all) {
        return true;
    }
    const std::vector<TimeRange>& kept = (*all)[source];
    const auto range = std::ranges::upper_bound(kept, time.begin, {}, &TimeRange::end);
    return range != kept.end() && (range->begin < time.end || range->begin == time.begin);
}

std::vector<SliceRef> slicesInScope(const SelectionPtr& selection)
{
    const SliceScope scope(*selection);
    std::vector<SliceRef> slices;
    for (std::uint32_t index = 0; index < selection->trace->sourceCount(); ++index) {
        const Source& source = selection->trace->source(index);
        if (!selection->scope.keepsRank(source.rank)) {
            continue;
        }
        for (SliceId id = 0; id < source.slices.size(); ++id) {
            const std::optional<SliceOwner> owner = source.attachments.ownerOf(id);
            if (owner ? scope.keeps({index, id}, *owner) : scope.keeps(SliceRef{index, id})) {
                slices.push_back({index, id});
            }
        }
    }
    return slices;
}

} // namespace kernlane

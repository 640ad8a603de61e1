#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// Which slices a Selection keeps: a launch's slice if the launch is kept, and any other if it touches a kept time.
class SliceScope {
public:
    explicit SliceScope(const Selection& selection)
        : m_selection(&selection)

    {
    }

    [[nodiscard]] bool keeps(SliceRef slice) const;
    /// Nothing if the slice is not a launch.
    [[nodiscard]] std::optional<bool> keepsAsLaunch(SliceRef slice) const
    {
        const std::vector<std::vector<bool>>& kept = m_selection->keptLaunchSlices;
        return m_selection->trace->isLaunch(slice) ? std::optional(kept.empty() || kept[slice.source][slice.slice])
                                                   : std::nullopt;
    }
    [[nodiscard]] bool keeps(LaunchRef launch) const
    {
        return m_selection->keptLaunches.empty() || m_selection->keptLaunches[launch.source][launch.index];
    }
    /// A slice that is part of a launch is kept if that launch is. A device slice between launches is kept by rank,
    /// device and time, unless the scope filters kernels.
    [[nodiscard]] bool keeps(SliceRef slice, SliceOwner owner) const;
    /// `time` counts from the trace's start.
    [[nodiscard]] bool touches(std::uint32_t source, TimeRange time) const;

private:
    const Selection* m_selection;
};

/// The kept slices of the ranks in scope, by Source and then in the file's order.
std::vector<SliceRef> slicesInScope(const SelectionPtr& selection);

} // namespace kernlane

#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// Which slices a Selection keeps: a launch if it counts, wherever it ran; any other if it touches a kept time.
class SliceScope {
public:
    explicit SliceScope(const Selection& selection)
        : m_selection(&selection)
    {
    }

    [[nodiscard]] bool keeps(SliceRef slice) const;
    /// Nothing if the slice is no launch.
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
    /// An event follows its launch. One that has none is kept by rank, device and time, and by no filter on kernels.
    [[nodiscard]] bool keeps(std::uint32_t source, const LloEvent& event) const;
    /// `time` counts from the trace's start.
    [[nodiscard]] bool touches(std::uint32_t source, TimeRange time) const;

private:
    const Selection* m_selection;
};

/// Those of the ranks in scope, by Source and then in the file's order. LLO events come with their launches.
std::vector<SliceRef> slicesInScope(const SelectionPtr& selection);

} // namespace kernlane

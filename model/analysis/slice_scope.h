#pragma once

#include "model/analysis/selection.h"

namespace kernlane {

/// Which slices a Selection keeps: a launch if it counts, wherever it ran; any other if it touches a kept time.
class SliceScope {
public:
    explicit SliceScope(SelectionPtr selection);

    [[nodiscard]] bool keeps(SliceRef slice) const;
    [[nodiscard]] bool keeps(LaunchRef launch) const
    {
        return m_counts.empty() || m_counts[launch.source][launch.index];
    }
    /// An event follows its launch. One that has none is kept by rank, device and time, and by no filter on kernels.
    [[nodiscard]] bool keeps(std::uint32_t source, const LloEvent& event) const;
    /// `time` counts from the trace's start.
    [[nodiscard]] bool touches(std::uint32_t source, TimeRange time) const;

private:
    SelectionPtr m_selection;
    /// By Source and launch; empty if all launches count.
    std::vector<std::vector<bool>> m_counts;
};

/// Those of the ranks in scope, by Source and then in the file's order. LLO events come with their launches.
std::vector<SliceRef> slicesInScope(const SelectionPtr& selection);

} // namespace kernlane

#pragma once

#include "model/trace/source.h"

#include <set>

namespace kernlane {

/// The number of each Source's recording, from 0 and in the order of time.
///
/// Sources of one rank are separate recordings (reruns, or cycles of the profiler) unless they are parts of one: they
/// have the same `Source::recording`, or they have no rank and ran at the same time. Sources of different ranks share
/// the recording that is nearest in time.
std::vector<std::uint32_t> numberRecordings(std::span<const Source* const> sources);

/// The kernels that a Source ran, and its hardware: enough to decide whether two Sources can belong to one run.
class Workload {
public:
    explicit Workload(const Source& source);

    /// False for another device model or world size, for a simulation beside a measurement, and for two Sources of one
    /// rank that have few kernels in common.
    [[nodiscard]] bool isLike(const Workload& other) const;

private:
    const Source* m_source;
    std::set<std::string_view> m_kernels;
};

} // namespace kernlane

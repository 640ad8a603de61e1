#pragma once

#include "model/time.h"

#include <optional>
#include <vector>

namespace kernlane {

/// A set of moments, held as rising ranges that neither touch nor are empty.
class Intervals {
public:
    Intervals() = default;
    /// The union of ranges in any order.
    explicit Intervals(std::vector<TimeRange> ranges);

    [[nodiscard]] const std::vector<TimeRange>& ranges() const { return m_ranges; }
    [[nodiscard]] Picoseconds length() const;
    /// The holes between the ranges.
    [[nodiscard]] std::vector<TimeRange> gaps() const;

    friend Intervals operator|(const Intervals& left, const Intervals& right);
    friend Intervals operator&(const Intervals& left, const Intervals& right);

private:
    std::vector<TimeRange> m_ranges;
};

/// The shortest range that holds both. Nothing holds no moment.
TimeRange hull(std::optional<TimeRange> sofar, TimeRange more);

} // namespace kernlane

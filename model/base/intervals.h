#pragma once

#include "model/base/time.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace kernlane {

/// A set of moments, held as rising ranges that neither touch nor are empty.
class Intervals {
public:
    Intervals() = default;
    /// The union of ranges in any order.
    explicit Intervals(std::vector<TimeRange> ranges);

    /// `range` begins no earlier than any range that is here.
    void append(TimeRange range)
    {
        if (!m_ranges.empty() && range.begin <= m_ranges.back().end) {
            m_ranges.back().end = std::max(m_ranges.back().end, range.end);
        } else if (range.begin < range.end) {
            m_ranges.push_back(range);
        }
    }

    [[nodiscard]] const std::vector<TimeRange>& ranges() const { return m_ranges; }
    [[nodiscard]] Picoseconds length() const;
    /// Of the part that lies within `bounds`.
    [[nodiscard]] Picoseconds lengthWithin(TimeRange bounds) const;
    /// The holes between the ranges.
    [[nodiscard]] std::vector<TimeRange> gaps() const;

    friend Intervals operator|(const Intervals& left, const Intervals& right);
    friend Intervals operator&(const Intervals& left, const Intervals& right);
    friend Intervals operator-(const Intervals& left, const Intervals& right);

private:
    std::vector<TimeRange> m_ranges;
};

/// The shortest range that holds both. Nothing holds no moment.
TimeRange hull(std::optional<TimeRange> sofar, TimeRange more);

} // namespace kernlane

#pragma once

#include "model/base/time.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace kernlane {

/// A set of times, stored as sorted, non-empty ranges that do not touch.
class Intervals {
public:
    Intervals() = default;
    /// The union of ranges in any order.
    explicit Intervals(std::vector<TimeRange> ranges);

    /// `range` must not begin before any range that was added earlier.
    void append(TimeRange range)
    {
        if (!m_ranges.empty() && range.begin <= m_ranges.back().end) {
            m_ranges.back().end = std::max(m_ranges.back().end, range.end);
        } else if (range.begin < range.end) {
            m_ranges.push_back(range);
        }
    }

    [[nodiscard]] const std::vector<TimeRange>& ranges() const { return m_ranges; }
    [[nodiscard]] Picoseconds length() const { return lengthWithin({Picoseconds::min(), Picoseconds::max()}); }
    /// The length of the part that lies within `bounds`.
    [[nodiscard]] Picoseconds lengthWithin(TimeRange bounds) const;
    /// The holes between the ranges.
    [[nodiscard]] std::vector<TimeRange> gaps() const;

    friend Intervals operator|(const Intervals& left, const Intervals& right);
    friend Intervals operator&(const Intervals& left, const Intervals& right);
    friend Intervals operator-(const Intervals& left, const Intervals& right);

private:
    std::vector<TimeRange> m_ranges;
};

/// The shortest range that covers both arguments, or `more` alone if `sofar` is empty.
TimeRange hull(std::optional<TimeRange> sofar, TimeRange more);

} // namespace kernlane

#include "model/base/intervals.h"

#include <algorithm>
#include <utility>

namespace kernlane {

Intervals::Intervals(std::vector<TimeRange> ranges)
{
    if (!std::ranges::is_sorted(ranges, {}, &TimeRange::begin)) {
        std::ranges::sort(ranges, {}, &TimeRange::begin);
    }
    for (const TimeRange& range : ranges) {
        append(range);
    }
}

Picoseconds Intervals::lengthWithin(TimeRange bounds) const
{
    Picoseconds sum{};
    for (auto range = std::ranges::upper_bound(m_ranges, bounds.begin, {}, &TimeRange::end);
        range != m_ranges.end() && range->begin < bounds.end; ++range) {
        sum += std::min(range->end, bounds.end) - std::max(range->begin, bounds.begin);
    }
    return sum;
}

std::vector<TimeRange> Intervals::gaps() const
{
    std::vector<TimeRange> holes;
    for (std::size_t i = 1; i < m_ranges.size(); ++i) {
        holes.push_back({m_ranges[i - 1].end, m_ranges[i].begin});
    }
    return holes;
}

Intervals operator|(const Intervals& left, const Intervals& right)
{
    std::vector<TimeRange> both;
    std::ranges::merge(
        left.m_ranges, right.m_ranges, std::back_inserter(both), {}, &TimeRange::begin, &TimeRange::begin);
    return Intervals(std::move(both));
}

Intervals operator&(const Intervals& left, const Intervals& right)
{
    Intervals shared;
    for (auto a = left.m_ranges.begin(), b = right.m_ranges.begin();
        a != left.m_ranges.end() && b != right.m_ranges.end(); ++(a->end < b->end ? a : b)) {
        if (a->begin < b->end && b->begin < a->end) {
            shared.append({std::max(a->begin, b->begin), std::min(a->end, b->end)});
        }
    }
    return shared;
}

Intervals operator-(const Intervals& left, const Intervals& right)
{
    std::vector<TimeRange> outside;
    outside.reserve(right.m_ranges.size() + 1);
    Picoseconds from = Picoseconds::min();
    for (const TimeRange& range : right.m_ranges) {
        outside.push_back({std::exchange(from, range.end), range.begin});
    }
    outside.push_back({from, Picoseconds::max()});
    return left & Intervals(std::move(outside));
}

TimeRange hull(std::optional<TimeRange> sofar, TimeRange more)
{
    return sofar ? TimeRange{std::min(sofar->begin, more.begin), std::max(sofar->end, more.end)} : more;
}

} // namespace kernlane

#include "views/timeline/time_axis.h"

#include <cmath>

namespace kernlane {
namespace {

/// The greatest length to which all gaps can be cut, so that together they take no more than `budget`.
Picoseconds longestGapWithin(const std::vector<TimeRange>& gaps, Picoseconds budget)
{
    std::vector<Picoseconds> lengths;
    std::ranges::transform(gaps, std::back_inserter(lengths), &TimeRange::length);
    std::ranges::sort(lengths);
    for (auto left = std::ssize(lengths); const Picoseconds length : lengths) {
        if (length > budget / left) {
            return budget / left;
        }
        budget -= length;
        --left;
    }
    return Picoseconds::max();
}

} // namespace

TimeAxis::TimeAxis(const Intervals& busy, Picoseconds span)
{
    const Picoseconds busyTime = busy.length();
    if (busyTime <= Picoseconds::zero()) {
        return;
    }
    const std::vector<TimeRange> gaps = (Intervals({TimeRange{{}, span}}) - busy).ranges();
    const Picoseconds kept = std::max(Picoseconds(1), std::min(busyTime / 100, longestGapWithin(gaps, busyTime / 2)));
    Picoseconds removed{};
    for (const TimeRange gap : gaps) {
        if (gap.length() > kept) {
            m_cuts.push_back({gap, {gap.begin - removed, gap.begin - removed + kept}});
            removed += gap.length() - kept;
        }
    }
}

Picoseconds TimeAxis::positionOf(Picoseconds time) const { return mapped(time, &Cut::time, &Cut::position); }

Picoseconds TimeAxis::timeAt(Picoseconds position) const { return mapped(position, &Cut::position, &Cut::time); }

std::optional<TimeRange> TimeAxis::cutAt(Picoseconds time) const
{
    const auto cut = std::ranges::upper_bound(m_cuts, time, {}, [](const Cut& each) { return each.time.end; });
    return cut != m_cuts.end() && cut->time.begin <= time ? std::optional(cut->time) : std::nullopt;
}

Picoseconds TimeAxis::mapped(Picoseconds value, TimeRange Cut::* from, TimeRange Cut::* to) const
{
    const auto next = std::ranges::upper_bound(m_cuts, value, {}, [from](const Cut& cut) { return (cut.*from).begin; });
    if (next == m_cuts.begin()) {
        return value;
    }
    const TimeRange source = (*std::prev(next)).*from;
    const TimeRange target = (*std::prev(next)).*to;
    if (value >= source.end) {
        return target.end + std::min(value - source.end, Picoseconds::max() / 2 - target.end / 2);
    }
    const double share
        = static_cast<double>((value - source.begin).count()) / static_cast<double>(source.length().count());
    return std::min(
        target.end, target.begin + Picoseconds(std::llround(share * static_cast<double>(target.length().count()))));
}

} // namespace kernlane

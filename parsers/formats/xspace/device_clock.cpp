#include "parsers/formats/xspace/device_clock.h"

#include "model/trace/origin.h"

#include <algorithm>
#include <cmath>

namespace kernlane::xspace {
namespace {

constexpr NoticeKind movedEvent{
    Severity::Note, "events with no times on the TPU's clock, moved onto it along with the ops around them"};

/// Sums of a few times within this bound cannot overflow.
bool isModest(Picoseconds time)
{
    constexpr Picoseconds bound = std::chrono::days(7);
    return time >= -bound && time <= bound;
}

bool hasModestTimes(const Slice& slice)
{
    return isModest(slice.start) && isModest(slice.duration) && slice.duration >= Picoseconds::zero();
}

} // namespace

void DeviceClock::takeDeviceTimes(
    Slice& slice, SliceId id, const EventStats& stats, Nanoseconds lineTimestamp, LineRole role)
{
    const Maybe<std::int64_t> offset = integerOf(stats[Stat::DeviceOffset]);
    const Maybe<std::int64_t> duration = integerOf(stats[Stat::DeviceDuration]);
    if (offset.valueOr(-1) < 0 || !duration) {
        return;
    }
    const Slice own = slice;
    // The offset counts from the profile's start. On an epoch clock, the line's timestamp is taken as that start.
    slice.start = Picoseconds(*offset) - plausibleDuration(lineTimestamp).valueOr({});
    slice.duration = Picoseconds(*duration);
    m_measured.push_back(id);

    m_base = m_base.valueOr(lineTimestamp);
    const Maybe<Picoseconds> shift = sinceBase(lineTimestamp);
    if (role == LineRole::Ops && shift && hasModestTimes(own) && hasModestTimes(slice)) {
        m_anchors.push_back({*shift + own.start, *shift + slice.start});
        m_anchors.push_back({*shift + own.end(), *shift + slice.end()});
    }
}

void DeviceClock::moveOtherSlices(std::span<const Profile::LineSlices> lines, Source& source)
{
    if (m_anchors.empty()) {
        return;
    }
    std::ranges::sort(m_anchors);
    for (std::size_t index = 1; index < m_anchors.size(); ++index) {
        m_anchors[index].device = std::max(m_anchors[index].device, m_anchors[index - 1].device);
    }
    for (const Profile::LineSlices& line : lines) {
        const Maybe<Picoseconds> shift = sinceBase(line.timestamp);
        for (SliceId id = line.first; shift && id < line.end; ++id) {
            if (Slice& slice = source.slices[id];
                hasModestTimes(slice) && !std::ranges::binary_search(m_measured, id)) {
                const Picoseconds start = onDevice(*shift + slice.start);
                slice.duration = std::min<Picoseconds>(onDevice(*shift + slice.end()) - start, longestSpan);
                slice.start = start - *shift;
                source.diagnostics.count(movedEvent);
            }
        }
    }
}

Maybe<Picoseconds> DeviceClock::sinceBase(Nanoseconds timestamp) const
{
    const Nanoseconds base = m_base.valueOr(timestamp);
    const Maybe<Picoseconds> distance = sinceOrigin(std::min(base, timestamp), std::max(base, timestamp));
    if (!distance || !isModest(*distance)) {
        return std::nullopt;
    }
    return timestamp < base ? -*distance : *distance;
}

Picoseconds DeviceClock::onDevice(Picoseconds own) const
{
    const auto next = std::ranges::lower_bound(m_anchors, own, {}, &Anchor::own);
    if (next == m_anchors.begin() || next == m_anchors.end()) {
        const Anchor& nearest = next == m_anchors.end() ? m_anchors.back() : *next;
        return nearest.device + (own - nearest.own);
    }
    const Anchor& before = *std::prev(next);
    const Picoseconds length = next->device - before.device;
    const double share
        = static_cast<double>((own - before.own).count()) / static_cast<double>((next->own - before.own).count());
    return before.device + std::min(length, Picoseconds(std::llround(share * static_cast<double>(length.count()))));
}

} // namespace kernlane::xspace

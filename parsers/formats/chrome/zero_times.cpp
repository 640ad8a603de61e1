#include "parsers/formats/chrome/dialect.h"

#include "model/trace/origin.h"

#include <algorithm>

namespace kernlane::chrome {

void forgetZeroTimes(EventSet& events)
{
    constexpr NoticeKind zeroTime{
        Severity::Warning, "events with the timestamp 0, long before all others, whose time is treated as unknown"};
    if (!events.hasZeroTime) {
        return;
    }
    std::vector<bool> wasIssued(events.slices.size());
    for (const DeviceEvent& event : events.deviceEvents) {
        wasIssued[event.slice] = event.correlation && !events.hostCalls.empty();
    }
    std::vector<SliceId> atZero;
    Nanoseconds first = Nanoseconds::max();
    Nanoseconds last = Nanoseconds::min();
    bool beginsAtZero = false;
    for (SliceId id = 0; id < events.slices.size(); ++id) {
        const RawSlice& slice = events.slices[id];
        if (slice.start == Nanoseconds::zero() && slice.form == SliceForm::Complete) {
            atZero.push_back(id);
            beginsAtZero = beginsAtZero || (slice.duration > Picoseconds::zero() && !wasIssued[id]);
        } else if (slice.start) {
            first = std::min(first, *slice.start);
            last = std::max(last, *slice.start);
        }
    }
    if (first > last || first < std::chrono::seconds(1)) {
        return;
    }
    // Times that lie weeks before the rest are handled and reported when the origin is chosen.
    const bool areStrays = !sinceOrigin(Nanoseconds::zero(), first);
    if (!areStrays && (beginsAtZero || first <= last - first)) {
        return;
    }
    for (const SliceId id : atZero) {
        RawSlice& slice = events.slices[id];
        // A duration that reaches the other events is really the end time, from which a start of 0 was subtracted.
        if (slice.duration == Picoseconds::zero() || std::chrono::ceil<Nanoseconds>(slice.duration) >= first) {
            slice.duration = {};
            slice.form = SliceForm::UnknownDuration;
        }
        if (!areStrays) {
            slice.start = std::nullopt;
            events.diagnostics.count(zeroTime);
        }
    }
}

} // namespace kernlane::chrome

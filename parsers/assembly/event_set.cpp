#include "parsers/assembly/event_set.h"

#include "model/base/decimal.h"
#include "model/base/text.h"

namespace kernlane {

Role roleOf(std::string_view category)
{
    static constexpr auto roles = std::to_array<std::pair<std::string_view, Role>>({
        {"cpu_op", Role::HostOp},
        {"operator", Role::HostOp},
        {"cuda_runtime", Role::HostCall},
        {"cuda_driver", Role::HostCall},
        {"xpu_runtime", Role::HostCall},
        {"xpu_driver", Role::HostCall},
        {"runtime", Role::HostCall},
        {"mtia_runtime", Role::HostCall},
        {"privateuse1_runtime", Role::HostCall},
        {"privateuse1_driver", Role::HostCall},
        {"kernel", Role::Kernel},
        {"gpu_memcpy", Role::MemoryOp},
        {"gpu_memset", Role::MemoryOp},
        {"memcpy", Role::MemoryOp},
        {"memset", Role::MemoryOp},
        {"user_annotation", Role::Annotation},
        {"gpu_user_annotation", Role::DeviceAnnotation},
        {"cuda_sync", Role::DeviceAnnotation},
        {"cuda_event", Role::DeviceAnnotation},
        {"mtia_insight", Role::DeviceAnnotation},
        {"python_function", Role::HostActivity},
        {"cpu_instant_event", Role::HostActivity},
        {"overhead", Role::HostActivity},
        {"trace", Role::HostActivity},
    });
    // The category can be a list, such as "kernel,gpu".
    while (!category.empty()) {
        const std::string_view first = category.substr(0, category.find(','));
        for (const auto& [name, role] : roles) {
            if (equalIgnoringCase(first, name)) {
                return role;
            }
        }
        category.remove_prefix(std::min(category.size(), first.size() + 1));
    }
    return Role::Other;
}

std::optional<std::int64_t> wholeNumber(std::string_view text)
{
    return parseInteger(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
}

Maybe<std::int64_t> numberAfter(std::string_view text, std::string_view marker)
{
    const std::size_t at = text.find(marker);
    const std::string_view rest = at != std::string_view::npos ? text.substr(at + marker.size()) : "";
    constexpr std::size_t mostDigits = 9;
    return parseInteger(rest.substr(0, std::min(rest.find_first_not_of("0123456789"), mostDigits)));
}

void EventSet::append(EventSet later)
{
    eventCount += later.eventCount;
    hasZeroTime = hasZeroTime || later.hasZeroTime;
    diagnostics.append(later.diagnostics);
    const PerString<StringId> text = internAll(later.strings, strings);
    const std::vector<TrackId> track = tracks.append(later.tracks, text);
    const RecordId recordShift = records.append(std::move(later.records));
    const auto sliceShift = static_cast<SliceId>(slices.size());
    const auto shifted = [](Maybe<std::uint32_t> id, std::uint32_t shift) { return id ? *id + shift : id; };

    later.slices.drain([&](const RawSlice& raw) {
        RawSlice& slice = slices.append(raw);
        slice.name = text[raw.name];
        slice.category = text[raw.category];
        slice.record = shifted(raw.record, recordShift);
        slice.track = track[raw.track] % mostTracks;
    });
    later.sliceValues.drain(
        [&](SliceValues entry) { sliceValues.add({entry.slice + sliceShift, text[entry.values]}); });
    later.hostOps.drain([&](const HostOp& op) { hostOps.add({op.slice + sliceShift, text[op.dims], text[op.types]}); });
    later.hostCalls.drain([&](const HostCall& call) { hostCalls.add({call.correlation, call.slice + sliceShift}); });
    later.deviceEvents.drain([&](const DeviceEvent& raw) {
        DeviceEvent& event = deviceEvents.append(raw);
        event.slice += sliceShift;
        event.translateStrings([&](StringId id) { return text[id]; });
    });
    later.simulatedKernels.drain([&](SimulatedKernel kernel) {
        kernel.figures.translateStrings(text);
        simulatedKernels.add({kernel.slice + sliceShift, kernel.figures, text[kernel.shape]});
    });
    later.spanEdges.drain([&](const SpanEdge& edge) {
        spanEdges.add({edge.time, edge.channel, edge.offset, text[edge.name], shifted(edge.begunSlice, sliceShift),
            shifted(edge.endRecord, recordShift)});
    });
    later.flowPoints.drain([&](FlowPoint point) {
        point.track = track[point.track];
        point.slice = shifted(point.slice, sliceShift);
        flowPoints.add(point);
    });
    later.counterPoints.drain(
        [&](const CounterPoint& point) { counterPoints.add({point.time, point.value, track[point.track]}); });
}

std::optional<std::pair<Nanoseconds, Nanoseconds>> EventSet::extent() const
{
    std::pair bounds{Nanoseconds::max(), Nanoseconds::min()};
    for (const RawSlice& slice : slices) {
        if (slice.start) {
            bounds = {std::min(bounds.first, *slice.start), std::max(bounds.second, *slice.start)};
        }
    }
    return bounds.first <= bounds.second ? std::optional(bounds) : std::nullopt;
}

} // namespace kernlane

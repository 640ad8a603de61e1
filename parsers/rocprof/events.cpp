#include "parsers/rocprof/events.h"

#include "model/text.h"

namespace kernlane::rocprof {

void setSizes(DeviceEvent& launch, const DispatchSizes& sizes, StringPool& strings)
{
    const auto& [grid, group] = sizes;
    launch.grid = strings.intern(
        sizesText({blocksOf(grid[0], group[0]), blocksOf(grid[1], group[1]), blocksOf(grid[2], group[2])}));
    launch.block = strings.intern(sizesText({group[0], group[1], group[2]}));
}

void addOnLane(GpuEvents& events, const GpuRow& row, DeviceEvent launch, Maybe<std::int64_t> queue)
{
    const bool isOnQueue = !launch.stream && queue;
    launch.stream = isOnQueue ? queue : launch.stream;
    events.addLaunch(
        row, launch, isOnQueue ? "Queue" : "Stream", launch.role == Role::Kernel ? "kernel" : "gpu_memcpy");
}

void addHostRow(
    GpuEvents& events, GpuRow row, std::string_view domain, std::string_view text, Maybe<std::int64_t> thread)
{
    // The other marker domains pause the profiler or name threads.
    constexpr std::string_view markers = "MARKER_CORE";
    if (!equalIgnoringCase(domain.substr(0, markers.size()), markers) || text == "roctxGetThreadId") {
        row.name = events.set.strings.intern(text);
        events.addCall(row, thread);
        return;
    }
    const RangeText range(text);
    row.name = events.set.strings.intern(range.name);
    if (row.startNs && row.startNs == row.endNs) {
        events.addMark(row, thread);
    } else if (unlessZero(thread)) {
        events.addNestedRange(row, *thread, range.sizes);
    } else {
        events.addFreeRange(row);
    }
}

} // namespace kernlane::rocprof

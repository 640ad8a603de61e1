#include "parsers/formats/rocprof/events.h"

#include "model/base/text.h"
#include "parsers/assembly/process_split.h"

#include <fmt/core.h>

namespace kernlane::rocprof {
namespace {

constexpr NoticeKind namelessLaunch{Severity::Warning, "launches whose name is missing from the file"};

/// rocprof's clock counts from the machine's start, so only a time above 0 was measured.
void dropUnmeasuredTimes(GpuRow& row)
{
    row.startNs = row.startNs.valueOr(0) > 0 ? row.startNs : std::nullopt;
    row.endNs = row.endNs.valueOr(0) > 0 ? row.endNs : std::nullopt;
}

} // namespace

StringId FileEvents::addProcess(Maybe<std::int64_t> pid)
{
    const std::size_t count = ++m_pidCounts[pid];
    return set.strings.intern(
        fmt::format("process {}{}", pid.valueOr(0), count > 1 ? fmt::format(" ({})", count) : ""));
}

void setSizes(DeviceEvent& launch, const DispatchSizes& grid, const DispatchSizes& group, StringPool& strings)
{
    launch.grid = strings.intern(
        sizesText({blocksOf(grid[0], group[0]), blocksOf(grid[1], group[1]), blocksOf(grid[2], group[2])}));
    launch.block = strings.intern(sizesText({group[0], group[1], group[2]}));
}

void addToStreamOrQueue(GpuEvents& events, GpuRow row, DeviceEvent launch, Maybe<std::int64_t> queue)
{
    dropUnmeasuredTimes(row);
    if (row.name == StringId::Empty) {
        events.set.diagnostics.count(namelessLaunch, row.position);
        row.name = events.set.strings.intern("[unnamed]");
    }
    const bool isOnQueue = !launch.stream && queue;
    launch.stream = isOnQueue ? queue : launch.stream;
    events.addLaunch(
        row, launch, isOnQueue ? "Queue" : "Stream", launch.role == Role::Kernel ? "kernel" : "gpu_memcpy");
}

void addHostRow(
    GpuEvents& events, GpuRow row, std::string_view domain, std::string_view text, Maybe<std::int64_t> thread)
{
    dropUnmeasuredTimes(row);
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

std::vector<Source> FileEvents::assemble(std::string_view format, const ReadOptions& options)
{
    // An empty file is no error, because a launcher such as torchrun leaves one beside the files of its ranks.
    if (set.eventCount == 0) {
        set.diagnostics.state(Severity::Caution,
            "rocprofv3 recorded no launches, calls or markers in this process; if it ran kernels, record with "
            "--runtime-trace");
    }
    set.records.seal();
    std::vector<Source> sources = assembleProcesses(std::move(set), {format}, options);
    for (Source& source : sources) {
        source.launchColumns = hipColumns;
        source.deviceModel = source.launches.empty() ? "" : deviceModels[source.launches[0].device];
    }
    return sources;
}

} // namespace kernlane::rocprof

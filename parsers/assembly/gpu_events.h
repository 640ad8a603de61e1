#pragma once

#include "parsers/assembly/event_set.h"

namespace kernlane {

/// The fields that all of a GPU profiler's tables share. The string and record ids refer to `GpuEvents::set`.
struct GpuRow {
    /// Any text that identifies the process within the run.
    StringId process{};
    StringId name{};
    Maybe<std::int64_t> startNs;
    Maybe<std::int64_t> endNs;
    Maybe<std::int64_t> correlation;
    Maybe<RecordId> record;
    FilePosition position;
};

/// What PyTorch's `emit_nvtx` writes into a range's text: `aten::mm, seq = 4, op_id = 9, sizes = [[4, 8], [8, 2]]`.
struct RangeText {
    explicit RangeText(std::string_view text);

    std::string_view name;
    std::string_view sizes;
};

/// Formats sizes like "8,1,1". Returns an empty string if the first size is unknown.
std::string sizesText(std::initializer_list<Maybe<std::int64_t>> sizes);
/// Converts one dimension of a grid from threads, which AMD's tools report, to blocks.
Maybe<std::int64_t> blocksOf(Maybe<std::int64_t> gridThreads, Maybe<std::int64_t> blockThreads);

/// Returns 4 for "4", "Agent 4" and "Agent-4". AMD's tools have written all three.
Maybe<std::int64_t> agentNumber(std::string_view agent);
/// Judges by AMD's name for the copy. A copy to a device belongs to its destination, and any other to its source.
bool isCopyToDevice(std::string_view name);

/// Labels the group of tracks that `process` has on a device, and returns its id.
StringId addDeviceGroup(EventSet& events, StringId process, Maybe<std::int64_t> device);

/// Fills an EventSet from a profiler that has separate tables for launches, host calls and marked ranges, such as
/// Nsight Systems and rocprof. Pass the result to `assembleProcesses`.
class GpuEvents {
public:
    /// Sets the slice and the correlation id of `launch`. `streamNoun` is the vendor's word for a stream.
    void addLaunch(const GpuRow& row, DeviceEvent launch, std::string_view streamNoun = "Stream",
        std::string_view category = "kernel");
    void addCall(const GpuRow& row, Maybe<std::int64_t> thread);
    void addMark(const GpuRow& row, Maybe<std::int64_t> thread);
    /// Adds a push/pop range, whose end may be missing. The innermost range around a call is the op of its launch.
    void addNestedRange(const GpuRow& row, std::int64_t thread, std::string_view sizes);
    /// Adds a start/stop range, which may end on another thread and need not nest.
    void addFreeRange(const GpuRow& row);

    void nameProcess(StringId process, std::string_view name);
    void nameThread(StringId process, std::int64_t thread, std::string_view name);
    StringId values(std::initializer_list<NamedValue> list) { return internValues(set.strings, list, needs); }

    EventSet set;
    Needs needs;

private:
    StringId numberText(Maybe<std::int64_t> number);
    SliceId addSlice(const GpuRow& row, StringId category, TrackId track, SliceForm form);
    SliceId addRange(const GpuRow& row, TrackId track);
    TrackId threadTrack(StringId process, Maybe<std::int64_t> thread);
    TrackId streamTrack(StringId process, const DeviceEvent& launch, std::string_view noun);

    std::map<std::pair<StringId, Maybe<std::int64_t>>, TrackId> m_threads;
    std::map<std::tuple<StringId, Maybe<std::int64_t>, Maybe<std::int64_t>, std::string_view>, TrackId> m_streams;
    StringId m_callCategory = set.strings.intern("cuda_runtime");
    StringId m_rangeCategory = set.strings.intern("user_annotation");
};

} // namespace kernlane

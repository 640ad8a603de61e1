#pragma once

#include "parsers/assembly/event_set.h"

namespace kernlane {

/// What every row of a GPU profiler's tables has. Its strings and its record are in the GpuEvents' own stores.
struct GpuRow {
    /// Any text that tells the process from the others of the run.
    StringId process{};
    StringId name{};
    Maybe<std::int64_t> startNs;
    Maybe<std::int64_t> endNs;
    Maybe<std::int64_t> correlation;
    Maybe<RecordId> record;
    FilePosition place;
};

/// What PyTorch's `emit_nvtx` writes into a range's text: `aten::mm, seq = 4, op_id = 9, sizes = [[4, 8], [8, 2]]`.
struct RangeText {
    explicit RangeText(std::string_view text);

    std::string_view name;
    std::string_view sizes;
};

/// "8,1,1". Empty if the first size is unknown.
std::string sizesText(std::initializer_list<Maybe<std::int64_t>> sizes);
/// The blocks of a grid that is given in threads, as AMD's tools do.
Maybe<std::int64_t> blocksOf(Maybe<std::int64_t> gridThreads, Maybe<std::int64_t> blockThreads);

/// 4 for "4", "Agent 4" and "Agent-4": AMD's tools have written all three.
Maybe<std::int64_t> agentNumber(std::string_view agent);
/// By the name that AMD's tools give it. Such a copy belongs to its destination, and any other to its source.
bool isCopyToDevice(std::string_view name);

/// Labels the group of tracks that `process` has on a device, and returns its id.
StringId addDeviceGroup(EventSet& events, StringId process, Maybe<std::int64_t> device);

/// Fills an EventSet from the rows of a profiler that lists launches, host calls and marked ranges apart, as Nsight
/// Systems and rocprof do. `assembleProcesses` takes it from there.
class GpuEvents {
public:
    /// `launch.slice` and its correlation are filled in. `streamNoun` is what the vendor calls a stream.
    void addLaunch(const GpuRow& row, DeviceEvent launch, std::string_view streamNoun = "Stream",
        std::string_view category = "kernel");
    void addCall(const GpuRow& row, Maybe<std::int64_t> thread);
    void addMark(const GpuRow& row, Maybe<std::int64_t> thread);
    /// One that nests on its thread. The innermost around a call is the launch's op. With no end, it never closed.
    void addNestedRange(const GpuRow& row, std::int64_t thread, std::string_view sizes);
    /// One that may end on another thread, and need not nest.
    void addFreeRange(const GpuRow& row);

    void nameProcess(StringId process, std::string_view name);
    void nameThread(StringId process, std::int64_t thread, std::string_view name);
    StringId numberText(Maybe<std::int64_t> number);

    EventSet set;

private:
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

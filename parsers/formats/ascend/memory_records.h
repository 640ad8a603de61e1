#pragma once

#include "parsers/format.h"

namespace kernlane::ascend {

/// A row of torch_npu's memory records: the totals at one time, or one block. Times are on the profile's clock.
struct MemoryRecord {
    Maybe<Nanoseconds> time;
    Maybe<Nanoseconds> freed;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> allocated;
    Maybe<std::int64_t> reserved;
    Maybe<std::int64_t> bytes;
    std::string op;
};

/// The component whose totals are those of PyTorch's allocator and the graph engine's together.
inline constexpr std::string_view allAllocators = "PTA+GE";

/// Adds the records as PyTorch's memory events, on a track of their own. The Source's lanes must be arranged already.
void addMemoryRecords(Source& source, const std::vector<MemoryRecord>& records);

/// memory_record.csv and operator_memory.csv.
bool isMemoryTable(PeekStream& in);
Source readMemoryTable(PeekStream& in, const ReadOptions& options);

} // namespace kernlane::ascend

#pragma once

#include "model/scope/selection.h"

namespace kernlane {

struct MemorySample {
    /// From the trace's start.
    Picoseconds time{};
    std::int64_t allocated = 0;
    Maybe<std::int64_t> reserved;
};

/// A block that is allocated at the peak.
struct LiveBlock {
    SliceRef event;
    std::int64_t bytes = 0;
    /// Empty unless the format names it with the block.
    std::string op;
};

/// What the allocator of one device, or of the host, holds within a scope.
struct DeviceMemory {
    std::uint32_t process = 0;
    /// Unknown for the host.
    Maybe<std::int64_t> device;
    /// Never empty.
    std::vector<MemorySample> samples;
    /// The first sample with the most allocated bytes.
    MemorySample peak;
    std::int64_t startBytes = 0;
    Maybe<std::int64_t> mostReserved;
    std::vector<LiveBlock> liveBlocks;
    /// If each step after the first ends with more than the one before: the mean rise.
    Maybe<std::int64_t> growthPerStep;
};

struct FailedRequest {
    std::uint32_t process = 0;
    Picoseconds time{};
    Maybe<std::int64_t> bytes;
};

struct MemoryUse {
    TracePtr trace;
    /// The highest peak comes first, and the hosts last.
    std::vector<DeviceMemory> devices;
    std::vector<FailedRequest> failures;
    Diagnostics diagnostics;

    /// The device with the highest peak, or the host if there is no device. Null if there is neither.
    [[nodiscard]] const DeviceMemory* fullest() const { return devices.empty() ? nullptr : &devices.front(); }
};

using MemoryUsePtr = std::shared_ptr<const MemoryUse>;

MemoryUsePtr memoryUseOf(const Selection& selection, const std::stop_token& stop);

/// "101 MB".
std::string bytesText(std::int64_t bytes);
/// "Peak memory 1.20 GB → 1.50 GB (+25.0%)". Empty unless both sides record memory.
std::string peakChangeText(const MemoryUse& base, const MemoryUse& candidate);

} // namespace kernlane

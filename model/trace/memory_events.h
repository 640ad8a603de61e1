#pragma once

#include "model/trace/source.h"

#include <deque>
#include <stop_token>

namespace kernlane {

/// PyTorch's names for its allocator's instants. Readers of other formats write theirs in the same form.
inline constexpr std::string_view memoryEventName = "[memory]";
inline constexpr std::string_view outOfMemoryEventName = "[OutOfMemory]";

/// An allocation, a free, a reading of the totals, or a request that failed.
struct MemoryEvent {
    SliceId slice = 0;
    /// In the Source's time.
    Picoseconds time{};
    /// Unknown for the host's memory.
    Maybe<std::int64_t> device;
    /// Negative for a free.
    Maybe<std::int64_t> bytes;
    /// After the event.
    Maybe<std::int64_t> allocated;
    Maybe<std::int64_t> reserved;
    Maybe<std::int64_t> address;
    /// For a format that names the op with the block.
    std::string op;
    bool hasFailed = false;
};

/// In the order of their slices.
std::deque<MemoryEvent> memoryEventsOf(const Source& source, const std::stop_token& stop);

/// By device, the counters of the allocated and of the reserved bytes.
using MemoryTracks = std::map<std::int64_t, std::array<Track, 2>>;

/// The Source's records must be sealed.
MemoryTracks memoryTracksOf(const Source& source, unsigned threads = 1);
void addMemoryTracks(Source& source, MemoryTracks devices);

} // namespace kernlane

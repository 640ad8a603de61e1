#pragma once

#include <cstddef>
#include <memory>

namespace kernlane {

/// A block of this size is one huge page if the system has them, which takes one page fault instead of 512.
inline constexpr std::size_t fullBlockBytes = 2U << 20U;

struct BlockDeleter {
    std::size_t bytes;
    void operator()(void* block) const;
};
using MemoryBlock = std::unique_ptr<void, BlockDeleter>;

/// Returns uninitialised memory. Throws std::bad_alloc.
MemoryBlock allocateBlock(std::size_t bytes);

} // namespace kernlane

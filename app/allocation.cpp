#include "app/allocation.h"

#include "model/base/memory_block.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace kernlane {

void tuneAllocation()
{
#ifdef __GLIBC__
    // By default, glibc keeps large freed blocks in the arena of the thread that allocated them, where the later stages
    // of a load cannot reuse them. That raises the peak memory by 40%.
    constexpr int smallestBlock = 1024 * 1024;
    mallopt(M_MMAP_THRESHOLD, smallestBlock); // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    // With a lower threshold, every chunk's buffers would be returned to the system and allocated again.
    mallopt(M_TRIM_THRESHOLD, 4 * smallestBlock); // NOLINT(concurrency-mt-unsafe)
#endif
}

} // namespace kernlane

// The sanitizers bring their own operators.
#ifndef KERNLANE_SANITIZED

/// Asks for huge pages within a large block. An analysis fills arrays with an entry for each event, and would otherwise
/// spend a fifth of its time on page faults.
void* operator new(std::size_t bytes)
{
    using kernlane::fullBlockBytes;
    void* const block = std::malloc(std::max<std::size_t>(bytes, 1));
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    void* aligned = block;
    if (bytes >= 2 * fullBlockBytes && std::align(fullBlockBytes, fullBlockBytes, aligned, bytes) != nullptr) {
        madvise(aligned, bytes / fullBlockBytes * fullBlockBytes, MADV_HUGEPAGE);
    }
    return block;
}

void operator delete(void* block) noexcept { std::free(block); }

void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

#endif

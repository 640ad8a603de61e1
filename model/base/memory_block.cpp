#include "model/base/memory_block.h"

#include <sys/mman.h>

#include <new>

namespace kernlane {
namespace {

bool isWholeBlocks(std::size_t bytes) { return bytes > 0 && bytes % fullBlockBytes == 0; }

} // namespace

MemoryBlock allocateBlock(std::size_t bytes)
{
    if (!isWholeBlocks(bytes)) {
        return {::operator new(bytes), {bytes}};
    }
    // A huge page is aligned to its size, and mmap's result need not be.
    std::size_t available = bytes + fullBlockBytes;
    void* const mapped = mmap(nullptr, available, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    void* block = mapped;
    std::align(fullBlockBytes, bytes, block, available);
    munmap(mapped, bytes + fullBlockBytes - available);
    munmap(static_cast<char*>(block) + bytes, available - bytes);
    madvise(block, bytes, MADV_HUGEPAGE);
    return {block, {bytes}};
}

void BlockDeleter::operator()(void* block) const
{
    if (isWholeBlocks(bytes)) {
        munmap(block, bytes);
    } else {
        ::operator delete(block);
    }
}

} // namespace kernlane

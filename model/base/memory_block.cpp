#include "model/base/memory_block.h"

#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace kernlane {
namespace {

#ifdef __linux__

void* allocateFullBlock()
{
    // A huge page is aligned to its size, and mmap's result need not be.
    constexpr std::size_t size = MemoryBlock::fullBytes;
    std::size_t room = 2 * size;
    void* const mapped = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    void* block = mapped;
    std::align(size, size, block, room);
    munmap(mapped, 2 * size - room);
    munmap(static_cast<char*>(block) + size, room - size);
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

void freeFullBlock(void* block) { munmap(block, MemoryBlock::fullBytes); }

#else

void* allocateFullBlock() { return ::operator new(MemoryBlock::fullBytes); }
void freeFullBlock(void* block) { ::operator delete(block); }

#endif

} // namespace

MemoryBlock::MemoryBlock(std::size_t bytes)
    : m_data(bytes == fullBytes ? allocateFullBlock() : ::operator new(bytes))
    , m_bytes(bytes)
{
}

MemoryBlock::~MemoryBlock()
{
    if (m_data != nullptr && m_bytes == fullBytes) {
        freeFullBlock(m_data);
    } else {
        ::operator delete(m_data);
    }
}

} // namespace kernlane

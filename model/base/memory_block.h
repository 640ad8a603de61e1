#pragma once

#include <cstddef>
#include <utility>

namespace kernlane {

/// Memory with no content yet. A full block is one huge page where the system has them: one page fault and not 512.
class MemoryBlock {
public:
    static constexpr std::size_t fullBytes = 2U << 20U;

    /// Throws std::bad_alloc.
    explicit MemoryBlock(std::size_t bytes);
    MemoryBlock(MemoryBlock&& other) noexcept
        : m_data(std::exchange(other.m_data, nullptr))
        , m_bytes(other.m_bytes)
    {
    }
    MemoryBlock& operator=(MemoryBlock&& other) noexcept
    {
        std::swap(m_data, other.m_data);
        std::swap(m_bytes, other.m_bytes);
        return *this;
    }
    MemoryBlock(const MemoryBlock&) = delete;
    MemoryBlock& operator=(const MemoryBlock&) = delete;
    ~MemoryBlock();

    [[nodiscard]] void* data() const { return m_data; }

private:
    void* m_data;
    std::size_t m_bytes;
};

} // namespace kernlane

#pragma once

#include "model/base/memory_block.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace kernlane {

/// An iterator for a range-based for over any container that has `operator[]`.
template <class Owner>
struct IndexCursor {
    Owner* owner;
    std::size_t index;

    decltype(auto) operator*() const { return (*owner)[index]; }
    void operator++() { ++index; }
    bool operator==(const IndexCursor&) const = default;
};

/// A sequence of plain records that grows block by block. A std::vector holds its old and its doubled storage at once
/// while it grows, which for a big trace would be the peak of the whole load.
template <class T>
class BlockVector {
    static_assert(std::is_trivially_destructible_v<T>);

public:
    BlockVector() = default;
    BlockVector(BlockVector&& other) noexcept { *this = std::move(other); }
    BlockVector& operator=(BlockVector&& other) noexcept
    {
        m_blocks = std::exchange(other.m_blocks, {});
        m_size = std::exchange(other.m_size, 0);
        m_capacity = std::exchange(other.m_capacity, 0);
        return *this;
    }

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] bool empty() const { return m_size == 0; }
    T& operator[](std::size_t index) { return *addressOf(index); }
    const T& operator[](std::size_t index) const { return *addressOf(index); }

    [[nodiscard]] IndexCursor<BlockVector> begin() { return {this, 0}; }
    [[nodiscard]] IndexCursor<BlockVector> end() { return {this, size()}; }
    [[nodiscard]] IndexCursor<const BlockVector> begin() const { return {this, 0}; }
    [[nodiscard]] IndexCursor<const BlockVector> end() const { return {this, size()}; }

    /// Returns the new element's index.
    std::uint32_t add(const T& value)
    {
        append(value);
        return static_cast<std::uint32_t>(m_size - 1);
    }

    /// Returns the new element. Filling it in place is faster than copying a value that was just filled, because the
    /// processor cannot forward several small stores to one wide load.
    T& append(const T& value)
    {
        if (m_size < m_capacity) {
            return *std::construct_at(addressOf(m_size++), value);
        }
        const T copy = value; // `value` may lie in the block that `grow` frees.
        grow();
        return *std::construct_at(addressOf(m_size++), copy);
    }

    /// Hands every element to `take` in order, freeing each block as soon as it is done.
    template <class Take>
    void drain(Take take)
    {
        BlockVector all = std::move(*this);
        for (std::size_t first = 0; first < all.m_size; first += blockLength) {
            const std::span<const T> values(all.addressOf(first), std::min(blockLength, all.m_size - first));
            const MemoryBlock block = std::move(all.m_blocks[first / blockLength]);
            for (const T& value : values) {
                take(value);
            }
        }
    }

    [[nodiscard]] std::size_t blockCount() const { return m_blocks.size(); }
    /// For a loop that gives each block to one thread.
    [[nodiscard]] std::span<T> block(std::size_t index)
    {
        return {addressOf(index * blockLength), std::min(blockLength, m_size - index * blockLength)};
    }

    /// Hands over the memory, in which the caller has constructed a U in the place of each element.
    template <class U>
    BlockVector<U> holding() &&
    {
        static_assert(sizeof(U) == sizeof(T) && alignof(U) == alignof(T));
        BlockVector<U> result;
        result.m_blocks = std::exchange(m_blocks, {});
        result.m_size = std::exchange(m_size, 0);
        result.m_capacity = std::exchange(m_capacity, 0);
        return result;
    }

    /// Moves the element at `order[i]` to `i`, in place. `order` is a permutation of the indices.
    void reorder(std::vector<std::uint32_t> order)
    {
        for (std::uint32_t first = 0; first < order.size(); ++first) {
            std::uint32_t index = first;
            while (order[index] != first) {
                const std::uint32_t next = std::exchange(order[index], index);
                std::swap((*this)[index], (*this)[next]);
                index = next;
            }
            order[index] = index;
        }
    }

private:
    template <class>
    friend class BlockVector;

    static constexpr std::size_t blockLength = fullBlockBytes / sizeof(T);

    [[nodiscard]] T* addressOf(std::size_t index) const
    {
        return static_cast<T*>(m_blocks[index / blockLength].get()) + index % blockLength;
    }

    void grow()
    {
        if (m_capacity >= blockLength) {
            m_blocks.push_back(allocateBlock(fullBlockBytes));
            m_capacity += blockLength;
            return;
        }
        // The first block grows gradually, so that a small file stays small.
        const std::size_t capacity = std::clamp<std::size_t>(4 * m_capacity, 32, blockLength);
        MemoryBlock larger = allocateBlock(capacity * sizeof(T));
        if (!m_blocks.empty()) {
            std::uninitialized_copy_n(addressOf(0), m_size, static_cast<T*>(larger.get()));
        }
        m_blocks.clear();
        m_blocks.push_back(std::move(larger));
        m_capacity = capacity;
    }

    std::vector<MemoryBlock> m_blocks;
    std::size_t m_size = 0;
    std::size_t m_capacity = 0;
};

} // namespace kernlane

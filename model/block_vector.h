#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace kernlane {

/// A sequence that grows block by block. A std::vector holds its old and its doubled storage at once while it grows,
/// which for a big trace would be the peak of the whole load.
template <class T>
class BlockVector {
public:
    template <class Owner>
    struct Cursor {
        Owner* owner;
        std::size_t index;

        decltype(auto) operator*() const { return (*owner)[index]; }
        void operator++() { ++index; }
        bool operator==(const Cursor&) const = default;
    };

    [[nodiscard]] std::size_t size() const
    {
        return m_blocks.empty() ? 0 : (m_blocks.size() - 1) * blockLength + m_blocks.back().size();
    }
    [[nodiscard]] bool empty() const { return m_blocks.empty(); }
    T& operator[](std::size_t index) { return m_blocks[index / blockLength][index % blockLength]; }
    const T& operator[](std::size_t index) const { return m_blocks[index / blockLength][index % blockLength]; }

    [[nodiscard]] Cursor<BlockVector> begin() { return {this, 0}; }
    [[nodiscard]] Cursor<BlockVector> end() { return {this, size()}; }
    [[nodiscard]] Cursor<const BlockVector> begin() const { return {this, 0}; }
    [[nodiscard]] Cursor<const BlockVector> end() const { return {this, size()}; }

    /// Returns the new element's index.
    std::uint32_t add(const T& value)
    {
        if (m_blocks.empty()) {
            m_blocks.emplace_back(); // The first block grows gradually, so that a small file stays small.
        } else if (m_blocks.back().size() == blockLength) {
            m_blocks.emplace_back().reserve(blockLength);
        }
        m_blocks.back().push_back(value);
        return static_cast<std::uint32_t>(size() - 1);
    }

    /// Hands every element to `take` in order, freeing each block as soon as it is done.
    template <class Take>
    void drain(Take take)
    {
        for (std::vector<T>& block : std::exchange(m_blocks, {})) {
            for (const T& value : std::exchange(block, {})) {
                take(value);
            }
        }
    }

    /// Moves the element at `order[i]` to `i`, in place. `order` is a permutation of the indices.
    void reorder(std::vector<std::uint32_t> order)
    {
        for (std::uint32_t first = 0; first < order.size(); ++first) {
            std::uint32_t place = first;
            while (order[place] != first) {
                const std::uint32_t next = std::exchange(order[place], place);
                std::swap((*this)[place], (*this)[next]);
                place = next;
            }
            order[place] = place;
        }
    }

private:
    static constexpr std::size_t blockLength = 1U << 14U;
    std::vector<std::vector<T>> m_blocks;
};

} // namespace kernlane

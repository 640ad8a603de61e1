#pragma once

#include "model/base/maybe.h"

#include <cstdint>
#include <vector>

namespace kernlane {

/// A list of optional integers that never changes. Each takes only the bits that the spread of the values needs, and
/// times in picoseconds take ten bits fewer if all are whole nanoseconds.
class PackedIntegers {
public:
    PackedIntegers() = default;
    explicit PackedIntegers(const std::vector<Maybe<std::int64_t>>& values);

    /// In an empty list, every value is unknown.
    Maybe<std::int64_t> operator[](std::size_t index) const
    {
        if (m_bits == 0) {
            return std::nullopt;
        }
        const std::size_t word = index * m_bits / 64;
        const std::size_t shift = index * m_bits % 64;
        // Two shifts, because a shift by 64 is undefined.
        const std::uint64_t code = (m_words[word] >> shift | m_words[word + 1] << 1U << (63 - shift)) & m_mask;
        return code != 0 ? static_cast<std::int64_t>(m_least + (code - 1) * m_unit) : Maybe<std::int64_t>();
    }

private:
    /// Each code is 0 for an unknown value, and otherwise one more than the units above the least value.
    std::vector<std::uint64_t> m_words;
    std::size_t m_bits = 0;
    std::uint64_t m_mask = 0;
    std::uint64_t m_least = 0;
    std::uint64_t m_unit = 1;
};

} // namespace kernlane

#include "model/base/packed_integers.h"

#include <algorithm>
#include <bit>

namespace kernlane {

PackedIntegers::PackedIntegers(const std::vector<Maybe<std::int64_t>>& values)
{
    constexpr std::int64_t nanosecond = 1000;
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t most = std::numeric_limits<std::int64_t>::min();
    bool areWhole = true;
    for (const Maybe<std::int64_t> value : values) {
        if (value) {
            least = std::min(least, *value);
            most = std::max(most, *value);
            areWhole = areWhole && *value % nanosecond == 0;
        }
    }
    if (least > most) {
        return;
    }
    m_least = static_cast<std::uint64_t>(least);
    m_unit = areWhole ? nanosecond : 1;
    const auto codeOf = [&](std::int64_t value) {
        const std::uint64_t above = static_cast<std::uint64_t>(value) - m_least;
        return (areWhole ? above / nanosecond : above) + 1;
    };
    m_bits = std::bit_width(codeOf(most));
    m_mask = ~std::uint64_t{0} >> (64 - m_bits);
    m_words.resize(values.size() * m_bits / 64 + 2);
    for (std::size_t bit = 0; const Maybe<std::int64_t> value : values) {
        const std::uint64_t code = value ? codeOf(*value) : 0;
        m_words[bit / 64] |= code << bit % 64;
        m_words[bit / 64 + 1] |= code >> 1U >> (63 - bit % 64);
        bit += m_bits;
    }
}

} // namespace kernlane

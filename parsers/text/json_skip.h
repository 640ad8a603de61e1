#pragma once

#include "model/base/text.h"

#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kernlane::json {

// Passes over JSON values and checks them, many bytes at a time where it can. The text is followed by `padding` zero
// bytes, so nothing checks for its end. Each function returns the place after the value, or null if that is not valid.

inline constexpr std::size_t padding = 64;

inline std::uint64_t wordAt(const char* place)
{
    std::uint64_t word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
}

inline const char* afterSpace(const char* place)
{
    while (static_cast<unsigned char>(*place) <= ' ' && isSpace(*place)) {
        ++place;
    }
    return place;
}

#ifdef __SSE2__ // Every x86-64 has it.

/// `isStop` marks the bytes that end the run.
template <class IsStop>
const char* afterRun(const char* place, IsStop isStop)
{
    while (true) {
        const int stops = _mm_movemask_epi8(isStop(_mm_loadu_si128(reinterpret_cast<const __m128i*>(place))));
        if (stops != 0) {
            return place + std::countr_zero(static_cast<unsigned>(stops));
        }
        place += sizeof(__m128i);
    }
}

inline const char* afterDigits(const char* place)
{
    return afterRun(place, [](__m128i bytes) {
        return _mm_cmplt_epi8(bytes, _mm_set1_epi8('0')) | _mm_cmpgt_epi8(bytes, _mm_set1_epi8('9'));
    });
}

/// The first quote, backslash, control character or byte beyond ASCII.
inline const char* afterPlainText(const char* place)
{
    return afterRun(place, [](__m128i bytes) {
        return _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'))
            | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
    });
}

#else

inline const char* afterDigits(const char* place)
{
    while (isDigit(*place)) {
        ++place;
    }
    return place;
}

inline const char* afterPlainText(const char* place)
{
    while (static_cast<signed char>(*place) >= ' ' && *place != '"' && *place != '\\') {
        ++place;
    }
    return place;
}

#endif

/// Clears `isPlain` if a string in it has an escape or a byte beyond ASCII. Those are not checked.
const char* afterValue(const char* place, bool& isPlain, int depth = 0);

} // namespace kernlane::json

#pragma once

#include "model/base/text.h"

#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kernlane::json {

// Skips and validates JSON values, 16 bytes at a time where possible. The text is followed by `padding` zero bytes, so
// no function checks for its end. Each returns the position after the value, or null if the value is invalid.

inline constexpr std::size_t padding = 64;

inline std::uint64_t wordAt(const char* cursor)
{
    std::uint64_t word = 0;
    std::memcpy(&word, cursor, sizeof word);
    return word;
}

inline bool hasLeadingZero(const char* digits) { return digits[0] == '0' && isDigit(digits[1]); }

inline const char* afterSpace(const char* cursor)
{
    while (static_cast<unsigned char>(*cursor) <= ' ' && isSpace(*cursor)) {
        ++cursor;
    }
    return cursor;
}

#ifdef __SSE2__ // Every x86-64 has it.

/// `isStop` marks the bytes that end the run.
template <class IsStop>
const char* afterRun(const char* cursor, IsStop isStop)
{
    while (true) {
        const int stops = _mm_movemask_epi8(isStop(_mm_loadu_si128(reinterpret_cast<const __m128i*>(cursor))));
        if (stops != 0) {
            return cursor + std::countr_zero(static_cast<unsigned>(stops));
        }
        cursor += sizeof(__m128i);
    }
}

inline const char* afterDigits(const char* cursor)
{
    return afterRun(cursor, [](__m128i bytes) {
        return _mm_cmplt_epi8(bytes, _mm_set1_epi8('0')) | _mm_cmpgt_epi8(bytes, _mm_set1_epi8('9'));
    });
}

/// The first quote, backslash, control character or byte beyond ASCII.
inline const char* afterPlainText(const char* cursor)
{
    return afterRun(cursor, [](__m128i bytes) {
        return _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'))
            | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
    });
}

/// `prefix` has no zero byte, and is followed by padding too.
inline bool startsWith(const char* cursor, std::string_view prefix)
{
    const auto sharedAt = [&](std::size_t offset) {
        const int same
            = _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(cursor + offset)),
                _mm_loadu_si128(reinterpret_cast<const __m128i*>(prefix.data() + offset))));
        return static_cast<std::uint64_t>(same);
    };
    for (std::size_t offset = 0;; offset += 2 * sizeof(__m128i)) {
        const auto shared = static_cast<std::size_t>(
            std::countr_one(sharedAt(offset) | sharedAt(offset + sizeof(__m128i)) << sizeof(__m128i)));
        if (offset + shared >= prefix.size() || shared < 2 * sizeof(__m128i)) {
            return offset + shared >= prefix.size();
        }
    }
}

#else

inline bool startsWith(const char* cursor, std::string_view prefix)
{
    return std::strncmp(cursor, prefix.data(), prefix.size()) == 0;
}

inline const char* afterDigits(const char* cursor)
{
    while (isDigit(*cursor)) {
        ++cursor;
    }
    return cursor;
}

inline const char* afterPlainText(const char* cursor)
{
    while (static_cast<signed char>(*cursor) >= ' ' && *cursor != '"' && *cursor != '\\') {
        ++cursor;
    }
    return cursor;
}

#endif

/// Clears `isPlain` if the value holds an escape, a byte beyond ASCII or a leading zero, which are not validated here.
const char* afterValue(const char* cursor, bool& isPlain, int depth = 0);

} // namespace kernlane::json

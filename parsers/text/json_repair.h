#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernlane {

inline constexpr std::size_t deepestJsonNesting = 1000;

struct RepairedJson {
    enum class Status : std::uint8_t {
        Complete,
        /// The text ends before the value does.
        CutShort,
        TooDeep,
        /// Beyond repair.
        Damaged,
    };

    Status status = Status::Damaged;
    /// Valid JSON with no white space, if complete.
    std::string text;
    /// The number of input bytes that were consumed.
    std::size_t length = 0;
    bool wasRepaired = false;
    bool hadBytesNotUtf8 = false;
    /// A quote was read as part of a string. That can also mean that the string's closing quote is missing.
    bool hadRawQuotes = false;
};

/// Reads the object or array that `text` starts with, and repairs what profilers are known to get wrong: raw
/// backslashes, quotes and control bytes in strings, bytes that are not UTF-8, bare words such as `N/A` or `inf`
/// (which become strings), missing values (null) and trailing commas. Valid JSON only loses its white space.
///
/// The repair goes byte by byte, so use it only for text that simdjson rejects.
RepairedJson repairJson(std::string_view text);

/// Prepares untrusted text for a RecordStore. A valid object or array is returned as it is, and invalid JSON is
/// repaired. Any other text becomes the object {"text": ...}.
std::string validJsonRecord(std::string_view raw);

bool isJsonNumber(std::string_view token);

} // namespace kernlane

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
        /// Past repairing.
        Damaged,
    };

    Status status = Status::Damaged;
    /// Valid JSON with no white space, if complete.
    std::string text;
    /// The bytes of the input that the value takes.
    std::size_t length = 0;
    bool wasRepaired = false;
    bool hadBytesNotUtf8 = false;
    /// A string was taken to run on past a quote, which can also mean that its end is lost.
    bool hadRawQuotes = false;
};

/// Reads the object or array that `text` starts with, and repairs what profilers are known to get wrong: raw
/// backslashes, quotes and control bytes in strings, bytes that are not UTF-8, bare words such as `N/A` or `inf`
/// (which become strings), missing values (null) and trailing commas. Valid JSON only loses its white space.
///
/// It goes byte by byte, so it is for the few records that the fast parser refuses.
RepairedJson repairJson(std::string_view text);

/// A RecordStore::Decoder for records that are JSON objects.
std::string jsonOfRecord(std::string_view raw);

bool isJsonNumber(std::string_view token);

} // namespace kernlane

#pragma once

#include "parsers/formats/chrome/json_event.h"

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace kernlane::chrome {

/// Reads the ordinary events of a trace faster than a general JSON parser can, by expecting each to be laid out like
/// one before it.
///
/// It learns the *gaps* between values, such as `,\n "ts": `, and which gaps have followed which. Mostly one comparison
/// then passes over the comma, the spaces, the key and the colon, and tells what the next value means. What it has
/// learnt changes only its speed.
class EventScanner {
public:
    struct Scan {
        /// Null unless the text starts with a whole JSON object, of modest depth, that is valid as far as it is
        /// checked.
        const char* end = nullptr;
        /// If false, the event is not filled in: it needs a parser that decodes and checks strings.
        bool isPlain = true;
    };

    /// `start` is in text that is followed by `json::padding` zero bytes.
    Scan scan(const char* start);
    /// Of the last scan.
    [[nodiscard]] const JsonEvent& event() const { return m_found; }

private:
    struct Gap {
        static constexpr std::size_t words = 4;

        /// Its first bytes, and which of these words' bits they are.
        std::array<std::uint64_t, words> start{};
        std::array<std::uint64_t, words> mask{};
        std::string_view text;
        EventField field = nullptr;
        bool closesObject = false;
        bool isPlain = true;
        std::uint8_t oldestFollower = 0;
        std::array<Gap*, 4> followers{};

        [[nodiscard]] bool standsAt(const char* place) const;
    };

    /// The event itself, or its `args`.
    struct Level {
        EventField (*fieldOf)(std::string_view key) = nullptr;
        /// Stands before the opening brace.
        Gap entry;
        std::map<std::string, Gap, std::less<>> gaps;
    };

    template <bool IsEvent>
    const char* readObject(const char* place, bool& isPlain);
    static Gap* gapAfter(Level& level, Gap& before, const char* place);
    static Gap* learnGap(Level& level, Gap& before, const char* place);

    JsonEvent m_found;
    Level m_event{fieldOfKey};
    Level m_arguments{fieldOfArgument};
};

} // namespace kernlane::chrome

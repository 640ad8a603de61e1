#pragma once

#include "parsers/formats/chrome/json_event.h"

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace kernlane::chrome {

/// Reads the ordinary events of a trace faster than a general JSON parser can, by expecting each to be laid out like
/// one before it.
///
/// The scanner learns the separators between values, such as `,\n "ts": `, and which separator follows which. One
/// comparison then usually skips the comma, the spaces, the key and the colon, and identifies the next field. What the
/// scanner has learnt affects only its speed.
class EventScanner {
public:
    struct Scan {
        /// The end of the event. Null if the text does not start with a complete, valid object of modest depth.
        const char* end = nullptr;
        /// If false, the event is not filled in, and must go to a parser that decodes and validates strings.
        bool isPlain = true;
    };

    /// A value of the event or of its `args` that begins like a number. A string is given without its quotes.
    struct Number {
        std::string_view text;
        /// Null for a key that the reader ignores.
        EventField field = nullptr;
        std::uint8_t keyHash = 0;
    };

    /// `start` is in text that is followed by `json::padding` zero bytes.
    Scan scan(const char* start);
    /// The event that `scan` read last.
    [[nodiscard]] const JsonEvent& event() const { return m_scanned; }
    [[nodiscard]] std::span<const Number> numbers() const { return m_numbers; }

private:
    struct Separator {
        static constexpr std::size_t words = 4;

        /// The first bytes of `text`, and a mask that hides the bytes past its end.
        std::array<std::uint64_t, words> start{};
        std::array<std::uint64_t, words> mask{};
        std::string_view text;
        EventField field = nullptr;
        bool closesObject = false;
        bool isPlain = true;
        std::uint8_t keyHash = 0;
        std::uint8_t oldestSuccessor = 0;
        std::array<Separator*, 4> successors{};

        [[nodiscard]] bool matches(const char* cursor) const;
    };

    /// The event itself, or its `args`.
    struct Level {
        EventField (*fieldOf)(std::string_view key) = nullptr;
        /// An empty separator whose successors begin with the object's opening brace.
        Separator entry;
        std::map<std::string, Separator, std::less<>> separators;
    };

    template <bool IsEvent>
    const char* readObject(const char* cursor, bool& isPlain);
    const char* readValue(const char* cursor, const Separator& separator, EventField field, bool& isPlain);
    static Separator* nextSeparator(Level& level, Separator& previous, const char* cursor);
    static Separator* learnSeparator(Level& level, Separator& previous, const char* cursor);

    JsonEvent m_scanned;
    std::vector<Number> m_numbers;
    Level m_event{fieldOfKey};
    Level m_arguments{fieldOfArgument};
};

} // namespace kernlane::chrome

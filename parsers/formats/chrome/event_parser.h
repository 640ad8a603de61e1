#pragma once

#include "parsers/formats/chrome/event_scanner.h"
#include "parsers/formats/chrome/event_sorter.h"

namespace kernlane::chrome {

/// A chunk of the event array, with spare capacity for the zero bytes that end a scan.
class EventText {
public:
    /// Empties the chunk. `offset` is the position of its first byte in the file.
    void reset(std::uint64_t offset);
    void append(std::string_view text);
    /// Appends `count` bytes for the caller to fill.
    std::span<char> extend(std::size_t count);
    void truncate(std::size_t size) { m_size = size; }
    void writePadding();

    [[nodiscard]] std::string_view view() const { return std::string_view(m_buffer).substr(0, m_size); }
    [[nodiscard]] std::uint64_t offset() const { return m_offset; }

private:
    std::string m_buffer;
    std::size_t m_size = 0;
    std::uint64_t m_offset = 0;
};

struct ParsedEvents {
    EventSet events;
    /// The rest of the chunk is an incomplete event, or the text after the array.
    std::size_t bytesUsed = 0;
    bool reachedArrayEnd = false;
};

enum class MoreEvents : std::uint8_t { MayFollow, None };

/// One thread's parser, which keeps its patterns and buffers from chunk to chunk.
class EventParser {
public:
    explicit EventParser(Needs needs);
    EventParser(const EventParser&) = delete;
    EventParser& operator=(const EventParser&) = delete;
    ~EventParser();

    /// `text` starts between two events. Most events match a pattern, the EventScanner reads most others, and simdjson
    /// the rest. Invalid events are repaired or skipped.
    ParsedEvents parse(EventText& text, MoreEvents more);

private:
    class SimdjsonParser;

    /// Both return the number of bytes used, or 0 if more text is needed.
    std::size_t addUnpredicted(
        std::string_view rest, std::uint64_t offset, MoreEvents more, EventSorter& sorter, Diagnostics& diagnostics);
    std::size_t repairOrSkip(
        std::string_view rest, std::uint64_t offset, MoreEvents more, EventSorter& sorter, Diagnostics& diagnostics);

    Needs m_needs;
    EventPatterns m_patterns;
    std::uint32_t m_chunkCount = 0;
    EventScanner m_scanner;
    std::unique_ptr<SimdjsonParser> m_simdjson;
};

/// The last offset that looks like the start of an event after another event, or npos. The guess can be wrong.
std::size_t findLastEventStart(std::string_view text);

} // namespace kernlane::chrome

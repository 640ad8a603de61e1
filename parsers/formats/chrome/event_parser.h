#pragma once

#include "parsers/formats/chrome/event_scanner.h"
#include "parsers/formats/chrome/event_sorter.h"
#include "parsers/io/byte_stream.h"

namespace kernlane::chrome {

/// A stretch of the event array, with room after it for the zeros that end a scan.
class EventText {
public:
    /// Empties it. `offset` is where its first byte lies in the file.
    void reset(std::uint64_t offset);
    void append(std::string_view text);
    /// False if the stream ends first.
    bool readFrom(ByteStream& in, std::size_t count);
    /// Lengthens it by that many bytes, for the caller to fill.
    std::span<char> extend(std::size_t count);
    void truncate(std::size_t size) { m_size = size; }

    [[nodiscard]] std::string_view view() const { return std::string_view(m_buffer).substr(0, m_size); }
    [[nodiscard]] std::uint64_t offset() const { return m_offset; }

private:
    friend class EventParser;
    char* makeRoom(std::size_t count);

    std::string m_buffer;
    std::size_t m_size = 0;
    std::uint64_t m_offset = 0;
};

struct ParsedEvents {
    EventSet events;
    /// What follows is an unfinished event, or else the trailer.
    std::size_t bytesUsed = 0;
    bool reachedArrayEnd = false;
};

enum class MoreEvents : std::uint8_t { MayFollow, None };

/// One thread's parser, which keeps its buffers from chunk to chunk.
class EventParser {
public:
    EventParser();
    EventParser(const EventParser&) = delete;
    EventParser& operator=(const EventParser&) = delete;
    ~EventParser();

    /// `text` starts between two events. The EventScanner reads most of them and simdjson the others, and those that
    /// are invalid are repaired or skipped.
    ParsedEvents parse(EventText& text, MoreEvents more);

private:
    class GeneralParser;

    /// Returns the bytes used; none if it needs more text.
    std::size_t parseIrregular(
        std::string_view rest, std::uint64_t offset, MoreEvents more, EventSorter& sorter, Diagnostics& diagnostics);

    EventScanner m_scanner;
    std::unique_ptr<GeneralParser> m_general;
};

/// The last place that looks like the start of an event after another, or npos. It can be wrong.
std::size_t findLastEventStart(std::string_view text);

} // namespace kernlane::chrome

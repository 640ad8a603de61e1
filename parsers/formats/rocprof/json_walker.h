#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// Walks through JSON of any size, and holds only the current value in memory. It matches quotes and brackets,
/// and leaves all other checks to whoever parses a value.
class JsonWalker {
public:
    /// Thrown where the walk cannot continue. The values before that position remain valid.
    struct Stop {
        std::string_view cause;
        FilePosition position;
    };

    JsonWalker(ByteStream& in, const ReadOptions& options)
        : m_in(in)
        , m_options(options)
    {
    }

    /// `visit(key)` must consume each member's value. Anything but an object is skipped.
    void forEachMember(const std::function<void(std::string_view key)>& visit);
    /// `visit()` must consume each element. Anything but an array is treated as an array of one element.
    void forEachElement(const std::function<void()>& visit);
    /// The next value's text, which lasts until the next call.
    std::string_view takeValue();
    void skipValue() { scanValue(Bytes::Drop); }
    /// Where the last value began.
    [[nodiscard]] FilePosition position() const { return FilePosition::byte(m_valueOffset); }
    /// Throws Stop if more than white space follows.
    void expectEnd();

private:
    enum class Bytes : std::uint8_t { Keep, Drop };

    /// Consumes the next byte other than white space, if it is `wanted`.
    bool take(char wanted);
    bool skipSpace();
    /// Reads more text, and drops the text before `m_begin`. Returns false at the end of the file.
    bool readChunk();
    void scanValue(Bytes bytes);
    [[noreturn]] void stop(std::string_view cause) const;

    ByteStream& m_in;
    const ReadOptions& m_options;
    std::string m_text;
    /// The file offsets of `m_text` and of the last value.
    std::uint64_t m_textOffset = 0;
    std::uint64_t m_valueOffset = 0;
    /// Indices into `m_text`: the first byte that is still needed, and the next byte to examine.
    std::size_t m_begin = 0;
    std::size_t m_next = 0;
};

} // namespace kernlane::rocprof

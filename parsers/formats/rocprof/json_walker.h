#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// Goes through a JSON text of any size, and holds only the value at hand in memory. It matches quotes and brackets,
/// and leaves all other checks to whoever parses a value.
class JsonWalker {
public:
    /// Thrown where the walk cannot go on. All values before that place stand.
    struct Stop {
        std::string_view cause;
        FilePosition place;
    };

    JsonWalker(ByteStream& in, const ReadOptions& options)
        : m_in(in)
        , m_options(options)
    {
    }

    /// `visit(key)` must use up each member's value. Anything but an object is skipped.
    void forEachMember(const std::function<void(std::string_view key)>& visit);
    /// `visit()` must use up each element. Anything but an array is taken for its only element.
    void forEachElement(const std::function<void()>& visit);
    /// The next value's text, which lasts until the next call.
    std::string_view takeValue();
    void skipValue() { passValue(Bytes::Drop); }
    /// Where the last value began.
    [[nodiscard]] FilePosition place() const { return FilePosition::byte(m_valueOffset); }
    /// Throws Stop if more than white space follows.
    void expectEnd();

private:
    enum class Bytes : std::uint8_t { Keep, Drop };

    /// Consumes the next byte that is no white space, if it is `wanted`.
    bool take(char wanted);
    bool skipSpace();
    /// Reads on, and frees what lies before `m_begin`. False at the end of the file.
    bool readChunk();
    void passValue(Bytes bytes);
    [[noreturn]] void stop(std::string_view cause) const;

    ByteStream& m_in;
    const ReadOptions& m_options;
    std::string m_text;
    /// In the file, of `m_text` and of the last value.
    std::uint64_t m_textOffset = 0;
    std::uint64_t m_valueOffset = 0;
    /// In `m_text`: the first byte that is still needed, and the next to look at.
    std::size_t m_begin = 0;
    std::size_t m_next = 0;
};

} // namespace kernlane::rocprof

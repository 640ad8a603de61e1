#pragma once

#include "model/base/diagnostics.h"
#include "model/base/memory_block.h"
#include "parsers/io/byte_stream.h"

#include <optional>

namespace kernlane {

/// Removes a varint from the front of `bytes`. Nothing if the varint is truncated or too long.
std::optional<std::uint64_t> takeVarint(std::string_view& bytes);

/// Reads a file's outermost message field by field, so that only one field is in memory.
class FieldStream {
public:
    explicit FieldStream(PeekStream& in, unsigned threads = 1)
        : m_in(in)
        , m_threads(threads)
    {
    }

    /// Returns false at the end, and where the file is truncated or damaged.
    bool next();

    /// The current field's number and wire type.
    [[nodiscard]] std::uint64_t field() const { return m_field; }
    /// The bytes are valid until the next call on the stream.
    [[nodiscard]] std::string_view value() const { return m_value; }
    [[nodiscard]] FilePosition valuePosition() const { return FilePosition::byte(m_in.position() - m_value.size()); }
    [[nodiscard]] FilePosition brokenAt() const
    {
        return m_isBroken ? FilePosition::byte(m_fieldStart) : FilePosition();
    }

private:
    [[nodiscard]] std::optional<std::uint64_t> lengthOfValue(std::string_view& head) const;
    bool readValue(std::uint64_t length);
    bool readValueOfFile(std::uint64_t length);

    PeekStream& m_in;
    unsigned m_threads;
    std::uint64_t m_fieldStart = 0;
    std::uint64_t m_field = 0;
    std::string_view m_value;
    std::string m_longValue;
    MemoryBlock m_valueOfFile;
    bool m_isBroken = false;
};

} // namespace kernlane

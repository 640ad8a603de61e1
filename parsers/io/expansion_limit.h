#pragma once

#include "parsers/io/byte_stream.h"

namespace kernlane {

/// Keeps a few packed bytes from occupying the program for hours.
class ExpansionLimit {
public:
    /// `packedBytes` tells how many have been read so far.
    explicit ExpansionLimit(std::function<std::uint64_t()> packedBytes)
        : m_packedBytes(std::move(packedBytes))
    {
    }

    /// Counts them, and returns false once the limit is passed.
    bool allows(std::uint64_t moreBytes);

private:
    std::function<std::uint64_t()> m_packedBytes;
    std::uint64_t m_expandedBytes = 0;
};

/// Ends in a fault where the limit is passed. Several streams can share one.
class LimitedStream final : public ByteStream {
public:
    LimitedStream(ByteStream& inner, ExpansionLimit& limit)
        : m_inner(inner)
        , m_limit(limit)
    {
    }
    std::size_t read(std::span<char> buffer) override;

private:
    ByteStream& m_inner;
    ExpansionLimit& m_limit;
};

} // namespace kernlane

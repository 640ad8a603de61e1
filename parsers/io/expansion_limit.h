#pragma once

#include "parsers/io/byte_stream.h"

namespace kernlane {

/// Stops a decompression bomb, a small file that would take hours to expand.
class ExpansionLimit {
public:
    /// `compressedBytes` returns the number of compressed bytes read so far.
    explicit ExpansionLimit(std::function<std::uint64_t()> compressedBytes)
        : m_compressedBytes(std::move(compressedBytes))
    {
    }

    /// Counts more expanded bytes, and returns false once the limit is exceeded.
    bool allows(std::uint64_t moreBytes)
    {
        // Traces shrink 10 to 100 times, and gzip's highest ratio is 1,032.
        constexpr std::uint64_t greatestRatio = 5000;
        constexpr std::uint64_t alwaysAllowed = 256U << 20U;
        m_expandedBytes += moreBytes;
        return m_expandedBytes <= alwaysAllowed || m_expandedBytes / greatestRatio <= m_compressedBytes();
    }

private:
    std::function<std::uint64_t()> m_compressedBytes;
    std::uint64_t m_expandedBytes = 0;
};

/// Ends with a fault when the limit is exceeded. Several streams can share one limit.
class LimitedStream final : public ByteStream {
public:
    LimitedStream(ByteStream& inner, ExpansionLimit& limit)
        : m_inner(inner)
        , m_limit(limit)
    {
    }

    std::size_t read(std::span<char> buffer) override
    {
        if (!m_limit.allows(0)) {
            setFault(
                "it expands to more than 5,000 times its packed size, which is the limit unless it is unpacked first");
        }
        const std::size_t count = fault().empty() ? m_inner.read(buffer) : 0;
        m_limit.allows(count);
        setFault(m_inner.fault());
        return count;
    }

private:
    ByteStream& m_inner;
    ExpansionLimit& m_limit;
};

} // namespace kernlane

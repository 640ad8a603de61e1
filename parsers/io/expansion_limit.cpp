#include "parsers/io/expansion_limit.h"

namespace kernlane {

bool ExpansionLimit::allows(std::uint64_t moreBytes)
{
    // Traces shrink 10 to 100 times, and gzip cannot pass 1,032.
    constexpr std::uint64_t greatestRatio = 5000;
    constexpr std::uint64_t alwaysAllowed = 256U << 20U;
    m_expandedBytes += moreBytes;
    return m_expandedBytes <= alwaysAllowed || m_expandedBytes / greatestRatio <= m_packedBytes();
}

std::size_t LimitedStream::read(std::span<char> buffer)
{
    if (!m_limit.allows(0)) {
        setFault("it expands to more than 5,000 times its packed size, which is the limit unless it is unpacked first");
    }
    const std::size_t count = fault().empty() ? m_inner.read(buffer) : 0;
    m_limit.allows(count);
    setFault(m_inner.fault());
    return count;
}

} // namespace kernlane

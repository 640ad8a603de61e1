#include "parsers/formats/nsys/nvtx_payloads.h"

#include "model/base/text.h"

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <cstring>

namespace kernlane::nsys {
namespace {

/// The bytes of NVTX's integer types on 64-bit Linux: int, int32, uint32, int64, uint64 and size_t. 0 for other types.
std::size_t sizeOfPayloadType(std::int64_t type)
{
    if (type == 5 || type == 15 || type == 16) {
        return 4;
    }
    return type == 17 || type == 18 || type == 22 ? 8 : 0;
}

std::uint64_t littleEndianAt(std::string_view bytes, std::size_t offset, std::size_t size)
{
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.substr(offset, size).data(), size);
    return value;
}

} // namespace

NvtxPayloads::NvtxPayloads(DatabaseFile& file)
{
    constexpr std::int64_t largestOffset = 4096;
    constexpr std::size_t longestKey = 100;
    for (TableScan table(file, "NVTX_PAYLOAD_SCHEMA_ENTRIES"); table.next();) {
        const auto number = [&](std::string_view column) { return table.number(table.column(column)).valueOr(0); };
        const std::int64_t offset = number("offset");
        const std::size_t size = sizeOfPayloadType(number("type"));
        // NVTX leaves the offset out for fields that follow each other, but NCCL does so only for the first.
        if (size > 0 && offset >= 0 && offset < largestOffset && (offset > 0 || number("idx") == 0)) {
            m_schemas[{number("domainId"), number("schemaId")}].try_emplace(
                offset, Field{jsonString(elided(table.text(table.column("name")), longestKey)), size});
        }
    }
}

std::string NvtxPayloads::membersOf(std::int64_t domain, std::string_view hex) const
{
    // The header has the schema's id at byte 8 and the payload's size at byte 16.
    constexpr std::size_t headerSize = 32;
    if (m_schemas.empty() || hex.size() < 2 * headerSize || hex.size() % 2 != 0
        || hex.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
        return {};
    }
    const std::string bytes = boost::algorithm::unhex(std::string(hex));
    const auto schema = m_schemas.find({domain, littleEndianAt(bytes, 8, 4)});
    if (schema == m_schemas.end()) {
        return {};
    }
    const std::string_view payload = std::string_view(bytes).substr(headerSize, littleEndianAt(bytes, 16, 8));
    std::string members;
    for (const auto& [offset, field] : schema->second) {
        if (offset + field.size <= payload.size()) {
            members += fmt::format(",{}:{}", field.key, littleEndianAt(payload, offset, field.size));
        }
    }
    return members;
}

} // namespace kernlane::nsys

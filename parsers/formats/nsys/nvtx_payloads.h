#pragma once

#include "parsers/sqlite/database_file.h"

#include <map>

namespace kernlane::nsys {

/// Decodes the integer fields of NVTX's binary payloads, in which NCCL records its message sizes.
class NvtxPayloads {
public:
    explicit NvtxPayloads(DatabaseFile& file);

    /// The fields as members of a JSON object, each with a comma in front. `hex` is the column `binaryData`.
    [[nodiscard]] std::string membersOf(std::int64_t domain, std::string_view hex) const;

private:
    struct Field {
        std::string key;
        std::size_t size = 0;
    };

    /// By domain and schema, and then by offset.
    std::map<std::pair<std::int64_t, std::uint64_t>, std::map<std::size_t, Field>> m_schemas;
};

} // namespace kernlane::nsys

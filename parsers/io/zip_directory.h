#pragma once

#include "parsers/io/archive.h"

#include <optional>
#include <vector>

namespace kernlane {

/// The central directory of a zip file, read with minizip. It locates each member even if an earlier one is damaged,
/// and lets ISA-L inflate the members, which is faster than libarchive with zlib (see docs/performance.md).
class ZipDirectory {
public:
    /// `in` must be at the start of a regular file. Nothing if the directory is missing or damaged.
    static std::optional<ZipDirectory> of(PeekStream& in);

    [[nodiscard]] bool isAllStoredOrDeflated() const;
    void read(FileStream& file, const MemberVisitor& visit) const;

    struct Entry {
        std::string name;
        std::time_t modified = 0;
        /// Where the member's data begins. Nothing if its local header is damaged.
        std::optional<std::uint64_t> offset;
        std::uint64_t compressedBytes = 0;
        std::uint32_t checksum = 0;
        unsigned method = 0;
        bool isEncrypted = false;
        bool isLink = false;
    };

private:
    std::vector<Entry> m_entries;
};

} // namespace kernlane

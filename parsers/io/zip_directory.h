#pragma once

#include "parsers/io/archive.h"

#include <optional>
#include <vector>

namespace kernlane {

/// The list at the end of a zip file. It finds each member even if the one before is damaged, and lets ISA-L inflate
/// them, where libarchive would use zlib.
class ZipDirectory {
public:
    /// `in` has a file, and is at its start. Nothing if the list is missing or damaged.
    static std::optional<ZipDirectory> of(PeekStream& in);

    /// Whether all members are stored or deflated.
    [[nodiscard]] bool isOrdinary() const;
    void read(FileStream& file, const MemberVisitor& visit) const;

    struct Entry {
        std::string name;
        std::time_t modified = 0;
        /// Of its data. Nothing if its own header is damaged.
        std::optional<std::uint64_t> offset;
        std::uint64_t packedBytes = 0;
        std::uint32_t checksum = 0;
        unsigned method = 0;
        bool isEncrypted = false;
        bool isLink = false;
    };

private:
    std::vector<Entry> m_entries;
};

} // namespace kernlane

#pragma once

#include "parsers/io/byte_stream.h"

#include <ctime>
#include <optional>

namespace kernlane {

/// Whether `in` holds a zip or tar archive, or xz or bzip2 data.
bool isArchive(PeekStream& in);

struct ArchiveMember {
    /// Used only for display, never as a path. The content of a plain xz or bzip2 file has no name.
    std::optional<std::string> name;
    std::time_t modified = 0;
    /// Null for a link, which has no content of its own.
    ByteStream* content = nullptr;
};

/// Returns false to stop reading.
using MemberVisitor = std::function<bool(const ArchiveMember&)>;

inline constexpr std::string_view memberIsEncrypted = "the member is encrypted";
inline constexpr std::string_view memberHasUnknownMethod = "the member is compressed by a method that cannot be read";

/// Streams each member to `visit`. Returns a description of any damage to the archive, or else an empty string.
std::string readArchive(PeekStream& in, const MemberVisitor& visit);

} // namespace kernlane

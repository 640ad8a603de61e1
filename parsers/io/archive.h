#pragma once

#include "parsers/io/byte_stream.h"

#include <ctime>

namespace kernlane {

/// Whether `in` holds a zip or tar archive, or xz or bzip2 data.
bool isArchive(PeekStream& in);

struct ArchiveMember {
    /// Only ever shown. Empty for the content of xz or bzip2 data that is no archive.
    std::string name;
    std::time_t modified = 0;
    /// Null for a link, which has no content of its own.
    ByteStream* content = nullptr;
};

/// Streams each file of the archive to `visit`; nothing is written to disk. Given the `file` that `in` reads, it uses
/// a zip's directory, which is more reliable than the headers between its members. Returns what is wrong with the
/// archive, or nothing.
std::string readArchive(PeekStream& in, FileStream* file, const std::function<void(const ArchiveMember&)>& visit);

} // namespace kernlane

#pragma once

#include "parsers/io/byte_stream.h"

namespace kernlane {

/// If `in` holds gzip or zstd data, a stream of what that expands to, every member or frame of it. Else null.
std::unique_ptr<ByteStream> openDecompressed(PeekStream& in);

/// A stream of what zlib data expands to. That has no magic number, so the caller must know what it holds.
std::unique_ptr<ByteStream> openZlib(ByteStream& in);
/// The same for the bare deflate data of a zip member.
std::unique_ptr<ByteStream> openDeflate(ByteStream& in);

/// If `in` holds UTF-16 text, a stream of it as UTF-8. Else null, and a UTF-8 byte order mark is passed over.
std::unique_ptr<ByteStream> openAsUtf8(PeekStream& in);

} // namespace kernlane

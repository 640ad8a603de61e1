#pragma once

#include "parsers/io/byte_stream.h"

namespace kernlane {

/// If `in` holds gzip or zstd data, returns a stream that decompresses all its members or frames. Otherwise null.
std::unique_ptr<ByteStream> openDecompressed(PeekStream& in);

/// Decompresses zlib data, which has no magic number, so the caller must know what `in` holds.
std::unique_ptr<ByteStream> openZlib(ByteStream& in);
/// Decompresses the raw deflate data of a zip member.
std::unique_ptr<ByteStream> openDeflate(ByteStream& in);

/// If `in` holds UTF-16 text, returns it as a UTF-8 stream. Otherwise skips any byte order mark and returns null.
std::unique_ptr<ByteStream> openAsUtf8(PeekStream& in);

} // namespace kernlane

#include "model/export/gzip_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace kernlane {

struct GzipWriter::Stream : z_stream { };

GzipWriter::GzipWriter(std::ostream& out)
    : m_out(out)
    , m_stream(std::make_unique<Stream>())
{
    constexpr int withGzipHeader = MAX_WBITS + 16;
    constexpr int memoryLevel = 8;
    if (deflateInit2(m_stream.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, withGzipHeader, memoryLevel, Z_DEFAULT_STRATEGY)
        != Z_OK) {
        throw std::bad_alloc();
    }
}

GzipWriter::~GzipWriter() { deflateEnd(m_stream.get()); }

void GzipWriter::write(std::string_view text)
{
    while (!text.empty()) {
        const std::string_view piece = text.substr(0, 1U << 30U);
        m_stream->next_in = reinterpret_cast<const Bytef*>(piece.data());
        m_stream->avail_in = static_cast<uInt>(piece.size());
        compress(Z_NO_FLUSH);
        text.remove_prefix(piece.size());
    }
}

void GzipWriter::finish() { compress(Z_FINISH); }

void GzipWriter::compress(int flush)
{
    std::array<char, 65'536> block{};
    do {
        m_stream->next_out = reinterpret_cast<Bytef*>(block.data());
        m_stream->avail_out = block.size();
        deflate(m_stream.get(), flush);
        m_out.write(block.data(), std::ssize(block) - m_stream->avail_out);
    } while (m_stream->avail_out == 0);
}

} // namespace kernlane

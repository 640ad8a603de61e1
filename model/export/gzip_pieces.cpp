#include "model/export/gzip_pieces.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace kernlane {

void DeflatedPiece::assign(std::string_view text)
{
    // ISA-L only reads its input, although it declares no const.
    auto* const input = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
    m_textSize = text.size();
    m_checksum = crc32_gzip_refl(0, input, text.size());
    m_tables.resize(ISAL_DEF_LVL2_DEFAULT);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_init(stream.get());
    stream->level = 2;
    stream->level_buf = m_tables.data();
    stream->level_buf_size = static_cast<std::uint32_t>(m_tables.size());
    stream->next_in = input;
    m_size = 0;
    // ISA-L counts in 32 bits. The flush ends the piece on a whole byte, where the next piece can begin.
    constexpr std::size_t inputStep = 1U << 30U;
    constexpr std::uint32_t outputStep = 1U << 20U;
    for (std::size_t left = text.size(); left > 0 || (m_size > 0 && stream->avail_out == 0);) {
        m_bytes.resize(std::max(m_bytes.size(), m_size + outputStep));
        stream->avail_in = static_cast<std::uint32_t>(std::min(left, inputStep));
        stream->flush = SYNC_FLUSH;
        stream->next_out = reinterpret_cast<std::uint8_t*>(m_bytes.data() + m_size);
        stream->avail_out = outputStep;
        if (isal_deflate(stream.get()) != COMP_OK) {
            throw std::logic_error("ISA-L refuses its parameters");
        }
        m_size += outputStep - stream->avail_out;
        left = text.size() - static_cast<std::size_t>(stream->next_in - input);
    }
}

std::string_view GzipFrame::header()
{
    using namespace std::string_view_literals;
    // Deflate, with no name and no time, from Unix.
    return "\x1F\x8B\x08\0\0\0\0\0\0\x03"sv;
}

void GzipFrame::count(const DeflatedPiece& piece)
{
    m_checksum = static_cast<std::uint32_t>(
        crc32_combine(m_checksum, piece.checksum(), static_cast<z_off_t>(piece.textSize())));
    m_textSize += piece.textSize();
}

std::string GzipFrame::trailer() const
{
    // An empty last block ends the deflate stream.
    std::string bytes{'\x03', '\0'};
    for (const std::uint32_t number : {m_checksum, static_cast<std::uint32_t>(m_textSize)}) {
        for (unsigned shift = 0; shift < 32; shift += 8) {
            bytes += static_cast<char>(number >> shift);
        }
    }
    return bytes;
}

} // namespace kernlane

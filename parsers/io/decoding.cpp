#include "parsers/io/decoding.h"

#include "model/base/text.h"

#include <fmt/core.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <new>

namespace kernlane {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view gzipMagic = "\x1F\x8B\x08";
constexpr std::size_t decoderInputBytes = 131'072;

/// The part that all decoders share: a buffer of input, and the loop that fills the output.
class DecodingStream : public ByteStream {
public:
    /// `truncationFault` is reported if the input ends before `isComplete`.
    DecodingStream(ByteStream& inner, std::string_view truncationFault)
        : m_inner(inner)
        , m_truncationFault(truncationFault)
    {
    }

    std::size_t read(std::span<char> buffer) final
    {
        std::span<char> out = buffer;
        while (!out.empty() && !m_hasEnded && fault().empty()) {
            refillInput();
            const std::size_t before = m_pending.size() + out.size();
            decode(m_pending, out);
            if (m_pending.size() + out.size() == before && m_innerHasEnded) {
                m_hasEnded = true;
                setFault(m_inner.fault());
                setFault(isComplete() ? "" : m_truncationFault);
            }
        }
        return buffer.size() - out.size();
    }

protected:
    /// Removes the bytes that were consumed from `in`, and the bytes that were filled from `out`.
    virtual void decode(std::span<char>& in, std::span<char>& out) = 0;
    [[nodiscard]] virtual bool isComplete() const { return m_pending.empty(); }

private:
    void refillInput()
    {
        constexpr std::size_t longestUnit = 16;
        if (m_pending.size() < longestUnit && !m_innerHasEnded) {
            m_input.erase(0, m_input.size() - m_pending.size());
            m_innerHasEnded = !readMore(m_inner, m_input, decoderInputBytes);
            m_pending = m_input;
        }
    }

    ByteStream& m_inner;
    std::string_view m_truncationFault;
    std::string m_input;
    std::span<char> m_pending;
    bool m_innerHasEnded = false;
    bool m_hasEnded = false;
};

/// Runs `step`, advances both spans as `decode` must, and returns the status of `step`.
template <class Step>
int runInflater(inflate_state& state, std::span<char>& in, std::span<char>& out, const Step& step)
{
    state.next_in = reinterpret_cast<std::uint8_t*>(in.data());
    state.avail_in = static_cast<std::uint32_t>(in.size());
    state.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state.avail_out = static_cast<std::uint32_t>(std::min<std::size_t>(out.size(), 1U << 30U));
    const std::uint32_t room = state.avail_out;
    const int status = step(&state);
    in = in.last(state.avail_in);
    out = out.subspan(room - state.avail_out);
    return status;
}

/// ISA-L inflates three times as fast as zlib.
class GzipStream final : public DecodingStream {
public:
    explicit GzipStream(ByteStream& inner)
        : DecodingStream(inner, "the gzip data is cut short")
    {
        beginMember();
    }

private:
    void beginMember()
    {
        isal_inflate_init(m_state.get());
        m_state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        isal_gzip_header_init(&m_header);
        m_isInHeader = true;
    }

    void decode(std::span<char>& in, std::span<char>& out) override
    {
        if (isComplete() && !advanceToNextMember(in)) {
            return;
        }
        // ISA-L can read the header by itself, but loses its position if a file name spans two inputs.
        const int status = runInflater(*m_state, in, out, [&](inflate_state* state) {
            return m_isInHeader ? isal_read_gzip_header(state, &m_header) : isal_inflate(state);
        });
        m_isInHeader = m_isInHeader && status != ISAL_DECOMP_OK;
        if (status == ISAL_INCORRECT_CHECKSUM) {
            setFault("the gzip data is damaged: it fails its checksum");
        } else if (status < 0) {
            setFault("the gzip data is damaged");
        }
    }

    bool advanceToNextMember(std::span<char>& in)
    {
        // Tape and block devices pad with zeros.
        const auto zeros = std::ranges::find_if(in, [](char c) { return c != '\0'; }) - in.begin();
        in = in.subspan(static_cast<std::size_t>(zeros));
        if (zeros > 0 || in.empty()) {
            return false;
        }
        if (!std::string_view(in.data(), in.size()).starts_with(gzipMagic)) {
            setFault("the gzip data is followed by bytes that are not gzip");
            return false;
        }
        beginMember();
        return true;
    }

    [[nodiscard]] bool isComplete() const override { return m_state->block_state == ISAL_BLOCK_FINISH; }

    std::unique_ptr<inflate_state> m_state = std::make_unique<inflate_state>();
    isal_gzip_header m_header{};
    bool m_isInHeader = true;
};

class DeflateStream final : public DecodingStream {
public:
    /// `wrapper` is ISAL_ZLIB or ISAL_DEFLATE.
    DeflateStream(ByteStream& inner, std::uint32_t wrapper)
        : DecodingStream(inner, "the compressed data is cut short")
    {
        isal_inflate_init(m_state.get());
        m_state->crc_flag = wrapper;
    }

private:
    void decode(std::span<char>& in, std::span<char>& out) override
    {
        if (isComplete()) {
            in = {};
        } else if (runInflater(*m_state, in, out, isal_inflate) < 0) {
            setFault("the compressed data is damaged");
        }
    }

    [[nodiscard]] bool isComplete() const override { return m_state->block_state == ISAL_BLOCK_FINISH; }

    std::unique_ptr<inflate_state> m_state = std::make_unique<inflate_state>();
};

class ZstdStream final : public DecodingStream {
public:
    explicit ZstdStream(ByteStream& inner)
        : DecodingStream(inner, "the zstd data is cut short")
    {
        if (!m_context) {
            throw std::bad_alloc();
        }
        // Big traces are often packed with `zstd --long`, which needs more than the default window.
        ZSTD_DCtx_setParameter(
            m_context.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }

private:
    void decode(std::span<char>& in, std::span<char>& out) override
    {
        ZSTD_inBuffer input{in.data(), in.size(), 0};
        ZSTD_outBuffer output{out.data(), out.size(), 0};
        const std::size_t status = ZSTD_decompressStream(m_context.get(), &output, &input);
        in = in.subspan(input.pos);
        out = out.subspan(output.pos);
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
            throw std::bad_alloc();
        }
        if (ZSTD_isError(status) != 0) {
            setFault(fmt::format("the zstd data is damaged: {}", ZSTD_getErrorName(status)));
        } else if (input.pos + output.pos > 0) {
            m_isInFrame = status != 0;
        }
    }

    [[nodiscard]] bool isComplete() const override { return !m_isInFrame; }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> m_context{ZSTD_createDCtx(), ZSTD_freeDCtx};
    bool m_isInFrame = true;
};

class Utf16Stream final : public DecodingStream {
public:
    Utf16Stream(ByteStream& inner, const char* encoding)
        : DecodingStream(inner, "the UTF-16 text is cut short")
    {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if (reinterpret_cast<std::intptr_t>(converter) == -1) {
            setFault("this system cannot convert UTF-16 text");
        } else {
            m_converter.reset(converter);
        }
    }

private:
    void decode(std::span<char>& in, std::span<char>& out) override
    {
        // The output may have no room for a whole character, so converted text waits here.
        if (m_ready.empty()) {
            convert(in);
        }
        const std::size_t count = m_ready.copy(out.data(), out.size());
        m_ready.remove_prefix(count);
        out = out.subspan(count);
    }

    void convert(std::span<char>& in)
    {
        m_converted.resize(in.size() * 2);
        char* from = in.data();
        std::size_t fromLeft = in.size();
        char* to = m_converted.data();
        std::size_t toLeft = m_converted.size();
        errno = 0;
        iconv(m_converter.get(), &from, &fromLeft, &to, &toLeft);
        const bool isInvalid = errno == EILSEQ;
        m_converted.resize(m_converted.size() - toLeft);
        if (isInvalid) {
            m_converted += markedBytes({from, 2});
            fromLeft -= 2;
        }
        in = in.last(fromLeft);
        m_ready = m_converted;
    }

    std::unique_ptr<void, int (*)(iconv_t)> m_converter{nullptr, iconv_close};
    std::string m_converted;
    std::string_view m_ready;
};

/// ASCII text in UTF-16 has a zero in every other byte.
bool hasZerosAt(std::string_view head, std::size_t parity)
{
    for (std::size_t i = 0; i < head.size(); ++i) {
        if ((head[i] == '\0') != (i % 2 == parity)) {
            return false;
        }
    }
    return head.size() >= 4;
}

} // namespace

std::unique_ptr<ByteStream> openDecompressed(PeekStream& in)
{
    const std::string_view head = in.peek(4);
    if (head.starts_with(gzipMagic)) {
        return std::make_unique<GzipStream>(in);
    }
    const bool isSkippableFrame = head.size() == 4 && head.ends_with("\x2A\x4D\x18") && (head.front() & 0xF0) == 0x50;
    if (head == "\x28\xB5\x2F\xFD" || isSkippableFrame) {
        return std::make_unique<ZstdStream>(in);
    }
    return nullptr;
}

std::unique_ptr<ByteStream> openZlib(ByteStream& in) { return std::make_unique<DeflateStream>(in, ISAL_ZLIB); }

std::unique_ptr<ByteStream> openDeflate(ByteStream& in) { return std::make_unique<DeflateStream>(in, ISAL_DEFLATE); }

std::unique_ptr<ByteStream> openAsUtf8(PeekStream& in)
{
    const std::string_view head = in.peek(16);
    if (head.starts_with("\xEF\xBB\xBF")) {
        in.skip(3);
        return nullptr;
    }
    if (head.starts_with("\xFF\xFE\0\0"sv)) {
        return nullptr; // UTF-32, whose mark begins like that of UTF-16.
    }
    const bool hasMark = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
    if (!hasMark && !hasZerosAt(head, 0) && !hasZerosAt(head, 1)) {
        return nullptr;
    }
    const bool isBigEndian = head.front() == '\xFE' || head.front() == '\0';
    in.skip(hasMark ? 2 : 0);
    return std::make_unique<Utf16Stream>(in, isBigEndian ? "UTF-16BE" : "UTF-16LE");
}

} // namespace kernlane

#include "parsers/io/byte_stream.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace kernlane {

void ByteStream::setFault(std::string_view fault)
{
    if (m_fault.empty()) {
        m_fault = fault;
    }
}

bool readMore(ByteStream& in, std::string& text, std::size_t count)
{
    const std::size_t before = text.size();
    text.resize(before + count);
    text.resize(before + in.read(std::span(text).subspan(before)));
    return text.size() == before + count;
}

void skipRest(ByteStream& in)
{
    std::string scratch(65'536, '\0');
    while (in.read(scratch) == scratch.size()) { }
}

std::size_t MemoryStream::read(std::span<char> buffer)
{
    const std::size_t count = m_rest.copy(buffer.data(), buffer.size());
    m_rest.remove_prefix(count);
    return count;
}

FileStream::FileStream(const std::filesystem::path& path, std::function<void(std::size_t)> onRead)
    : m_file(std::fopen(path.c_str(), "rb"), [](std::FILE* file) { return std::fclose(file); })
    , m_onRead(std::move(onRead))
{
    if (!m_file) {
        setFault("the file cannot be opened: " + std::generic_category().message(errno));
    }
}

std::size_t FileStream::read(std::span<char> buffer)
{
    if (!fault().empty()) {
        return 0;
    }
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), m_file.get());
    if (std::ferror(m_file.get()) != 0) {
        setFault("the file cannot be read: " + std::generic_category().message(errno));
    }
    m_onRead(count);
    return count;
}

std::int64_t FileStream::seek(std::int64_t offset, int whence)
{
    return m_file && fseeko(m_file.get(), offset, whence) == 0 ? ftello(m_file.get()) : -1;
}

std::string_view PeekStream::peek(std::size_t count)
{
    const std::size_t held = m_ahead.size() - m_used;
    if (held < count) {
        // So that a reader can peek its way through a file in small steps.
        constexpr std::size_t leastRead = 16'384;
        m_ahead.erase(0, std::exchange(m_used, 0));
        readMore(m_inner, m_ahead, std::max(count - held, leastRead));
        if (m_ahead.size() < count) {
            setFault(m_inner.fault());
        }
    }
    return std::string_view(m_ahead).substr(m_used, count);
}

void PeekStream::skip(std::size_t count)
{
    m_used += count;
    m_position += count;
}

std::size_t PeekStream::read(std::span<char> buffer)
{
    const std::size_t held = m_ahead.copy(buffer.data(), buffer.size(), m_used);
    m_used += held;
    std::size_t count = held;
    if (held < buffer.size()) {
        count += m_inner.read(buffer.subspan(held));
        setFault(m_inner.fault());
    }
    m_position += count;
    return count;
}

} // namespace kernlane

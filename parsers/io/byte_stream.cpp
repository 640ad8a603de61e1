#include "parsers/io/byte_stream.h"

#include "model/base/errors.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

namespace kernlane {
namespace {

constexpr std::string_view fileShrank = "the file shrank while it was read";

std::string lastReadError() { return "the file cannot be read: " + std::generic_category().message(errno); }

/// Reads at `offset` if it is set. Returns the number of bytes read, and leaves errno 0 unless a read failed.
std::size_t readFully(int descriptor, std::span<char> buffer, std::optional<std::uint64_t> offset)
{
    std::size_t count = 0;
    while (count < buffer.size()) {
        errno = 0;
        const std::span<char> rest = buffer.subspan(count);
        const std::int64_t got = offset
            ? ::pread(descriptor, rest.data(), rest.size(), static_cast<std::int64_t>(*offset + count))
            : ::read(descriptor, rest.data(), rest.size());
        if (got <= 0 && errno != EINTR) {
            break;
        }
        count += std::max<std::int64_t>(got, 0);
    }
    return count;
}

} // namespace

void ByteStream::setFault(std::string_view fault)
{
    if (m_fault.empty()) {
        m_fault = fault;
    }
}

bool readMore(ByteStream& in, std::string& text, std::size_t count) { return readAfter(in, text, text.size(), count); }

bool readAfter(ByteStream& in, std::string& text, std::size_t kept, std::size_t count)
{
    text.resize(kept + count);
    text.resize(kept + in.read(std::span(text).subspan(kept)));
    return text.size() == kept + count;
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
    : m_descriptor(path == standardInputPath ? dup(0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC))
    , m_onRead(std::move(onRead))
{
    std::error_code error;
    if (m_descriptor < 0) {
        setFault("the file cannot be opened: " + std::generic_category().message(errno));
    } else if (const std::uintmax_t size = std::filesystem::file_size(path, error);
        !error && path != standardInputPath) {
        m_regularPath = std::filesystem::canonical(path, error);
        m_size = error ? 0 : size;
    }
}

FileStream::~FileStream()
{
    if (m_descriptor >= 0) {
        close(m_descriptor);
    }
}

std::size_t FileStream::read(std::span<char> buffer)
{
    if (!fault().empty()) {
        return 0;
    }
    const std::size_t count
        = readFully(m_descriptor, buffer, m_regularPath.empty() ? std::nullopt : std::optional(m_position));
    if (count < buffer.size() && (errno != 0 || m_position + count < m_size)) {
        setFault(errno != 0 ? lastReadError() : fileShrank);
    }
    advance(count);
    return count;
}

bool FileStream::seek(std::uint64_t offset)
{
    m_position = std::min(offset, m_size);
    return offset <= m_size;
}

void FileStream::advance(std::size_t count)
{
    m_position += count;
    m_onRead(count);
}

void FileStream::readAt(std::uint64_t offset, std::span<char> buffer) const
{
    if (const std::size_t count = readFully(m_descriptor, buffer, offset); count < buffer.size()) {
        throw InputError(FilePosition::byte(offset + count), errno != 0 ? lastReadError() : std::string(fileShrank),
            "Open it again when nothing writes to it.");
    }
}

std::string_view PeekStream::peek(std::size_t count)
{
    if (m_ahead.size() - m_used < count) {
        m_ahead.erase(0, std::exchange(m_used, 0));
        // Growing in steps keeps reads few, and keeps a long peek into a short file from allocating much.
        constexpr std::size_t leastRead = 16'384;
        while (m_ahead.size() < count && !m_innerHasEnded) {
            const std::size_t wanted = std::min(count - m_ahead.size(), 4 * m_ahead.size());
            m_innerHasEnded = !readMore(m_inner, m_ahead, std::max(wanted, leastRead));
        }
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

bool PeekStream::canLeaveToFile(std::size_t count) const
{
    return m_file != nullptr && m_used == m_ahead.size() && m_position + count <= m_file->size();
}

void PeekStream::leaveToFile(std::size_t count)
{
    m_position += count;
    m_file->advance(count);
}

} // namespace kernlane

#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kernlane {

/// Bytes read once, from front to back. Damage does not throw: the stream ends there and `fault` says why, so that
/// what came before can still be shown.
class ByteStream {
public:
    ByteStream() = default;
    ByteStream(const ByteStream&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;
    virtual ~ByteStream() = default;

    /// Fills `buffer`, unless the stream ends first. Returns the bytes read.
    virtual std::size_t read(std::span<char> buffer) = 0;
    /// Empty unless the stream ended early or failed a check.
    [[nodiscard]] const std::string& fault() const { return m_fault; }

protected:
    /// The first fault stands: those that follow are its consequences.
    void setFault(std::string_view fault);

private:
    std::string m_fault;
};

/// Reads up to `count` more bytes onto the end of `text`. Returns false if the stream ended first.
bool readMore(ByteStream& in, std::string& text, std::size_t count);
/// Reads to the end, where checksums are checked.
void skipRest(ByteStream& in);

class MemoryStream final : public ByteStream {
public:
    explicit MemoryStream(std::string_view bytes)
        : m_rest(bytes)
    {
    }
    std::size_t read(std::span<char> buffer) override;

private:
    std::string_view m_rest;
};

/// Read, not mapped: a mapped file that shrinks would kill the program.
class FileStream final : public ByteStream {
public:
    /// `onRead` gets the size of each read.
    FileStream(const std::filesystem::path& path, std::function<void(std::size_t)> onRead);

    std::size_t read(std::span<char> buffer) override;
    /// As lseek: the new position, or -1.
    std::int64_t seek(std::int64_t offset, int whence);

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file;
    std::function<void(std::size_t)> m_onRead;
};

/// Lets a reader look at what comes next before it decides how to read it.
class PeekStream final : public ByteStream {
public:
    explicit PeekStream(ByteStream& inner, std::filesystem::path fileOnDisk = {})
        : m_inner(inner)
        , m_fileOnDisk(std::move(fileOnDisk))
    {
    }

    /// The next `count` bytes, or fewer at the end. The view lasts until the next call on the stream.
    std::string_view peek(std::size_t count);
    /// Passes over bytes that were peeked at.
    void skip(std::size_t count);
    std::size_t read(std::span<char> buffer) override;
    [[nodiscard]] std::uint64_t position() const { return m_position; }
    /// For a library that opens files itself. Empty unless these very bytes are a regular file.
    [[nodiscard]] const std::filesystem::path& fileOnDisk() const { return m_fileOnDisk; }

private:
    ByteStream& m_inner;
    std::filesystem::path m_fileOnDisk;
    std::string m_ahead;
    std::size_t m_used = 0;
    std::uint64_t m_position = 0;
};

} // namespace kernlane

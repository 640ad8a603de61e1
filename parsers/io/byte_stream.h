#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kernlane {

/// Bytes read once, from front to back. Damage does not throw: the stream ends there and `fault` describes the cause,
/// so that the data before the damage can still be shown.
class ByteStream {
public:
    ByteStream() = default;
    ByteStream(const ByteStream&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;
    virtual ~ByteStream() = default;

    /// Fills `buffer`, unless the stream ends first. Returns the number of bytes read.
    virtual std::size_t read(std::span<char> buffer) = 0;
    /// Empty unless the stream ended early or failed a check.
    [[nodiscard]] const std::string& fault() const { return m_fault; }

protected:
    /// Keeps only the first fault, because later ones are its consequences.
    void setFault(std::string_view fault);

private:
    std::string m_fault;
};

/// Reads up to `count` more bytes onto the end of `text`. Returns false if the stream ended first.
bool readMore(ByteStream& in, std::string& text, std::size_t count);
/// Like `readMore`, but the new bytes replace all that follows the first `kept`. A reused buffer is thus not cleared.
bool readAfter(ByteStream& in, std::string& text, std::size_t kept, std::size_t count);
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

/// The path that stands for the standard input.
inline constexpr std::string_view standardInputPath = "-";

/// Reads the file and does not map it, because a mapped file that shrinks would crash the program.
class FileStream final : public ByteStream {
public:
    /// `onRead` receives the size of each read.
    FileStream(const std::filesystem::path& path, std::function<void(std::size_t)> onRead);
    ~FileStream() override;

    std::size_t read(std::span<char> buffer) override;
    /// Empty for a pipe or a device, which can only be read in order.
    [[nodiscard]] const std::filesystem::path& regularPath() const { return m_regularPath; }
    /// The size when the file was opened. 0 unless it is a regular file.
    [[nodiscard]] std::uint64_t size() const { return m_size; }
    /// Returns false if `offset` is past the end.
    bool seek(std::uint64_t offset);
    /// Advances as if `count` bytes had been read.
    void advance(std::size_t count);
    /// Reads bytes that lie within `size`. It is thread-safe, and throws InputError.
    void readAt(std::uint64_t offset, std::span<char> buffer) const;

private:
    int m_descriptor;
    std::function<void(std::size_t)> m_onRead;
    std::filesystem::path m_regularPath;
    std::uint64_t m_size = 0;
    std::uint64_t m_position = 0;
};

/// Lets a reader look at what comes next before it decides how to read it.
class PeekStream final : public ByteStream {
public:
    explicit PeekStream(ByteStream& inner)
        : m_inner(inner)
    {
    }
    explicit PeekStream(FileStream& file)
        : m_inner(file)
        , m_file(file.regularPath().empty() ? nullptr : &file)
    {
    }

    /// The next `count` bytes, or fewer at the end. The view lasts until the next call on the stream.
    std::string_view peek(std::size_t count);
    /// Consumes bytes that were peeked at.
    void skip(std::size_t count);
    std::size_t read(std::span<char> buffer) override;
    [[nodiscard]] std::uint64_t position() const { return m_position; }
    /// Null unless the stream reads a regular file directly. `position` is then an offset in that file.
    [[nodiscard]] FileStream* file() const { return m_file; }
    /// Whether `file` has `count` more bytes, and no peeked bytes are buffered.
    [[nodiscard]] bool canLeaveToFile(std::size_t count) const;
    /// Skips `count` bytes that the caller reads with `FileStream::readAt`, so that threads can read in parallel.
    void leaveToFile(std::size_t count);

private:
    ByteStream& m_inner;
    FileStream* m_file = nullptr;
    bool m_innerHasEnded = false;
    std::string m_ahead;
    std::size_t m_used = 0;
    std::uint64_t m_position = 0;
};

} // namespace kernlane

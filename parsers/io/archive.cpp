#include "parsers/io/archive.h"

#include "model/base/text.h"
#include "parsers/io/zip_directory.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <limits>
#include <new>

namespace kernlane {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t tarBlock = 512;

/// The oldest tar format has no magic number, but every tar header holds its own checksum in octal.
bool isTar(std::string_view head)
{
    constexpr std::size_t magicOffset = 257;
    constexpr std::size_t sumOffset = 148;
    constexpr std::size_t sumLength = 8;
    if (head.size() < tarBlock) {
        return false;
    }
    unsigned sum = 0;
    for (std::size_t i = 0; i < tarBlock; ++i) {
        sum += i >= sumOffset && i < sumOffset + sumLength ? ' ' : static_cast<unsigned char>(head[i]);
    }
    const std::string_view field = head.substr(sumOffset, sumLength);
    return head.substr(magicOffset).starts_with("ustar")
        || (contains(field, "\0"sv) && contains(field, fmt::format("{:o}", sum)));
}

bool isZip(std::string_view head) { return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06"); }

bool isXzOrBzip2(std::string_view head)
{
    return head.starts_with("\3757zXZ\0"sv)
        || (head.starts_with("BZh") && head.size() > 4 && head.substr(4).starts_with("1AY&SY"));
}

class ArchiveReader {
public:
    ArchiveReader(ByteStream& in, bool isCompressedStream)
        : m_in(in)
    {
        if (!m_archive) {
            throw std::bad_alloc();
        }
        if (isCompressedStream) {
            archive_read_support_filter_xz(get());
            archive_read_support_filter_bzip2(get());
            archive_read_support_format_raw(get());
        } else {
            archive_read_support_format_zip_streamable(get());
            archive_read_support_format_tar(get());
        }
        archive_read_set_callback_data(get(), this);
        archive_read_set_read_callback(get(), readInput);
    }

    [[nodiscard]] archive* get() const { return m_archive.get(); }

    /// An exception must not cross libarchive's C frames, so it is rethrown here, after the call.
    [[nodiscard]] int checked(int status) const
    {
        if (m_exception) {
            std::rethrow_exception(m_exception);
        }
        if (status < ARCHIVE_WARN && archive_errno(get()) == ENOMEM) {
            throw std::bad_alloc();
        }
        return status;
    }

    [[nodiscard]] std::string fault() const
    {
        if (!m_in.fault().empty()) {
            return m_in.fault();
        }
        const char* const detail = archive_error_string(get());
        if (detail != nullptr && contains(detail, "Unsupported ZIP compression method")) {
            return fmt::format("{}: {}", memberHasUnknownMethod, archive_format_name(get()));
        }
        return fmt::format(
            "the archive is damaged or cut short{}", detail != nullptr ? fmt::format(" ({})", trimmed(detail)) : "");
    }

private:
    static la_ssize_t readInput(archive* /*archive*/, void* data, const void** bytes)
    {
        auto* self = static_cast<ArchiveReader*>(data);
        try {
            *bytes = self->m_buffer.data();
            return static_cast<la_ssize_t>(self->m_in.read(self->m_buffer));
        } catch (...) {
            self->m_exception = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    ByteStream& m_in;
    std::string m_buffer = std::string(65'536, '\0');
    std::exception_ptr m_exception;
    std::unique_ptr<archive, decltype(&archive_read_free)> m_archive{archive_read_new(), archive_read_free};
};

class MemberStream final : public ByteStream {
public:
    MemberStream(const ArchiveReader& reader, archive_entry* entry)
        : m_reader(reader)
        , m_sparseSize(archive_entry_sparse_count(entry) > 0 ? archive_entry_size(entry) : 0)
    {
        if (archive_entry_is_data_encrypted(entry) != 0) {
            setFault(memberIsEncrypted);
        }
    }

    std::size_t read(std::span<char> buffer) override
    {
        // Block by block: archive_read_data would drop the good bytes of a read that ends in an error.
        std::size_t count = 0;
        while (count < buffer.size() && (m_hole > 0 || !m_block.empty() || readBlock())) {
            const auto zeros = static_cast<std::size_t>(std::min<std::uint64_t>(m_hole, buffer.size() - count));
            std::fill_n(buffer.data() + count, zeros, '\0');
            m_hole -= zeros;
            count += zeros;
            const std::size_t copied = m_block.copy(buffer.data() + count, buffer.size() - count);
            m_block.remove_prefix(copied);
            count += copied;
        }
        return count;
    }

private:
    bool readBlock()
    {
        if (m_hasEnded || !fault().empty()) {
            return false;
        }
        const void* bytes = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        const int status = m_reader.checked(archive_read_data_block(m_reader.get(), &bytes, &size, &offset));
        m_hasEnded = status == ARCHIVE_EOF;
        if (status < ARCHIVE_OK) {
            setFault(m_reader.fault());
        }
        if (status >= ARCHIVE_WARN && bytes != nullptr) {
            m_block = {static_cast<const char*>(bytes), size};
        }
        if (m_sparseSize > 0 && status >= ARCHIVE_WARN) {
            const la_int64_t start
                = std::clamp(m_hasEnded ? m_sparseSize : offset, m_blockEnd, std::max(m_blockEnd, m_sparseSize));
            m_hole = static_cast<std::uint64_t>(start - m_blockEnd);
            m_blockEnd = std::min(start, std::numeric_limits<la_int64_t>::max() / 2) + std::ssize(m_block);
        }
        return status >= ARCHIVE_WARN;
    }

    const ArchiveReader& m_reader;
    /// 0 unless the member is a sparse file, of which the archive stores only the blocks between the holes.
    la_int64_t m_sparseSize;
    la_int64_t m_blockEnd = 0;
    /// The zeros that come before `m_block`.
    std::uint64_t m_hole = 0;
    std::string_view m_block;
    bool m_hasEnded = false;
};

std::string streamMembers(PeekStream& in, const MemberVisitor& visit)
{
    const bool isCompressedStream = isXzOrBzip2(in.peek(16));
    const ArchiveReader reader(in, isCompressedStream);
    if (reader.checked(archive_read_open1(reader.get())) < ARCHIVE_WARN) {
        return reader.fault();
    }
    // libarchive converts member names to the thread's locale, and drops names that the locale cannot represent.
    using Locale = std::remove_pointer_t<locale_t>;
    const std::unique_ptr<Locale, void (*)(locale_t)> utf8(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), freelocale);
    const std::unique_ptr<Locale, locale_t (*)(locale_t)> localeToRestore(uselocale(utf8.get()), uselocale);
    std::string damage;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = reader.checked(archive_read_next_header(reader.get(), &entry))) != ARCHIVE_EOF;) {
        if (status == ARCHIVE_RETRY) {
            // A tar header is damaged. libarchive searches block by block for the next valid header.
            damage = "the archive is damaged: a member's header cannot be read, so that member is missing";
            continue;
        }
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            return reader.fault();
        }
        const char* const name = archive_entry_pathname(entry);
        const bool isFile = archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
        MemberStream content(reader, entry);
        if (archive_entry_filetype(entry) != AE_IFDIR
            && !visit({isCompressedStream ? std::nullopt : std::optional<std::string>(name != nullptr ? name : "?"),
                archive_entry_mtime(entry), isFile ? &content : nullptr})) {
            return damage;
        }
    }
    const bool lacksEndMark = (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR
        && archive_filter_bytes(reader.get(), 0) == archive_read_header_position(reader.get());
    skipRest(in);
    if (!in.fault().empty()) {
        return in.fault();
    }
    return lacksEndMark ? "the archive is cut short after a member, so others may be missing" : damage;
}

} // namespace

bool isArchive(PeekStream& in)
{
    const std::string_view head = in.peek(tarBlock);
    return isZip(head) || isXzOrBzip2(head) || isTar(head);
}

std::string readArchive(PeekStream& in, const MemberVisitor& visit)
{
    if (in.file() == nullptr || !isZip(in.peek(4))) {
        return streamMembers(in, visit);
    }
    const std::optional<ZipDirectory> directory = ZipDirectory::of(in);
    if (directory && directory->isAllStoredOrDeflated()) {
        directory->read(*in.file(), visit);
        return in.file()->fault();
    }
    // libarchive reads only the members' local headers, so it can mistake a truncated zip for a complete one.
    const std::string fault = streamMembers(in, visit);
    return directory || !fault.empty() ? fault : "the archive is cut short or damaged: its directory is missing";
}

} // namespace kernlane

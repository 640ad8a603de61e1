#include "parsers/io/zip_directory.h"

#include "parsers/io/decoding.h"

#include <isa-l/crc.h>
#include <minizip/unzip.h>

#include <algorithm>

namespace kernlane {
namespace {

using ZipEntry = ZipDirectory::Entry;

constexpr unsigned zipStored = 0;
constexpr unsigned zipDeflated = 8;
constexpr std::size_t zipHeaderBytes = 30;

/// The next `length` bytes of a file.
class PartOfFile final : public ByteStream {
public:
    PartOfFile(FileStream& file, std::uint64_t length)
        : m_file(file)
        , m_left(length)
    {
    }

    std::size_t read(std::span<char> buffer) override
    {
        const std::size_t count = m_file.read(buffer.first(std::min<std::uint64_t>(buffer.size(), m_left)));
        m_left -= count;
        setFault(m_file.fault());
        return count;
    }

private:
    FileStream& m_file;
    std::uint64_t m_left;
};

class ZipMember final : public ByteStream {
public:
    ZipMember(FileStream& file, const ZipEntry& entry)
        : m_compressed(file, entry.compressedBytes)
        , m_inflated(entry.method == zipDeflated ? openDeflate(m_compressed) : nullptr)
        , m_expectedChecksum(entry.checksum)
    {
        if (entry.isEncrypted) {
            setFault(memberIsEncrypted);
        } else if (!entry.offset || !file.seek(*entry.offset)) {
            setFault("the archive is damaged: the member's header does not match the directory");
        }
    }

    std::size_t read(std::span<char> buffer) override
    {
        if (!fault().empty()) {
            return 0;
        }
        ByteStream& content = m_inflated ? *m_inflated : m_compressed;
        const std::size_t count = content.read(buffer);
        m_checksum = crc32_gzip_refl(m_checksum, reinterpret_cast<const unsigned char*>(buffer.data()), count);
        setFault(content.fault());
        if (count < buffer.size() && m_checksum != m_expectedChecksum) {
            setFault("the archive is damaged: the member fails its checksum");
        }
        return count;
    }

private:
    PartOfFile m_compressed;
    std::unique_ptr<ByteStream> m_inflated;
    std::uint32_t m_checksum = 0;
    std::uint32_t m_expectedChecksum;
};

/// A zip stores local times without a time zone, so the reader's zone has to stand in for the writer's.
std::time_t timeOf(const tm_unz& date)
{
    std::tm time{.tm_sec = static_cast<int>(date.tm_sec),
        .tm_min = static_cast<int>(date.tm_min),
        .tm_hour = static_cast<int>(date.tm_hour),
        .tm_mday = static_cast<int>(date.tm_mday),
        .tm_mon = static_cast<int>(date.tm_mon),
        .tm_year = static_cast<int>(date.tm_year) - 1900,
        .tm_isdst = -1};
    return std::mktime(&time);
}

std::uint64_t firstDataOffset(PeekStream& in)
{
    // The header ends in the lengths of the name and of the extra field that follow it.
    const std::string_view header = in.peek(zipHeaderBytes);
    const auto lengthAt = [header](std::size_t offset) {
        return static_cast<unsigned char>(header[offset]) + 256U * static_cast<unsigned char>(header[offset + 1]);
    };
    return header.size() < zipHeaderBytes
        ? 0
        : zipHeaderBytes + lengthAt(zipHeaderBytes - 4) + lengthAt(zipHeaderBytes - 2);
}

std::optional<ZipEntry> currentEntry(unzFile zip)
{
    unz_file_info64 info{};
    std::string name(4096, '\0');
    if (unzGetCurrentFileInfo64(zip, &info, name.data(), name.size(), nullptr, 0, nullptr, 0) != UNZ_OK) {
        return std::nullopt;
    }
    name.resize(std::min<std::size_t>(name.size(), info.size_filename));
    std::ranges::replace(name, '\\', '/'); // PowerShell writes backslashes.
    constexpr unsigned long unixLink = 0xA;
    ZipEntry entry{.name = std::move(name),
        .modified = timeOf(info.tmu_date),
        .compressedBytes = info.compressed_size,
        .checksum = static_cast<std::uint32_t>(info.crc),
        .method = static_cast<unsigned>(info.compression_method),
        .isEncrypted = (info.flag & 1U) != 0,
        .isLink = info.external_fa >> 28U == unixLink};
    constexpr int raw = 1;
    if (unzOpenCurrentFile2(zip, nullptr, nullptr, raw) == UNZ_OK) {
        entry.offset = unzGetCurrentFileZStreamPos64(zip);
        unzCloseCurrentFile(zip);
    }
    return entry;
}

} // namespace

std::optional<ZipDirectory> ZipDirectory::of(PeekStream& in)
{
    const std::filesystem::path& path = in.file()->regularPath();
    const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen64(path.string().c_str()), unzClose);
    unz_global_info64 info{};
    if (!zip || unzGetGlobalInfo64(zip.get(), &info) != UNZ_OK) {
        return std::nullopt;
    }
    ZipDirectory directory;
    // If the outer directory is lost, minizip can find that of a nested zip, which does not list the first member.
    bool listsFirstMember = in.peek(4) != "PK\x03\x04";
    for (std::uint64_t index = 0; index < info.number_entry; ++index) {
        const int status = index == 0 ? unzGoToFirstFile(zip.get()) : unzGoToNextFile(zip.get());
        std::optional<Entry> entry = status == UNZ_OK ? currentEntry(zip.get()) : std::nullopt;
        if (!entry) {
            return std::nullopt;
        }
        // minizip cannot locate the data of a member whose compression method it does not know.
        const bool hasUnknownMethod = entry->method != zipStored && entry->method != zipDeflated;
        listsFirstMember = listsFirstMember || entry->offset == firstDataOffset(in)
            || (hasUnknownMethod && in.peek(firstDataOffset(in)).find(entry->name) == zipHeaderBytes);
        if (!entry->name.ends_with('/') || entry->checksum != 0) {
            directory.m_entries.push_back(std::move(*entry));
        }
    }
    return listsFirstMember ? std::optional(std::move(directory)) : std::nullopt;
}

bool ZipDirectory::isAllStoredOrDeflated() const
{
    return std::ranges::all_of(
        m_entries, [](const Entry& entry) { return entry.method == zipStored || entry.method == zipDeflated; });
}

void ZipDirectory::read(FileStream& file, const MemberVisitor& visit) const
{
    for (const Entry& entry : m_entries) {
        ZipMember content(file, entry);
        if (!visit({entry.name, entry.modified, entry.isLink ? nullptr : &content})) {
            return;
        }
    }
}

} // namespace kernlane

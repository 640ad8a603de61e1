#include "parsers/io/walk.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/io/archive.h"
#include "parsers/io/decoding.h"
#include "parsers/io/expansion_limit.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <vector>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

/// A .tar.gz has two layers, so this allows for far more than CI systems wrap around a trace.
constexpr std::size_t mostLayers = 16;
constexpr std::size_t mostFiles = 100'000;
constexpr std::string_view tooManyFiles = "it holds more than 100,000 files, which is the limit";

struct FolderListing {
    std::vector<fs::path> files;
    std::vector<std::pair<fs::path, std::string>> failures;
    /// Pipes, sockets and devices.
    std::vector<fs::path> irregular;
};

/// Follows links, but visits each file and folder once.
FolderListing listFolder(const fs::path& root)
{
    FolderListing listing;
    std::set<fs::path> seen;
    std::vector<fs::path> pending{root};
    while (!pending.empty() && listing.files.size() <= mostFiles) {
        const fs::path path = std::move(pending.back());
        pending.pop_back();
        std::error_code error;
        const fs::path real = fs::canonical(path, error);
        if (!error && !seen.insert(real).second) {
            continue;
        }
        if (!error && fs::is_directory(real, error)) {
            std::vector<fs::path> entries;
            for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
                entry.increment(error)) {
                entries.push_back(entry->path());
            }
            std::ranges::sort(
                entries, [](const fs::path& a, const fs::path& b) { return naturallyBefore(b.string(), a.string()); });
            std::ranges::move(entries, std::back_inserter(pending));
        } else if (!error && fs::is_regular_file(real, error)) {
            listing.files.push_back(path);
        } else if (!error) {
            listing.irregular.push_back(path);
        }
        if (error) {
            listing.failures.emplace_back(path, "it cannot be opened: " + error.message());
        }
    }
    return listing;
}

std::time_t modifiedTime(const fs::path& path)
{
    std::error_code error;
    const fs::file_time_type time = fs::last_write_time(path, error);
    return error ? 0 : std::chrono::system_clock::to_time_t(std::chrono::file_clock::to_sys(time));
}

struct Layer {
    std::string name;
    std::time_t modified = 0;
    std::size_t depth = 0;

    [[nodiscard]] Layer inner(const ArchiveMember& member) const
    {
        if (!member.name) {
            return {name, modified, depth + 1};
        }
        std::string_view path = *member.name;
        while (path.starts_with("./")) {
            path.remove_prefix(2);
        }
        return {name + '/' + validUtf8(path), member.modified, depth + 1};
    }
};

/// Removes the layers of compression and archiving from one file, within the limits.
class Unpacker {
public:
    Unpacker(const Walker& walker, const std::function<std::uint64_t()>& compressedBytes)
        : m_walker(walker)
        , m_expansions(mostLayers + 1, ExpansionLimit(compressedBytes))
    {
    }

    void unwrap(const Layer& layer, PeekStream& in)
    {
        throwIfStopped(m_walker.stop);
        if (const std::unique_ptr<ByteStream> expanded = openDecompressed(in)) {
            enter(layer.inner({}), *expanded);
        } else if (!isArchive(in)) {
            m_walker.onFile(layer.name, layer.modified, in);
        } else if (const std::string fault
            = readArchive(in, [&](const ArchiveMember& member) { return visit(layer, member); });
            !fault.empty()) {
            m_walker.onFailure(layer.name, fault);
        }
    }

private:
    bool visit(const Layer& archive, const ArchiveMember& member)
    {
        if (++m_members == mostFiles + 1) {
            m_walker.onFailure(archive.name, fmt::format("{}; the rest are not read", tooManyFiles));
        }
        if (m_members > mostFiles) {
            return false;
        }
        if (member.content != nullptr) {
            enter(archive.inner(member), *member.content);
        } else {
            m_walker.onNoContent(archive.inner(member).name, "it is a link, with no content of its own");
        }
        return true;
    }

    void enter(const Layer& layer, ByteStream& bytes)
    {
        if (layer.depth > mostLayers) {
            m_walker.onFailure(
                layer.name, fmt::format("it is packed more than {} layers deep, which is the limit", mostLayers));
            return;
        }
        LimitedStream limited(bytes, m_expansions[layer.depth]);
        PeekStream in(limited);
        unwrap(layer, in);
    }

    const Walker& m_walker;
    /// One limit for each depth, so that the bytes of a .tar.gz do not count twice.
    std::vector<ExpansionLimit> m_expansions;
    std::size_t m_members = 0;
};

void walkFile(const Walker& walker, const fs::path& path)
{
    if (!walker.isWanted(path)) {
        return;
    }
    std::uint64_t bytesRead = 0;
    FileStream file(path, [&](std::size_t bytes) {
        throwIfStopped(walker.stop);
        bytesRead += bytes;
        walker.onRead(bytes);
    });
    if (!file.fault().empty()) {
        walker.onFailure(Input{path}.name(), file.fault());
        return;
    }
    // The members of a zip bomb can overlap, so more bytes can be read than the file has.
    const auto compressedBytes = [&] { return file.size() > 0 ? std::min(file.size(), bytesRead) : bytesRead; };
    PeekStream in(file);
    Unpacker(walker, compressedBytes).unwrap({Input{path}.name(), modifiedTime(path)}, in);
}

} // namespace

std::string Input::name() const { return path == standardInputPath ? "standard input" : validUtf8(path.string()); }

void Walker::walk(const Input& input) const
{
    std::error_code ignored;
    if (input.bytes) {
        MemoryStream bytes(*input.bytes);
        PeekStream in(bytes);
        Unpacker(*this, [&] { return input.bytes->size(); }).unwrap({input.path.string()}, in);
    } else if (input.path != standardInputPath && fs::is_directory(input.path, ignored)) {
        const FolderListing listing = listFolder(input.path);
        if (listing.files.size() > mostFiles) {
            onFailure(validUtf8(input.path.string()), fmt::format("{}. Open a folder within it", tooManyFiles));
            return;
        }
        for (const fs::path& path : listing.files) {
            walkFile(*this, path);
        }
        for (const auto& [path, cause] : listing.failures) {
            onFailure(validUtf8(path.string()), cause);
        }
        for (const fs::path& path : listing.irregular) {
            onNoContent(validUtf8(path.string()), "it is not a regular file");
        }
    } else {
        walkFile(*this, input.path);
    }
}

std::uint64_t sizeOnDisk(const Input& input)
{
    std::uint64_t total = 0;
    for (const fs::path& path : input.bytes ? std::vector<fs::path>() : listFolder(input.path).files) {
        std::error_code error;
        const std::uintmax_t size = fs::file_size(path, error);
        total += error ? 0 : size;
    }
    return total;
}

} // namespace kernlane

#include "parsers/io/walk.h"

#include "model/errors.h"
#include "model/text.h"
#include "parsers/io/archive.h"
#include "parsers/io/decoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

/// A .tar.gz takes two, so this allows for far more than CI systems wrap around a trace.
constexpr int mostLayers = 16;

struct FolderListing {
    std::vector<fs::path> files;
    std::vector<std::pair<fs::path, std::string>> failures;
};

/// Follows links, but visits each file and folder once.
FolderListing listFolder(const fs::path& root)
{
    FolderListing listing;
    std::set<fs::path> seen;
    std::vector<fs::path> pending{root};
    while (!pending.empty()) {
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
                entries, [](const fs::path& a, const fs::path& b) { return naturallyBefore(b.native(), a.native()); });
            std::ranges::move(entries, std::back_inserter(pending));
        } else if (!error && fs::is_regular_file(real, error)) {
            listing.files.push_back(path);
        } else if (!error) {
            listing.failures.emplace_back(path, "it is no regular file");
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
    int depth = 0;
    /// Of the outermost layer, if it is a regular file.
    fs::path path;
};

void unwrap(const Walker& walker, const Layer& layer, ByteStream& bytes, FileStream* file)
{
    throwIfStopped(walker.stop);
    if (layer.depth > mostLayers) {
        walker.onFailure(
            layer.name, fmt::format("it is packed more than {} layers deep, which is the limit", mostLayers));
        return;
    }
    PeekStream in(bytes, layer.path);
    if (const std::unique_ptr<ByteStream> expanded = openDecompressed(in)) {
        unwrap(walker, {layer.name, layer.modified, layer.depth + 1}, *expanded, nullptr);
        return;
    }
    if (!isArchive(in)) {
        walker.onFile(layer.name, layer.modified, in);
        return;
    }
    const std::string fault = readArchive(in, file, [&](const ArchiveMember& member) {
        const Layer inner = member.name.empty()
            ? Layer{layer.name, layer.modified, layer.depth + 1}
            : Layer{layer.name + "/" + member.name, member.modified, layer.depth + 1};
        if (member.content != nullptr) {
            unwrap(walker, inner, *member.content, nullptr);
        } else {
            walker.onFailure(inner.name, "it is a link, with no content of its own");
        }
    });
    if (!fault.empty()) {
        walker.onFailure(layer.name, fault);
    }
}

void walkFile(const Walker& walker, const fs::path& path)
{
    if (!walker.isWanted(path)) {
        return;
    }
    FileStream file(path, [&](std::size_t bytes) {
        throwIfStopped(walker.stop);
        walker.onRead(bytes);
    });
    if (file.fault().empty()) {
        std::error_code ignored;
        const fs::path regular = fs::is_regular_file(path, ignored) ? fs::canonical(path, ignored) : fs::path();
        unwrap(walker, {validUtf8(path.string()), modifiedTime(path), 0, regular}, file, &file);
    } else {
        walker.onFailure(validUtf8(path.string()), file.fault());
    }
}

} // namespace

void Walker::walk(const Input& input) const
{
    std::error_code ignored;
    if (input.bytes) {
        MemoryStream bytes(*input.bytes);
        unwrap(*this, {input.path.string()}, bytes, nullptr);
    } else if (fs::is_directory(input.path, ignored)) {
        const FolderListing listing = listFolder(input.path);
        for (const fs::path& path : listing.files) {
            walkFile(*this, path);
        }
        for (const auto& [path, cause] : listing.failures) {
            onFailure(validUtf8(path.string()), cause);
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

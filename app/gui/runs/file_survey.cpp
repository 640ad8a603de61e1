#include "app/gui/runs/file_survey.h"

#include "model/base/errors.h"
#include "parsers/format.h"
#include "parsers/io/walk.h"
#include "parsers/sqlite/database_file.h"

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// A loaded trace takes under half of its uncompressed size, and compression shrinks a file up to twenty times.
constexpr std::uint64_t plainBytesPerByteOfMemory = 2;
constexpr std::uint64_t memoryPerCompressedByte = 10;

struct FirstTraceFound : std::exception { };

void surveyFile(const std::filesystem::path& path, std::vector<SurveyedFile>& files, const std::stop_token& stop)
{
    const auto onFile = [&](const std::string&, std::time_t, PeekStream& content) {
        const bool isCompressed = content.file() == nullptr;
        if (const Format* format = formatOf(content); format != nullptr || isSqlite(content)) {
            const std::uint64_t size = sizeOnDisk({path});
            files.push_back({path, std::string(format != nullptr ? format->title : "SQLite"), size,
                isCompressed ? size * memoryPerCompressedByte : size / plainBytesPerByteOfMemory});
            throw FirstTraceFound();
        }
    };
    try {
        Walker{.onFile = onFile,
            .onFailure = [](const auto&, const auto&) {},
            .onRead = [](std::size_t) {},
            .isWanted = [](const auto&) { return true; },
            .stop = stop}
            .walk({path});
    } catch (const FirstTraceFound&) {
        // Listing the rest of an archive would take as long as unpacking it.
        return;
    }
}

} // namespace

std::vector<SurveyedFile> filesIfTooLarge(
    const std::vector<std::filesystem::path>& paths, std::uint64_t memory, const std::stop_token& stop)
{
    std::vector<std::filesystem::path> all;
    std::uint64_t size = 0;
    const auto list = [&](const std::filesystem::path& file) {
        all.push_back(file);
        size += sizeOnDisk({file});
        return false;
    };
    for (const std::filesystem::path& path : paths) {
        Walker{.onFailure = [](const auto&, const auto&) { }, .isWanted = list, .stop = stop}.walk({path});
    }
    std::vector<SurveyedFile> files;
    for (std::size_t index = 0; index < all.size() && all.size() > 1 && size > memory / memoryPerCompressedByte;
        ++index) {
        // A pipe can be read only once, so it is left for the load.
        if (std::error_code ignored; std::filesystem::is_regular_file(all[index], ignored)) {
            surveyFile(all[index], files, stop);
        }
    }
    const std::uint64_t needed = std::transform_reduce(
        files.begin(), files.end(), std::uint64_t{0}, std::plus(), std::mem_fn(&SurveyedFile::estimatedMemory));
    return files.size() > 1 && needed > memory ? files : std::vector<SurveyedFile>();
}

} // namespace kernlane

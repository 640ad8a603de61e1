// The libFuzzer target. `--formats=a,b` names the formats of one reader, and keeps the fuzzer from straying to others.

#include "model/base/text.h"
#include "tests/support/every_analysis.h"

#include <unistd.h>

#include <fstream>

namespace {

std::string& wantedFormats()
{
    static std::string formats;
    return formats;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer calls these.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv)
{
    constexpr std::string_view flag = "--formats=";
    for (const std::string_view argument : std::span(*argv, *argc)) {
        if (argument.starts_with(flag)) {
            wantedFormats() = argument.substr(flag.size());
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace kernlane;
    // A real file, as zip archives and databases are read differently from one.
    static const std::filesystem::path path
        = std::filesystem::temp_directory_path() / ("kernlane-fuzz-" + std::to_string(getpid()));
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
    // Chunks of many sizes, so that small files have seams too.
    LoadResult loaded = load({{path}}, {.read = {.chunkBytes = 200 + size % 64 * 64}});
    std::filesystem::remove(path);

    constexpr int leaveOutOfCorpus = -1;
    if (!wantedFormats().empty() && !loaded.files.empty()
        && !contains(wantedFormats(), loaded.files.front().source.format)) {
        return leaveOutOfCorpus;
    }
    // The analyses take several times as long as the reader.
    if (size % 4 == 0) {
        test::runEveryAnalysis(loaded);
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

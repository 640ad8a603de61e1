#include "parsers/io/spool.h"

#include "model/base/errors.h"

#include <fmt/core.h>

#include <fstream>
#include <random>

namespace kernlane {

SpooledFile::SpooledFile(ByteStream& in)
    : SpooledFile()
{
    namespace fs = std::filesystem;
    std::error_code error;
    // A folder that only the user can enter, which also catches whatever the library puts beside the file.
    const fs::path folder = fs::temp_directory_path(error) / fmt::format("kernlane-{:08x}", std::random_device()());
    const auto writeError = [&] {
        return InputError({}, fmt::format("a temporary copy of the file cannot be written to {}", folder.string()),
            "Free some space there, or set TMPDIR.");
    };
    // The last three are what SQLite puts beside a database.
    for (const char* name : {"", "spool", "spool-wal", "spool-shm", "spool-journal"}) {
        m_onSignal.emplace_back(folder / name);
    }
    if (!fs::create_directory(folder, error)) {
        throw writeError();
    }
    m_folder = folder;
    fs::permissions(folder, fs::perms::owner_all, error);
    if (error) {
        throw writeError();
    }
    std::ofstream out(path(), std::ios::binary);
    std::string block(1U << 20U, '\0');
    for (std::size_t count = block.size(); out && count == block.size();) {
        count = in.read(block);
        out.write(block.data(), static_cast<std::streamsize>(count));
    }
    out.close();
    if (!out) {
        throw writeError();
    }
}

SpooledFile::~SpooledFile()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

} // namespace kernlane

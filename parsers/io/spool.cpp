#include "parsers/io/spool.h"

#include "model/errors.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

namespace kernlane {

SpooledFile::SpooledFile(ByteStream& in)
{
    std::error_code ignored;
    // A folder that only the user can enter, which also catches whatever the library puts beside the file.
    std::string folder = (std::filesystem::temp_directory_path(ignored) / "kernlane-XXXXXX").string();
    const auto noRoom = [&] {
        return InputError({}, fmt::format("a working copy of it cannot be written to {}", folder),
            "Free some space there, or set TMPDIR.");
    };
    if (mkdtemp(folder.data()) == nullptr) {
        throw noRoom();
    }
    m_folder = folder;
    try {
        std::ofstream out(path(), std::ios::binary);
        std::string block(1U << 20U, '\0');
        for (std::size_t count = block.size(); out && count == block.size();) {
            count = in.read(block);
            out.write(block.data(), static_cast<std::streamsize>(count));
        }
        out.close();
        if (!out) {
            throw noRoom();
        }
    } catch (...) {
        remove();
        throw;
    }
}

SpooledFile::~SpooledFile() { remove(); }

void SpooledFile::remove()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

} // namespace kernlane

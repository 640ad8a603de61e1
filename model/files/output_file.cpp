#include "model/files/output_file.h"

#include "model/base/errors.h"
#include "model/files/posix.h"
#include "model/files/removed_on_signal.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <random>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

std::error_code lastSystemError() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

std::error_code writeStream(const fs::path& path, const std::function<void(std::ostream&)>& write)
{
    errno = 0;
    std::ofstream out(path, std::ios::binary);
    try {
        // At the first failure, and not after gigabytes more have been formatted for a full disk.
        out.exceptions(std::ios::failbit | std::ios::badbit);
        write(out);
        out.close();
    } catch (const std::ios::failure&) {
        return lastSystemError();
    }
    return {};
}

std::error_code flushToDisk(const fs::path& path)
{
    const int descriptor = posix::open(path, O_WRONLY);
    if (descriptor < 0) {
        return lastSystemError();
    }
    const std::error_code error = posix::fsync(descriptor) == 0 ? std::error_code() : lastSystemError();
    ::close(descriptor);
    return error;
}

/// A file beside the target that is removed again unless it takes the target's place.
class TemporaryFile {
public:
    explicit TemporaryFile(const fs::path& target)
        : m_path(target.parent_path() / fmt::format(".kernlane-{:08x}.part", std::random_device()()))
    {
    }
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile()
    {
        std::error_code ignored;
        fs::remove(m_path, ignored);
    }

    [[nodiscard]] const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
    RemovedOnSignal m_onSignal{m_path};
};

/// A pipe or a device cannot be replaced, only written to.
bool isSpecial(const fs::path& path)
{
    std::error_code ignored;
    return fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
}

void throwIfFailed(const fs::path& path, std::error_code error)
{
    if (error) {
        throw OutputError(
            fmt::format("{}: cannot be written: {}. Check the folder, its permissions and the free space.",
                path.string(), error.message()));
    }
}

std::error_code replaceFile(
    const fs::path& path, const std::function<std::error_code(const fs::path&)>& fill, const std::stop_token& stop)
{
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    // Renaming asks only the folder's permissions.
    constexpr fs::perms anyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if (fs::exists(old) && (old.permissions() & anyWrite) == fs::perms::none) {
        return std::make_error_code(std::errc::permission_denied);
    }
    const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
    const TemporaryFile draft(target);
    error = fill(draft.path());
    if (!error) {
        error = flushToDisk(draft.path());
    }
    if (!error && fs::exists(old)) {
        fs::permissions(draft.path(), old.permissions(), error);
    }
    if (!error) {
        // Flushing a large file takes long enough for a Cancel to fall into it.
        throwIfStopped(stop);
        fs::rename(draft.path(), target, error);
    }
    return error;
}

} // namespace

void writeWholeFile(const fs::path& path, std::span<const fs::path> inputs,
    const std::function<void(std::ostream&)>& write, const std::stop_token& stop)
{
    refuseToOverwrite(path, inputs);
    const auto fill = [&](const fs::path& file) { return writeStream(file, write); };
    throwIfFailed(path, isSpecial(path) ? fill(path) : replaceFile(path, fill, stop));
}

void makeWholeFile(const fs::path& path, std::span<const fs::path> inputs,
    const std::function<void(const fs::path&)>& make, const std::stop_token& stop)
{
    refuseToOverwrite(path, inputs);
    if (isSpecial(path)) {
        throw OutputError(
            fmt::format("{}: not written, as it is no regular file. Choose another name.", path.string()));
    }
    const auto fill = [&](const fs::path& draft) {
        const std::error_code error = writeStream(draft, [](std::ostream&) { });
        if (!error) {
            make(draft);
        }
        return error;
    };
    throwIfFailed(path, replaceFile(path, fill, stop));
}

void refuseToOverwrite(const fs::path& path, std::span<const fs::path> inputs)
{
    for (const fs::path& input : inputs) {
        std::error_code ignored;
        if (fs::equivalent(path, input, ignored)) {
            throw OutputError(fmt::format("{}: not written, as it is an input. Choose another name.", path.string()));
        }
    }
}

} // namespace kernlane

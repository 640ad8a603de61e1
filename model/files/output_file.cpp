#include "model/files/output_file.h"

#include "model/base/errors.h"
#include "model/files/removed_on_signal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <fstream>
#include <random>
#include <thread>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

std::error_code lastSystemError() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

std::error_code writeStream(const fs::path& path, const std::function<void(std::ostream&)>& write)
{
    errno = 0;
    std::ofstream out(path, std::ios::binary);
    try {
        // Stop at the first failure, not after gigabytes more have been formatted for a full disk.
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
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return lastSystemError();
    }
    const std::error_code error = ::fsync(descriptor) == 0 ? std::error_code() : lastSystemError();
    ::close(descriptor);
    return error;
}

/// Sends a growing file to the disk as it is written. The last flush cannot be cancelled, and is then short.
void writeBackUntil(const std::stop_token& isComplete, const fs::path& path)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(
        lock, isComplete, std::chrono::milliseconds(200), [&] { return isComplete.stop_requested(); })) {
        if (const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
            ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
            ::close(descriptor);
        }
    }
}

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

void replaceFile(const fs::path& path, const std::function<void(const fs::path&)>& fill, const std::stop_token& stop)
{
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    // A rename checks only the folder's permissions, so it would replace a read-only file.
    constexpr fs::perms anyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if (fs::exists(old) && (old.permissions() & anyWrite) == fs::perms::none) {
        throwIfFailed(path, std::make_error_code(std::errc::permission_denied));
    }
    const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
    const fs::path temporary = target.parent_path() / fmt::format(".kernlane-{:08x}.part", std::random_device()());
    const RemovedOnSignal onSignal(temporary);
    try {
        {
            const std::jthread writeBack(writeBackUntil, temporary);
            fill(temporary);
        }
        throwIfFailed(path, flushToDisk(temporary));
        if (fs::exists(old)) {
            fs::permissions(temporary, old.permissions(), error);
            throwIfFailed(path, error);
        }
        // Flushing a large file takes long enough for the user to cancel meanwhile.
        throwIfStopped(stop);
        fs::rename(temporary, target, error);
        throwIfFailed(path, error);
    } catch (...) {
        fs::remove(temporary, error);
        throw;
    }
}

} // namespace

void writeWholeFile(const fs::path& path, std::span<const fs::path> inputs,
    const std::function<void(std::ostream&)>& write, const std::stop_token& stop)
{
    refuseToOverwrite(path, inputs);
    const auto fill = [&](const fs::path& file) { throwIfFailed(path, writeStream(file, write)); };
    isSpecial(path) ? fill(path) : replaceFile(path, fill, stop);
}

void makeWholeFile(const fs::path& path, std::span<const fs::path> inputs,
    const std::function<void(const fs::path&)>& make, const std::stop_token& stop)
{
    refuseToOverwrite(path, inputs);
    if (isSpecial(path)) {
        throw OutputError(
            fmt::format("{}: not written, as it is not a regular file. Choose another name.", path.string()));
    }
    const auto fill = [&](const fs::path& temporary) {
        throwIfFailed(path, writeStream(temporary, [](std::ostream&) { }));
        make(temporary);
    };
    replaceFile(path, fill, stop);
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

#pragma once

// The POSIX calls on files that the standard library lacks, and their stand-ins on Windows.

#include <fcntl.h>

#include <cstdint>
#include <filesystem>

#ifdef _WIN32
#include <direct.h>
#include <io.h>

#include <mutex>
#else
#include <unistd.h>
#endif

namespace kernlane::posix {

#ifdef _WIN32

inline int open(const std::filesystem::path& path, int flags) { return _wopen(path.c_str(), flags | _O_BINARY); }
inline int fsync(int descriptor) { return _commit(descriptor); }

inline std::int64_t read(int descriptor, char* buffer, std::size_t count)
{
    return _read(descriptor, buffer, static_cast<unsigned>(std::min<std::size_t>(count, 1U << 30U)));
}

inline std::int64_t pread(int descriptor, char* buffer, std::size_t count, std::int64_t offset)
{
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    return _lseeki64(descriptor, offset, SEEK_SET) < 0 ? -1 : read(descriptor, buffer, count);
}

#else

inline int open(const std::filesystem::path& path, int flags) { return ::open(path.c_str(), flags | O_CLOEXEC); }
using ::fsync; // NOLINT(misc-unused-using-decls)
using ::pread; // NOLINT(misc-unused-using-decls)
using ::read; // NOLINT(misc-unused-using-decls)

#endif

} // namespace kernlane::posix

#include "parsers/loading/memory_watch.h"

#include "model/base/text.h"

#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <limits>
#include <mutex>
#include <optional>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace kernlane {
namespace {

constexpr std::uint64_t noLimit = std::numeric_limits<std::uint64_t>::max();

/// Reads one figure from a file in /proc whose lines have the form "Name: 12 kB".
std::optional<std::uint64_t> bytesListed(const char* path, std::string_view name)
{
    std::ifstream figures(path);
    for (std::string word; figures >> word;) {
        if (std::uint64_t kibibytes = 0; word == name && figures >> kibibytes) {
            return kibibytes * 1024;
        }
    }
    return std::nullopt;
}

std::uint64_t residentMemory() { return bytesListed("/proc/self/status", "VmRSS:").value_or(0); }

/// The smallest memory limit of this process's cgroup and its ancestors. Slurm and containers set such limits.
std::uint64_t controlGroupLimit()
{
    std::uint64_t least = noLimit;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool isUnified = line.starts_with("0::");
        if (!isUnified && !contains(line, ":memory:")) {
            continue;
        }
        std::filesystem::path folder = isUnified ? "/sys/fs" : "/sys/fs/cgroup";
        const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
        for (const std::filesystem::path& part : std::filesystem::path((isUnified ? "cgroup" : "memory") + group)) {
            folder /= part;
            if (std::uint64_t limit = 0;
                std::ifstream(folder / (isUnified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
                least = std::min(least, limit);
            }
        }
    }
    return least;
}

} // namespace

std::uint64_t freeMemory()
{
    static const std::uint64_t groupLimit = controlGroupLimit();
    return std::min(bytesListed("/proc/meminfo", "MemAvailable:").value_or(noLimit),
        groupLimit - std::min(groupLimit, residentMemory()));
}

MemoryWatch::MemoryWatch(std::uint64_t limit, const std::stop_token& outerStop)
    : m_limit(limit != 0 ? limit : residentMemory() + freeMemory() / 4 * 3)
    , m_forwardStop(outerStop, [this] { m_stop.request_stop(); })
{
    const auto watch = [this](const std::stop_token& ended) {
        std::mutex mutex;
        std::condition_variable_any alarm;
        std::unique_lock lock(mutex);
        while (!alarm.wait_for(lock, ended, std::chrono::milliseconds(20), [&] { return ended.stop_requested(); })) {
            try {
                check();
            } catch (const std::bad_alloc&) {
                return; // The load will get its own bad_alloc.
            }
        }
    };
    try {
        m_watcher = std::jthread(watch);
    } catch (const std::system_error&) {
        return; // With no thread to spare, the loader still checks after each file.
    }
}

void MemoryWatch::check()
{
    if (residentMemory() > m_limit) {
        m_stop.request_stop();
    }
}

void releaseFreedMemory()
{
#ifdef __GLIBC__
    static_cast<void>(malloc_trim(0));
#endif
}

} // namespace kernlane

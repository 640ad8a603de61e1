#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <thread>

namespace kernlane {

/// The bytes still available to this process, within its job or container. The largest number if that is unknown.
std::uint64_t freeMemory();

/// Stops a load before the system has to kill the program. Readers only see a request to stop.
class MemoryWatch {
public:
    /// `limit` is for the whole process. 0 allows its current memory plus three quarters of the free memory.
    MemoryWatch(std::uint64_t limit, const std::stop_token& outerStop);

    /// A stop is requested when `outerStop` is, or once the limit is exceeded.
    [[nodiscard]] std::stop_token stop() const { return m_stop.get_token(); }
    /// Checks the memory at once, without waiting for the next periodic check.
    void check();
    [[nodiscard]] std::uint64_t limit() const { return m_limit; }

private:
    std::uint64_t m_limit;
    std::stop_source m_stop;
    std::stop_callback<std::function<void()>> m_forwardStop;
    std::jthread m_watcher;
};

/// Returns freed memory to the system, so that, for one, a failed load does not count against the limit of the next.
void releaseFreedMemory();

} // namespace kernlane

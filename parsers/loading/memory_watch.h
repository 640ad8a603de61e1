#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <thread>

namespace kernlane {

/// What the system, and the job or container that this process runs in, still have. The largest number if they do not
/// tell.
std::uint64_t freeMemory();

/// Stops a load before the system has to kill the program. Readers need not know of it: they see a request to stop.
class MemoryWatch {
public:
    /// `limit` is for the whole process. 0 allows what it has now and three quarters of what is free.
    MemoryWatch(std::uint64_t limit, const std::stop_token& outerStop);

    /// Requested if `outerStop` is, or once the limit is passed.
    [[nodiscard]] std::stop_token stop() const { return m_stop.get_token(); }
    /// Looks now, and does not wait for the watch's next turn.
    void check();
    [[nodiscard]] std::uint64_t limit() const { return m_limit; }

private:
    std::uint64_t m_limit;
    std::stop_source m_stop;
    std::stop_callback<std::function<void()>> m_passOnStop;
    std::jthread m_watcher;
};

/// After a load that failed, so that what it left with the allocator does not count against the next.
void giveBackFreedMemory();

} // namespace kernlane

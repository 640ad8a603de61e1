#include "model/parallel.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace kernlane {

unsigned availableThreads()
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return static_cast<unsigned>(CPU_COUNT(&allowed));
    }
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

void runOnThreads(unsigned threads, const std::function<void()>& work)
{
    std::mutex mutex;
    std::exception_ptr firstFailure;
    const auto guarded = [&] {
        try {
            work();
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (!firstFailure) {
                firstFailure = std::current_exception();
            }
        }
    };
    std::vector<std::jthread> others;
    for (unsigned i = 1; i < threads; ++i) {
        try {
            others.emplace_back(guarded);
        } catch (const std::system_error&) {
            break; // The system has no more threads to give; fewer get the same result.
        }
    }
    guarded();
    others.clear();
    if (firstFailure) {
        std::rethrow_exception(firstFailure);
    }
}

void parallelFor(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work)
{
    std::atomic<std::size_t> next = 0;
    runOnThreads(static_cast<unsigned>(std::min<std::size_t>(threads, count)), [&] {
        for (std::size_t index = next++; index < count; index = next++) {
            work(index);
        }
    });
}

} // namespace kernlane

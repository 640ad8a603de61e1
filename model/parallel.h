#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

namespace kernlane {

/// The cores that this process may use, which can be fewer than the machine has.
unsigned availableThreads();

/// Runs `work` on that many threads, the caller's among them, and rethrows the first exception once all have ended.
void runOnThreads(unsigned threads, const std::function<void()>& work);

void parallelFor(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work);

/// Works through a stream of chunks. Each thread has a worker from `makeWorker()` and repeats:
///
///     worker.fetch()    one thread at a time; false at the end of the stream
///     worker.parse()    all threads at once
///     worker.merge()    one thread at a time, in the order of fetching
///
/// So only one chunk a thread is in memory, it stays in that core's cache, and the result does not depend on timing.
template <class MakeWorker>
void processInOrder(unsigned threads, MakeWorker makeWorker)
{
    std::mutex fetchMutex;
    std::size_t fetched = 0;
    std::mutex mergeMutex;
    std::condition_variable turnChanged;
    std::size_t merged = 0;
    std::atomic<bool> failed = false;

    const auto work = [&] {
        auto worker = makeWorker();
        while (true) {
            std::unique_lock fetching(fetchMutex);
            if (failed || !worker.fetch()) {
                return;
            }
            const std::size_t turn = fetched++;
            fetching.unlock();

            worker.parse();

            std::unique_lock merging(mergeMutex);
            turnChanged.wait(merging, [&] { return merged == turn || failed; });
            if (failed) {
                return;
            }
            worker.merge();
            ++merged;
            turnChanged.notify_all();
        }
    };
    runOnThreads(threads, [&] {
        try {
            work();
        } catch (...) {
            const std::scoped_lock lock(mergeMutex);
            failed = true;
            turnChanged.notify_all();
            throw;
        }
    });
}

} // namespace kernlane

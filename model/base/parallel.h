#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kernlane {

/// The number of cores that this process may use, which can be fewer than the machine has.
unsigned availableThreads();

/// While the result lives, no loop of the process uses more threads than this, whatever it asks for.
std::shared_ptr<void> limitThreads(unsigned threads);

/// While `work` waits for a loop of its own, its thread takes no task of an enclosing loop. Such a task could ask for a
/// lock that `work` holds.
void runIsolated(const std::function<void()>& work);

/// Calls `work` for each index below `count`, on at most `threads` threads. Rethrows the first exception.
void parallelFor(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work);

/// The three stages of a pipeline. A worker holds one chunk of the stream at a time.
struct ChunkWorker {
    /// Runs on one thread at a time, and returns false at the end of the stream.
    std::function<bool()> fetch;
    /// Runs on all threads at once.
    std::function<void()> parse;
    /// Runs on one thread at a time, in the order of the stream.
    std::function<void()> merge;
};

/// Works through a stream with at most two workers for each thread. Neither the result nor the error depends on
/// timing: a chunk's exception is thrown when that chunk would have been merged.
void processChunks(unsigned threads, const std::function<ChunkWorker()>& makeWorker);

/// `processChunks` for workers of any type that has the member functions `fetch`, `parse` and `merge`.
template <class MakeWorker>
void processInOrder(unsigned threads, const MakeWorker& makeWorker)
{
    processChunks(threads, [&] {
        // make_shared would move the worker, and not every worker is movable.
        const std::shared_ptr<decltype(makeWorker())> worker(new auto(makeWorker()));
        return ChunkWorker{[=] { return worker->fetch(); }, [=] { worker->parse(); }, [=] { worker->merge(); }};
    });
}

/// Calls `read(first, end)` for consecutive ranges of the indices below `count` on all threads, and passes the results
/// to `take` in order.
template <class Read, class Take>
void readInRanges(unsigned threads, std::size_t count, std::size_t rangeSize, const Read& read, const Take& take)
{
    struct Worker {
        std::size_t& next;
        std::size_t count;
        std::size_t rangeSize;
        const Read& read;
        const Take& take;
        std::size_t first = 0;
        std::size_t end = 0;
        std::invoke_result_t<Read, std::size_t, std::size_t> result;

        bool fetch()
        {
            first = next;
            end = next = first + rangeSize < count ? first + rangeSize : count;
            return first < end;
        }
        void parse() { result = read(first, end); }
        void merge() { take(result); }
    };
    std::size_t next = 0;
    processInOrder(count > rangeSize ? threads : 1, [&] { return Worker{next, count, rangeSize, read, take}; });
}

} // namespace kernlane

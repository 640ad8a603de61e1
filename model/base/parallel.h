#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kernlane {

/// The number of cores that this process may use, which can be fewer than the machine has.
unsigned availableThreads();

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

} // namespace kernlane

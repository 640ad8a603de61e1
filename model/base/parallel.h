#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kernlane {

/// The cores that this process may use, which can be fewer than the machine has.
unsigned availableThreads();

/// Runs `work` on that many threads, the caller's among them, and rethrows the first exception once all have ended.
void runOnThreads(unsigned threads, const std::function<void()>& work);

void parallelFor(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work);

/// Holds one chunk of a stream at a time.
class ChunkWorker {
public:
    virtual ~ChunkWorker() = default;

    /// One thread at a time. False at the end of the stream.
    virtual bool fetch() = 0;
    /// All threads at once.
    virtual void parse() = 0;
    /// One thread at a time, in the order of fetching.
    virtual void merge() = 0;
};

/// Works through a stream with at most two workers a thread, so that no thread waits for its turn to merge. Neither
/// the result nor the error depends on timing: a chunk's exception is thrown when it would have been merged.
void processChunks(unsigned threads, const std::function<std::unique_ptr<ChunkWorker>()>& makeWorker);

/// The same for workers of any type with those three functions.
template <class MakeWorker>
void processInOrder(unsigned threads, const MakeWorker& makeWorker)
{
    struct Adapter final : ChunkWorker {
        std::invoke_result_t<MakeWorker> worker;

        explicit Adapter(const MakeWorker& make)
            : worker(make())
        {
        }
        bool fetch() override { return worker.fetch(); }
        void parse() override { worker.parse(); }
        void merge() override { worker.merge(); }
    };
    processChunks(threads, [&] { return std::make_unique<Adapter>(makeWorker); });
}

} // namespace kernlane

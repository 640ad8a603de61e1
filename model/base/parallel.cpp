#include "model/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace kernlane {
namespace {

class ChunkPipeline {
public:
    ChunkPipeline(unsigned threads, const std::function<std::unique_ptr<ChunkWorker>()>& makeWorker)
        : m_makeWorker(makeWorker)
        , m_idle(2 * std::size_t{std::max(threads, 1U)})
    {
    }

    /// Each thread calls it.
    void work()
    {
        for (Job* job = fetch(); job != nullptr; job = fetch()) {
            job->attempt([job] { job->worker->parse(); });
            mergeWhatIsDue(*job);
        }
    }

private:
    struct Job {
        std::unique_ptr<ChunkWorker> worker;
        std::exception_ptr failure;
        bool isParsed = false;

        /// Does nothing once a step has failed.
        void attempt(const auto& step)
        {
            try {
                if (!failure) {
                    step();
                }
            } catch (...) {
                failure = std::current_exception();
            }
        }
    };

    /// Null at the end.
    Job* fetch()
    {
        const std::scoped_lock turn(m_fetchMutex);
        std::unique_lock lock(m_mutex);
        m_hasIdle.wait(lock, [this] { return !m_idle.empty() || m_hasEnded; });
        if (m_hasEnded) {
            return nullptr;
        }
        m_busy.splice(m_busy.end(), m_idle, m_idle.begin());
        Job& job = m_busy.back();
        job.isParsed = false;
        lock.unlock();

        bool hasChunk = false;
        job.attempt([&] {
            job.worker = job.worker ? std::move(job.worker) : m_makeWorker();
            hasChunk = job.worker->fetch();
        });
        if (!hasChunk) {
            lock.lock();
            m_hasEnded = true;
        }
        return hasChunk || job.failure ? &job : nullptr;
    }

    void mergeWhatIsDue(Job& parsed)
    {
        std::unique_lock lock(m_mutex);
        parsed.isParsed = true;
        if (std::exchange(m_isMerging, true)) {
            return;
        }
        while (!m_busy.empty() && m_busy.front().isParsed) {
            Job& job = m_busy.front();
            lock.unlock();
            job.attempt([&job] { job.worker->merge(); });
            lock.lock();
            m_hasIdle.notify_one();
            if (job.failure) {
                m_hasEnded = true;
                std::rethrow_exception(job.failure); // m_isMerging stays set, so nothing more is merged.
            }
            // To the front, as its buffers are still in the cache.
            m_idle.splice(m_idle.begin(), m_busy, m_busy.begin());
        }
        m_isMerging = false;
    }

    const std::function<std::unique_ptr<ChunkWorker>()>& m_makeWorker;
    std::mutex m_fetchMutex;
    /// Guards all that follows.
    std::mutex m_mutex;
    std::condition_variable m_hasIdle;
    std::list<Job> m_idle;
    /// In the order of fetching.
    std::list<Job> m_busy;
    bool m_isMerging = false;
    bool m_hasEnded = false;
};

} // namespace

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

void processChunks(unsigned threads, const std::function<std::unique_ptr<ChunkWorker>()>& makeWorker)
{
    ChunkPipeline pipeline(threads, makeWorker);
    runOnThreads(threads, [&] { pipeline.work(); });
}

} // namespace kernlane

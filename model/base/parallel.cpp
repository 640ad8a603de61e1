#include "model/base/parallel.h"

#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <deque>

namespace kernlane {
namespace {

void runInArena(unsigned threads, const std::function<void(tbb::task_group_context&)>& algorithm)
{
    // Otherwise an exception in an enclosing loop would end this one early, and its caller would not know.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    const auto concurrency = static_cast<int>(std::clamp(threads, 1U, availableThreads()));
    if (concurrency == tbb::this_task_arena::max_concurrency()) {
        algorithm(context);
    } else {
        tbb::task_arena(concurrency).execute([&] { algorithm(context); });
    }
}

/// Carries a chunk's exception to the last stage, because oneTBB would report whichever is thrown first.
struct PipelineItem {
    ChunkWorker worker;
    std::exception_ptr error;

    void runStage(const std::function<void()>& stage)
    {
        try {
            if (!error) {
                stage();
            }
        } catch (...) {
            error = std::current_exception();
        }
    }
};

} // namespace

unsigned availableThreads()
{
    return static_cast<unsigned>(std::min<std::size_t>(tbb::info::default_concurrency(),
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
}

std::shared_ptr<void> limitThreads(unsigned threads)
{
    return threads < availableThreads()
        ? std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, std::max(threads, 1U))
        : nullptr;
}

void runIsolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

void parallelFor(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work)
{
    // One task for each index, because their costs differ widely: one track can hold most of a trace.
    runInArena(threads, [&](tbb::task_group_context& context) {
        tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner(), context);
    });
}

void processChunks(unsigned threads, const std::function<ChunkWorker()>& makeWorker)
{
    std::deque<PipelineItem> items;
    tbb::concurrent_queue<PipelineItem*> idle;
    bool hasMore = true;
    const auto fetch = [&](tbb::flow_control& flow) {
        PipelineItem* item = nullptr;
        if (hasMore) {
            item = idle.try_pop(item) ? item : &items.emplace_back(PipelineItem{makeWorker()});
            hasMore = false;
            item->runStage([&] { hasMore = item->worker.fetch(); });
        }
        if (item == nullptr || (!hasMore && !item->error)) {
            flow.stop();
        }
        return item;
    };
    const auto parse = [](PipelineItem* item) {
        item->runStage(item->worker.parse);
        return item;
    };
    const auto merge = [&](PipelineItem* item) {
        if (item->error) {
            std::rethrow_exception(item->error);
        }
        item->worker.merge();
        idle.push(item);
    };
    runInArena(threads, [&](tbb::task_group_context& context) {
        tbb::parallel_pipeline(2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
            tbb::make_filter<void, PipelineItem*>(tbb::filter_mode::serial_in_order, fetch)
                & tbb::make_filter<PipelineItem*, PipelineItem*>(tbb::filter_mode::parallel, parse)
                & tbb::make_filter<PipelineItem*, void>(tbb::filter_mode::serial_in_order, merge),
            context);
    });
}

} // namespace kernlane

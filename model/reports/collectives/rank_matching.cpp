#include "model/reports/collectives/rank_matching.h"

#include <algorithm>
#include <deque>
#include <map>

namespace kernlane {
namespace {

/// For each rank that has any, its launches by end time.
std::vector<std::deque<Arrival>> queuesOfRanks(const std::vector<Arrival>& arrivals)
{
    std::map<std::size_t, std::deque<Arrival>> byRank;
    for (const Arrival& arrival : arrivals) {
        byRank[arrival.rank].push_back(arrival);
    }
    std::vector<std::deque<Arrival>> queues;
    for (auto& [rank, queue] : byRank) {
        std::ranges::stable_sort(queue, {}, [](const Arrival& arrival) { return arrival.time.end; });
        queues.push_back(std::move(queue));
    }
    return queues;
}

} // namespace

std::vector<std::vector<Arrival>> matchByOrder(const std::vector<Arrival>& arrivals)
{
    const std::vector<std::deque<Arrival>> queues = queuesOfRanks(arrivals);
    const auto isEven = [&](const auto& queue) { return queue.size() * queues.size() == arrivals.size(); };
    std::vector<std::vector<Arrival>> instances(
        !queues.empty() && std::ranges::all_of(queues, isEven) ? queues.front().size() : 0);
    for (std::size_t index = 0; index < instances.size(); ++index) {
        std::ranges::transform(
            queues, std::back_inserter(instances[index]), [index](const auto& queue) { return queue[index]; });
    }
    return instances;
}

std::vector<std::vector<Arrival>> matchByTime(const std::vector<Arrival>& arrivals)
{
    std::vector<std::deque<Arrival>> queues = queuesOfRanks(arrivals);
    const auto nextEnd = [](const std::deque<Arrival>& queue) { return queue.front().time.end; };
    std::vector<std::vector<Arrival>> instances;
    while (!queues.empty()) {
        const Picoseconds end = nextEnd(*std::ranges::min_element(queues, {}, nextEnd));
        std::vector<Arrival>& instance = instances.emplace_back();
        for (std::deque<Arrival>& queue : queues) {
            if (queue.front().time.begin < end || queue.front().time.end == end) {
                instance.push_back(queue.front());
                queue.pop_front();
            }
        }
        std::erase_if(queues, [](const std::deque<Arrival>& queue) { return queue.empty(); });
    }
    return instances;
}

} // namespace kernlane

#include "model/reports/steps/slowest_rank.h"

#include "model/reports/steps/step_times.h"

#include <algorithm>
#include <deque>

namespace kernlane {
namespace {

/// One collective on one rank.
struct Arrival {
    std::size_t rank = 0;
    TimeRange time;
};

/// For each rank, its launches of one kernel, by their ends.
using ArrivalQueues = std::vector<std::deque<TimeRange>>;
using Collective = std::vector<Arrival>;

/// Launches are one collective if they run at one moment, since none can end before all have begun.
void matchByTime(ArrivalQueues& queues, std::vector<Collective>& collectives)
{
    const auto nextEnd
        = [](const std::deque<TimeRange>& queue) { return queue.empty() ? Picoseconds::max() : queue.front().end; };
    for (Picoseconds end; (end = nextEnd(*std::ranges::min_element(queues, {}, nextEnd))) != Picoseconds::max();) {
        Collective& collective = collectives.emplace_back();
        for (std::size_t rank = 0; rank < queues.size(); ++rank) {
            if (!queues[rank].empty() && (queues[rank].front().begin < end || queues[rank].front().end == end)) {
                collective.push_back({rank, queues[rank].front()});
                queues[rank].pop_front();
            }
        }
    }
}

/// With no common clock, the N-th is the N-th, provided that all ranks have equally many.
void matchByOrder(const ArrivalQueues& queues, std::vector<Collective>& collectives)
{
    const std::size_t count = queues.front().size();
    const bool areAlike = std::ranges::all_of(queues, [count](const auto& queue) { return queue.size() == count; });
    for (std::size_t index = 0; areAlike && index < count; ++index) {
        Collective& collective = collectives.emplace_back();
        for (std::size_t rank = 0; rank < queues.size(); ++rank) {
            collective.push_back({rank, queues[rank][index]});
        }
    }
}

std::vector<Collective> collectivesAmong(const Trace& trace, std::span<const BreakdownRow> ranks)
{
    std::map<std::string_view, ArrivalQueues> kernels;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const SelectedLaunch& launch : ranks[rank].launches) {
            const std::optional<TimeRange> time = trace.field(launch.ref, &Launch::kind) == LaunchKind::Communication
                ? timeOnDevice(trace, launch)
                : std::nullopt;
            if (time) {
                kernels.try_emplace(trace.text(launch.ref, &Launch::kernel), ranks.size())
                    .first->second[rank]
                    .push_back(*time);
            }
        }
    }
    std::vector<Collective> collectives;
    for (auto& [kernel, queues] : kernels) {
        for (std::deque<TimeRange>& queue : queues) {
            std::ranges::sort(queue, {}, &TimeRange::end);
        }
        trace.hasCommonClock() ? matchByTime(queues, collectives) : matchByOrder(queues, collectives);
    }
    std::erase_if(collectives, [](const Collective& collective) { return collective.size() < 2; });
    return collectives;
}

} // namespace

void findSlowestRank(const Trace& trace, std::span<BreakdownRow> ranks)
{
    if (ranks.size() < 2
        || !std::ranges::all_of(ranks, [](const BreakdownRow& row) { return static_cast<bool>(row.rank); })) {
        return;
    }
    const std::vector<Collective> collectives = collectivesAmong(trace, ranks);
    const auto lengthOf = [](const Arrival& arrival) { return arrival.time.length(); };

    // By the waiting that a rank caused, and then by its own work.
    std::vector<std::pair<Picoseconds, Picoseconds>> blame;
    for (const BreakdownRow& row : ranks) {
        blame.emplace_back(
            Picoseconds::zero(), row.shares ? row.shares->compute + row.shares->memory : Picoseconds::zero());
    }
    for (const Collective& collective : collectives) {
        const Arrival last = std::ranges::min(collective, {}, lengthOf);
        for (const Arrival& arrival : collective) {
            blame[last.rank].first += lengthOf(arrival) - lengthOf(last);
        }
    }
    const auto slowest = static_cast<std::size_t>(std::ranges::max_element(blame) - blame.begin());
    for (BreakdownRow& row : ranks) {
        row.slowestRank = ranks[slowest].rank;
    }

    for (const Collective& collective : collectives) {
        const auto own = std::ranges::find(collective, slowest, &Arrival::rank);
        for (const Arrival& arrival : own != collective.end() ? std::span(collective) : std::span<const Arrival>()) {
            Maybe<Picoseconds>& wait = ranks[arrival.rank].wait;
            wait = wait.valueOr({}) + std::max(lengthOf(arrival) - lengthOf(*own), Picoseconds::zero());
        }
    }
}

} // namespace kernlane

#pragma once

#include "model/reports/collectives/messages.h"
#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// One rank's part in a collective.
struct CollectiveLaunch {
    /// An index in the selection's launches. A launch out of scope has none, and only tells how long the others wait.
    Maybe<std::uint32_t> selected;
    LaunchRef ref;
    Maybe<std::int64_t> rank;
    Maybe<Picoseconds> duration;
    /// The time beyond that of the last rank to arrive. Unknown unless all ranks of the instance are open.
    Maybe<Picoseconds> wait;
    /// Owned by `Collectives::messages`.
    const Message& message;
};

/// One collective on all the ranks that it was found on. A launch with no known partners is an instance by itself.
struct CollectiveInstance {
    /// Indices in `Collectives::launches`, of the launches in scope.
    std::vector<std::uint32_t> members;
    Maybe<std::int64_t> step;
    /// From the first start to the last end, counted from the trace's start.
    std::optional<TimeRange> time;
    /// Unknown if no rank waits.
    Maybe<std::int64_t> lateRank;
    /// The sum over the members.
    Picoseconds wait{};
};

enum class CollectivesBy : std::uint8_t { Size, Call, Rank };

struct CollectiveRow {
    /// Of the first launch.
    const Message* message = nullptr;
    /// The instance in which the row's launches wait longest, or else take longest.
    const CollectiveInstance* worst = nullptr;
    Maybe<std::int64_t> rank;
    SelectedLaunches launches;
    Maybe<Picoseconds> total;
    Maybe<Picoseconds> wait;
    /// The least time that a launch took without its wait.
    Maybe<Picoseconds> shortest;
    Maybe<Picoseconds> longest;
    /// The mean, if the ranks of an all-to-all send different amounts.
    Maybe<std::int64_t> bytes;
    std::size_t timedCalls = 0;
    /// The rank that the row's launches wait longest for.
    Maybe<std::int64_t> lateRank;

    /// In GB/s, over the time without the known waits.
    [[nodiscard]] std::optional<double> algorithmBandwidth() const;
    [[nodiscard]] std::optional<double> busBandwidth() const;
};

struct Collectives {
    TracePtr trace;
    CollectivesBy by = CollectivesBy::Size;
    std::shared_ptr<const TraceMessages> messages;
    std::vector<CollectiveLaunch> launches;
    /// In the order of their starts.
    std::vector<CollectiveInstance> instances;
    /// By collective, type, size and group size, the largest total first.
    std::vector<CollectiveRow> sizes;
    /// By step and rank. Without steps, each instance stands for one.
    std::vector<CollectiveRow> waits;
    /// One for each instance. Empty unless the table is by call.
    std::vector<CollectiveRow> calls;
    std::size_t openRanks = 0;
    /// The largest world size or group size that is known.
    Maybe<std::int64_t> jobRanks;

    [[nodiscard]] const std::vector<CollectiveRow>& rows() const
    {
        return *std::array{&sizes, &calls, &waits}.at(static_cast<std::size_t>(by));
    }
};

using CollectivesPtr = std::shared_ptr<const Collectives>;

/// `groupSize` applies where a file records none.
CollectivesPtr collectivesOf(
    const Selection& selection, CollectivesBy by, Maybe<std::int64_t> groupSize, const std::stop_token& stop);

/// The share of the waiting, in percent, from which a rank counts as late on its own.
double leastPercentOfLateRank(const Collectives& collectives);

} // namespace kernlane

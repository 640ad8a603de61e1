#include "model/reports/collectives/collectives.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"
#include "model/base/searching.h"
#include "model/reports/collectives/rank_matching.h"
#include "model/reports/steps/step_times.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace kernlane {
namespace {

/// Adds a launch for each communication launch of the trace, in scope or not.
void addCollectiveLaunches(const Selection& selection, Collectives& result)
{
    const Trace& trace = *selection.trace;
    const SelectedLaunches& selected = selection.launches;
    result.launches.reserve(result.messages->launches.size());
    std::set<Maybe<std::int64_t>> ranks;
    std::size_t next = 0;
    for (const auto& [ref, message] : result.messages->launches) {
        next = partitionPointNear(
            next, selected.size(), next, [&, wanted = ref](std::size_t index) { return selected[index].ref < wanted; });
        const bool isInScope = next < selected.size() && selected[next].ref == ref;
        const Source& source = trace.source(ref.source);
        ranks.insert(ranks.end(), source.rank);
        result.jobRanks = std::max({result.jobRanks, source.worldSize, message->groupSize});
        result.launches.push_back({isInScope ? static_cast<std::uint32_t>(next) : Maybe<std::uint32_t>(), ref,
            source.rank, isInScope ? selected[next].duration : trace.field(ref, &Launch::duration), {}, *message});
    }
    result.openRanks = ranks.size();
}

/// A collective ends on all ranks at about the same time. So the rank with the shortest launch arrived last, and the
/// rest of another rank's launch is its wait. Durations are used because hosts' clocks agree only roughly.
void splitOffWaits(Collectives& result, CollectiveInstance& instance)
{
    const auto durationOf = [&](std::uint32_t member) { return *result.launches[member].duration; };
    const std::uint32_t last = std::ranges::min(instance.members, {}, durationOf);
    std::erase_if(instance.members, [&](std::uint32_t member) { return !result.launches[member].selected; });
    for (const std::uint32_t member : instance.members) {
        result.launches[member].wait = durationOf(member) - durationOf(last);
        instance.wait = checkedSum(instance.wait, *result.launches[member].wait);
    }
    instance.lateRank = instance.wait > Picoseconds::zero() ? result.launches[last].rank : std::nullopt;
}

/// Clocks of different hosts can disagree by more than a collective takes, so within a step the order decides if it
/// can.
std::vector<std::vector<Arrival>> matchArrivals(const Trace& trace, bool isInStep, const std::vector<Arrival>& arrivals)
{
    std::vector<std::vector<Arrival>> instances;
    if (isInStep || !trace.hasCommonClock()) {
        instances = matchByOrder(arrivals);
    }
    return instances.empty() && trace.hasCommonClock() ? matchByTime(arrivals) : instances;
}

/// Adds the instances whose launches are found on all ranks of their group, and returns which launches those are.
std::vector<bool> addMatchedInstances(const Selection& selection, Collectives& result, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    using Kind
        = std::tuple<std::uint32_t, Maybe<std::int64_t>, std::string_view, std::string_view, Maybe<std::int64_t>>;
    std::map<Kind, std::vector<std::uint32_t>> kinds;
    StepFinder stepOf(*selection.allSteps);
    for (std::uint32_t index = 0; const CollectiveLaunch& launch : result.launches) {
        throwIfStopped(stop);
        const Message& message = launch.message;
        if (launch.duration && launch.rank && !message.hasOnePeer()
            && timeOnDevice(trace, {launch.ref, launch.duration})) {
            kinds[{trace.recordingOf(launch.ref.source), stepOf(launch.ref), message.group, message.collective,
                      message.isUneven() ? std::nullopt : message.bytes}]
                .push_back(index);
        }
        ++index;
    }
    std::vector<bool> isMatched(result.launches.size());
    const bool areAllOpen = result.jobRanks <= static_cast<std::int64_t>(result.openRanks);
    for (const auto& [kind, members] : kinds) {
        throwIfStopped(stop);
        std::vector<Arrival> arrivals;
        for (const std::uint32_t member : members) {
            const CollectiveLaunch& launch = result.launches[member];
            arrivals.push_back({trace.processOf(launch.ref.source),
                timeOnDevice(trace, {launch.ref, launch.duration}).value_or(TimeRange()), member});
        }
        for (const std::vector<Arrival>& match : matchArrivals(trace, static_cast<bool>(std::get<1>(kind)), arrivals)) {
            const Maybe<std::int64_t> groupSize = result.launches[match.front().id].message.groupSize;
            if (match.size() < 2 || (groupSize ? groupSize != std::ssize(match) : !areAllOpen)) {
                continue;
            }
            CollectiveInstance& instance = result.instances.emplace_back(CollectiveInstance{.step = std::get<1>(kind)});
            for (const Arrival& arrival : match) {
                isMatched[arrival.id] = true;
                instance.members.push_back(static_cast<std::uint32_t>(arrival.id));
                instance.time = hull(instance.time, arrival.time);
            }
            splitOffWaits(result, instance);
        }
    }
    return isMatched;
}

void findInstances(const Selection& selection, Collectives& result, const std::stop_token& stop)
{
    const std::vector<bool> isMatched = addMatchedInstances(selection, result, stop);
    std::erase_if(result.instances, [](const CollectiveInstance& each) { return each.members.empty(); });
    StepFinder stepOf(*selection.allSteps);
    for (std::uint32_t index = 0; const CollectiveLaunch& launch : result.launches) {
        if (!isMatched[index] && launch.selected) {
            result.instances.push_back(
                {{index}, stepOf(launch.ref), timeOnDevice(*selection.trace, {launch.ref, launch.duration})});
        }
        ++index;
    }
    std::ranges::stable_sort(
        result.instances, {}, [](const CollectiveInstance& each) { return each.time.value_or(TimeRange()).begin; });
}

/// The launches of one row, each with its instance.
using RowMembers = std::vector<std::pair<const CollectiveInstance*, const CollectiveLaunch*>>;

CollectiveRow collectiveRow(const Selection& selection, const RowMembers& members)
{
    const auto [worst, first] = std::ranges::max(
        members, {}, [](const auto& each) { return std::pair(each.second->wait, each.second->duration); });
    CollectiveRow row{&members.front().second->message, worst, first->rank};
    std::vector<std::uint32_t> selected;
    std::map<std::int64_t, Picoseconds> blame;
    std::optional<double> bytes = 0;
    for (const auto& [instance, launch] : members) {
        selected.push_back(*launch->selected);
        bytes = bytes && launch->message.bytes ? std::optional(*bytes + static_cast<double>(*launch->message.bytes))
                                               : std::nullopt;
        if (launch->duration) {
            ++row.timedCalls;
            row.shortest
                = std::min(row.shortest.valueOr(Picoseconds::max()), *launch->duration - launch->wait.valueOr({}));
            row.longest = std::max(row.longest, launch->duration);
        }
        row.wait = launch->wait ? checkedSum(row.wait.valueOr({}), *launch->wait) : row.wait;
        if (launch->wait > Picoseconds::zero()) {
            blame[*instance->lateRank] += *launch->wait;
        }
    }
    if (!blame.empty()) {
        row.lateRank = std::ranges::max_element(blame, {}, [](const auto& each) { return each.second; })->first;
    }
    row.bytes = bytes ? std::llround(*bytes / static_cast<double>(members.size())) : Maybe<std::int64_t>();
    std::ranges::sort(selected);
    row.launches = selection.launches.subset(std::move(selected));
    row.total = totalDuration(row.launches);
    return row;
}

/// In the order of the keys, which `keyOf` makes from an instance and one of its launches.
template <class KeyOf>
std::vector<CollectiveRow> collectiveRows(const Selection& selection, const Collectives& result, KeyOf keyOf)
{
    std::map<std::invoke_result_t<KeyOf, const CollectiveInstance&, const CollectiveLaunch&>, RowMembers> groups;
    for (const CollectiveInstance& instance : result.instances) {
        for (const std::uint32_t member : instance.members) {
            groups[keyOf(instance, result.launches[member])].emplace_back(&instance, &result.launches[member]);
        }
    }
    std::vector<CollectiveRow> rows;
    rows.reserve(groups.size());
    for (const auto& [key, members] : groups) {
        rows.push_back(collectiveRow(selection, members));
    }
    return rows;
}

} // namespace

std::optional<double> CollectiveRow::algorithmBandwidth() const
{
    const Picoseconds transfer = total.valueOr({}) - wait.valueOr({});
    if (!bytes || transfer <= Picoseconds::zero()) {
        return std::nullopt;
    }
    return static_cast<double>(*bytes) * static_cast<double>(timedCalls) / inUnit(transfer, unitNs);
}

std::optional<double> CollectiveRow::busBandwidth() const
{
    const std::optional<double> factor = busFactor(*message);
    const std::optional<double> algorithm = algorithmBandwidth();
    return factor && algorithm ? std::optional(*factor * *algorithm) : std::nullopt;
}

CollectivesPtr collectivesOf(
    const Selection& selection, CollectivesBy by, Maybe<std::int64_t> groupSize, const std::stop_token& stop)
{
    const auto result = std::make_shared<Collectives>(Collectives{selection.trace, by});
    result->messages = messagesOf(*selection.trace, groupSize, stop);
    addCollectiveLaunches(selection, *result);
    findInstances(selection, *result, stop);
    throwIfStopped(stop);
    result->sizes = collectiveRows(selection, *result, [](const CollectiveInstance&, const CollectiveLaunch& launch) {
        const Message& message = launch.message;
        const bool varies = message.collective == "all_to_allv" && message.bytes;
        return std::tuple(std::string_view(message.collective), std::string_view(message.dtype),
            varies ? 0 : message.bytes, message.groupSize);
    });
    std::ranges::stable_sort(result->sizes, std::greater{}, &CollectiveRow::total);
    result->waits = collectiveRows(selection, *result,
        [hasSteps = !selection.steps.empty()](const CollectiveInstance& instance, const CollectiveLaunch& launch) {
            return std::tuple(instance.step, hasSteps ? nullptr : &instance, launch.rank);
        });
    if (by == CollectivesBy::Call) {
        result->calls = collectiveRows(
            selection, *result, [](const CollectiveInstance& instance, const CollectiveLaunch&) { return &instance; });
    }
    return result;
}

double leastPercentOfLateRank(const Collectives& collectives)
{
    // With no straggler, each rank causes about an equal share.
    return std::min(75.0, 200 / static_cast<double>(collectives.openRanks));
}

} // namespace kernlane

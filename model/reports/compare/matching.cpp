#include "model/reports/compare/matching.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

/// Sums the launches of each op call into one entry. A launch whose op has neither an event nor a capture counts as one
/// call.
SelectedLaunches callsOf(const Trace& trace, const SelectedLaunches& launches)
{
    using Call = std::pair<std::uint32_t, Maybe<SliceId>>;
    std::vector<std::pair<Call, SelectedLaunch>> keyed;
    keyed.reserve(launches.size());
    for (const SelectedLaunch& launch : launches) {
        // A simulator's event is the op itself.
        const auto member = trace.source(launch.ref.source).isSimulated ? &Launch::slice : &Launch::opSlice;
        keyed.emplace_back(Call(launch.ref.source, trace.field(launch.ref, member)), launch);
    }
    sortMostlyOrdered(keyed, [](const auto& entry) { return entry.first; });
    std::vector<SelectedLaunch> calls;
    LaunchRef previous;
    for (Call last; const auto& [call, launch] : keyed) {
        const bool continuesReplay = std::exchange(previous, launch.ref) == LaunchRef{call.first, launch.ref.index - 1}
            && !calls.empty() && trace.field(launch.ref, &Launch::continuesOpCall);
        if ((std::exchange(last, call) != call || !call.second) && !continuesReplay) {
            calls.push_back(launch);
        } else if (launch.duration) {
            calls.back().duration = checkedSum(calls.back().duration.valueOr({}), *launch.duration);
        }
    }
    sortMostlyOrdered(calls, &SelectedLaunch::ref);
    return calls;
}

struct Tally {
    double count = 0;
    double timedCount = 0;
    Maybe<Picoseconds> time;
};

/// The mean over the pairs of like steps, so that both sides have the same mix of steps.
Tally tallyOfPairs(const SelectedLaunches& launches, const ComparedSide& side, Per per)
{
    Tally tally;
    double time = 0;
    for (PairShareFinder shareOf(side); const SelectedLaunch& launch : launches) {
        const double weight = shareOf(launch.ref).weight;
        tally.count += weight;
        tally.timedCount += launch.duration ? weight : 0;
        time += weight * static_cast<double>(launch.duration.valueOr({}).count());
    }
    // Rounding keeps the error of the sum from showing as a change in the count.
    const auto perStep
        = [&](double sum) { return std::round(sum * side.ranks / static_cast<double>(side.pairs) * 1e7) / 1e7; };
    if (tally.timedCount > 0) {
        const double mean
            = per == Per::Launch ? time / tally.timedCount : time * side.ranks / static_cast<double>(side.pairs);
        tally.time = Picoseconds(std::llround(std::min(mean, 0x1p61)));
    }
    return {perStep(tally.count), perStep(tally.timedCount), tally.time};
}

/// Each rank's sums are divided by its own number of steps and recordings, which can differ between ranks.
Tally tallyOf(const SelectedLaunches& launches, const ComparedSide& side, Per per)
{
    if (side.pairs > 0) {
        return tallyOfPairs(launches, side, per);
    }
    struct Sums {
        std::int64_t launches = 0;
        std::int64_t timed = 0;
        Picoseconds time{};
    };
    std::map<std::int64_t, Sums> byDivisor;
    for (auto launch = launches.begin(), end = launches.end(); launch != end;) {
        const std::uint32_t source = launch->ref.source;
        Sums& sums = byDivisor[side.processOf(source).divisor];
        for (; launch != end && launch->ref.source == source; ++launch) {
            ++sums.launches;
            sums.timed += launch->duration ? 1 : 0;
            sums.time = checkedSum(sums.time, launch->duration.valueOr({}));
        }
    }
    Tally tally;
    Sums all;
    for (const auto& [divisor, sums] : byDivisor) {
        tally.count += static_cast<double>(sums.launches) / static_cast<double>(divisor);
        tally.timedCount += static_cast<double>(sums.timed) / static_cast<double>(divisor);
        all.timed += sums.timed;
        all.time = checkedSum(all.time, dividedRounded(sums.time, per == Per::Launch ? 1 : divisor));
    }
    tally.time = all.timed > 0 ? dividedRounded(all.time, per == Per::Launch ? all.timed : 1) : Maybe<Picoseconds>();
    return tally;
}

std::string kernelNamesOf(const Selection& selection, const SelectedLaunches& launches)
{
    std::vector<std::pair<Picoseconds, std::string_view>> kernels;
    for (const auto& [key, members] : groupLaunches(selection, launches, GroupBy::Kernel)) {
        kernels.emplace_back(-totalDuration(members).valueOr({}), key.kernel);
    }
    std::ranges::sort(kernels);
    std::string names;
    for (const auto& [time, name] : kernels) {
        names.append(names.empty() ? "" : kernelSeparator).append(name);
    }
    return names;
}

} // namespace

ComparedLaunches measure(SelectedLaunches launches, const ComparedSide& side, Per per, GroupBy by)
{
    if (launches.empty()) {
        return {};
    }
    Tally tally = tallyOf(launches, side, per);
    ComparedLaunches measured{.launches = std::move(launches), .count = tally.count};
    if (groupsByOp(by)) {
        measured.calls = callsOf(side.trace(), measured.launches);
        measured.kernels = kernelNamesOf(*side.selection, measured.launches);
        tally = tallyOf(measured.calls, side, per);
        measured.callCount = tally.count;
    }
    measured.time = tally.time;
    measured.timedCount = tally.timedCount;
    return measured;
}

std::vector<ComparisonRow> joinedRows(
    const Comparison& comparison, const ComparisonRow& part, GroupBy by, const std::stop_token& stop)
{
    const auto isUnknownOp = [by](const GroupKey& key) { return groupsByOp(by) && !key.hasOp(); };
    auto [base, candidate] = forBothSides(comparison, [&](const ComparedSide& side, auto half) {
        LaunchGroups groups = groupLaunches(*side.selection, (part.*half).launches, by, stop);
        std::vector<std::pair<GroupKey, ComparedLaunches>> measured;
        measured.reserve(groups.size());
        for (auto& [key, members] : groups) {
            throwIfStopped(stop);
            measured.emplace_back(key, measure(std::move(members), side, comparison.per, by));
            // Without an op there are no calls to count.
            if (isUnknownOp(key)) {
                measured.back().second.callCount.reset();
            }
        }
        return measured;
    });
    std::vector<ComparisonRow> rows;
    rows.reserve(std::max(base.size(), candidate.size()));
    for (auto a = base.begin(), b = candidate.begin(); a != base.end() || b != candidate.end();) {
        const bool takesA = a != base.end() && (b == candidate.end() || a->first <= b->first);
        const bool takesB = !takesA || (b != candidate.end() && a->first == b->first && !isUnknownOp(a->first));
        ComparisonRow& row = rows.emplace_back(ComparisonRow{(takesA ? a : b)->first});
        row.unpaired = isUnknownOp(row.key) ? Unpaired::UnknownOp : Unpaired::No;
        if (takesA) {
            row.base = std::move((a++)->second);
        }
        if (takesB) {
            row.candidate = std::move((b++)->second);
        }
    }
    return rows;
}

ComparisonRow combinedRow(
    const Comparison& comparison, const ComparisonRow& whole, std::span<const ComparisonRow* const> rows)
{
    auto [base, candidate] = forBothSides(comparison, [&](const ComparedSide& side, auto half) {
        std::vector<LaunchRef> members;
        for (const ComparisonRow* row : rows) {
            std::ranges::transform((row->*half).launches, std::back_inserter(members), &SelectedLaunch::ref);
        }
        std::ranges::sort(members);
        const auto isMember
            = [&](const SelectedLaunch& launch) { return std::ranges::binary_search(members, launch.ref); };
        return measure((whole.*half).launches.where(isMember), side, comparison.per);
    });
    return {.base = std::move(base), .candidate = std::move(candidate)};
}

std::optional<MatchedShares> matchedShares(std::span<const ComparisonRow> rows)
{
    const auto shareOf = [rows](ComparedLaunches ComparisonRow::* half) -> std::optional<double> {
        std::array<double, 2> times{};
        std::array<double, 2> counts{};
        for (const ComparisonRow& row : rows) {
            const SelectedLaunches& launches = (row.*half).launches;
            times.at(row.isMatched() ? 1 : 0) += inUnit(totalDuration(launches).valueOr({}), unitNs);
            counts.at(row.isMatched() ? 1 : 0) += static_cast<double>(launches.size());
        }
        const auto [unmatched, matched] = times[0] + times[1] > 0 ? times : counts;
        return matched + unmatched > 0 ? std::optional(100 * matched / (matched + unmatched)) : std::nullopt;
    };
    const std::optional<double> base = shareOf(&ComparisonRow::base);
    const std::optional<double> candidate = shareOf(&ComparisonRow::candidate);
    return base && candidate ? std::optional(MatchedShares{*base, *candidate}) : std::nullopt;
}

std::vector<GroupBy> keysToTry(const Comparison& comparison)
{
    using enum GroupBy;
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    const bool bothHaveShapes = (hasShapes(a) || hasShapes(b)) && (hasShapes(a) || a.launches.empty())
        && (hasShapes(b) || b.launches.empty());
    return bothHaveShapes && !comparison.base.hasUnequalShapes ? std::vector{Shape, OpShape, Kernel, Family, Op}
                                                               : std::vector{Kernel, Family, Op};
}

void matchByBestKey(Comparison& comparison, Diagnostics& notes, const std::stop_token& stop)
{
    constexpr double enoughPercent = 90;
    const std::vector<GroupBy> keys = keysToTry(comparison);
    double best = -1;
    double ofFirstKey = 0;
    for (auto key = keys.begin(); key != keys.end() && best < enoughPercent; ++key) {
        std::vector<ComparisonRow> rows = joinedRows(comparison, comparison.total, *key, stop);
        const MatchedShares shares = matchedShares(rows).value_or(MatchedShares{100, 100});
        // A simulation lists only some kernels by design, so only the simulation's own time has to be matched.
        const double ofSimulation = comparison.base.trace().isSimulated() ? shares.base : shares.candidate;
        const double share = isSimulationAgainstMeasurement(comparison) ? ofSimulation : shares.lesser();
        ofFirstKey = key == keys.begin() ? share : ofFirstKey;
        // The same launches summed in another order can differ in the last digits.
        if (share > best + 1e-9) {
            best = share;
            comparison.by = *key;
            comparison.rows = std::move(rows);
        }
    }
    if (const bool baseHas = hasShapes(*comparison.base.selection);
        keys.front() != GroupBy::Shape && baseHas != hasShapes(*comparison.candidate.selection)) {
        notes.state(Severity::Note,
            fmt::format("only the {} records shapes, so shapes are not matched", baseHas ? "baseline" : "candidate"));
    }
    if (comparison.by != keys.front()) {
        notes.state(Severity::Note,
            fmt::format("the key {} pairs {:.0f}% of the time, where {} would pair {:.0f}%",
                groupingName(comparison.by), best, groupingName(keys.front()), ofFirstKey));
    }
}

} // namespace kernlane

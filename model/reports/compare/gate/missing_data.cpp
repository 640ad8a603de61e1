#include "model/reports/compare/stages.h"

#include "model/base/text.h"
#include "model/scope/iterations.h"
#include "model/scope/slice_scope.h"
#include "model/vendors/tenstorrent/tenstorrent_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

constexpr std::string_view recordAgain = "Record again, with fewer steps or a larger profiler buffer";
constexpr std::string_view recordSameRanks
    = "Record the same ranks on both sides, or choose them with --base-rank and --cand-rank";

/// The ranks that have something in scope.
struct RanksPresent {
    std::set<std::int64_t> numbers;
    /// The number of files that record no rank.
    std::size_t unnumbered = 0;

    [[nodiscard]] std::size_t size() const { return numbers.size() + unnumbered; }
};

std::vector<RanksPresent> ranksOfRecordings(const ComparedSide& side)
{
    std::vector<RanksPresent> recordings(side.recordings);
    for (std::uint32_t index = 0; index < side.trace().sourceCount(); ++index) {
        const Source& source = side.trace().source(index);
        const Maybe<std::uint32_t> recording = side.processOf(index).recording;
        if (recording && source.rank) {
            recordings[*recording].numbers.insert(*source.rank);
        } else if (recording && !source.launches.empty() && !side.selection->launchRanges[index].empty()) {
            // The files of one process count as one rank, and so do files whose chips are merged.
            std::size_t& unnumbered = recordings[*recording].unnumbered;
            unnumbered = source.isOrdinal || !source.recording.empty()
                    || side.selection->scope.has(FilterEffect::MergesLaunches)
                ? 1
                : unnumbered + 1;
        }
    }
    return recordings;
}

RanksPresent allOf(const std::vector<RanksPresent>& recordings)
{
    RanksPresent all;
    for (const RanksPresent& ranks : recordings) {
        all.numbers.insert(ranks.numbers.begin(), ranks.numbers.end());
        all.unnumbered = std::max(all.unnumbered, ranks.unnumbered);
    }
    return all;
}

/// "ranks 1..3". Empty if all that are expected are present.
std::string ranksLacking(const RanksPresent& present, const RanksPresent& expected)
{
    if (present.unnumbered + expected.unnumbered > 0) {
        return present.size() < expected.size()
            ? fmt::format("{} of {} ranks", expected.size() - present.size(), expected.size())
            : "";
    }
    std::vector<std::int64_t> lacking;
    std::ranges::set_difference(expected.numbers, present.numbers, std::back_inserter(lacking));
    return lacking.empty() ? ""
                           : fmt::format("{} {}", lacking.size() > 1 ? "ranks" : "rank", numberRangesText(lacking));
}

void checkRanks(const ComparedSide& side, const ComparedSide& other, std::vector<MissingData>& found)
{
    const std::vector<RanksPresent> recordings = ranksOfRecordings(side);
    const RanksPresent own = allOf(recordings);
    const RanksPresent theirs = allOf(ranksOfRecordings(other));
    // A user who names each side's ranks means to compare exactly those.
    const bool areChosen
        = !side.selection->scope.ranks.empty() && !other.selection->scope.ranks.empty() && own.size() == theirs.size();
    if (const std::string lacking = ranksLacking(own, theirs); !lacking.empty() && !areChosen && own.size() > 0) {
        found.push_back(
            {fmt::format("the {} lacks {}, which the other side has", side.role, lacking), recordSameRanks, true});
    }
    for (const RanksPresent& ranks : recordings) {
        if (const std::string lacking = ranksLacking(ranks, own); !lacking.empty()) {
            found.push_back({fmt::format("a recording of the {} lacks {}", side.role, lacking), recordSameRanks});
            break;
        }
    }
}

void checkFiles(const ComparedSide& side, std::vector<MissingData>& found)
{
    const SliceScope scope(*side.selection);
    for (std::uint32_t index = 0; index < side.trace().sourceCount(); ++index) {
        const Source& source = side.trace().source(index);
        if (!side.selection->scope.keepsRank(source.rank)) {
            continue;
        }
        // A file with no launches at all has no times in scope.
        const auto lost = std::ranges::count_if(source.missing.lostCalls, [&](Picoseconds time) {
            return source.launches.empty() || scope.touches(index, TimeRange{time, time} + side.trace().offset(index));
        });
        if (source.isCutShort) {
            found.push_back({source.name + " is cut short", "Copy or record it again"});
        } else if (source.missing.isReportedByProfiler) {
            found.push_back({"the profiler dropped events of " + source.name, recordAgain});
        } else if (lost > 0) {
            found.push_back(
                {fmt::format("{} lacks the kernels of {}", source.name, counted(lost, "launch call", "launch calls")),
                    recordAgain});
        }
    }
}

/// The most devices on which one Process computes.
std::size_t computingDevices(const ComparedSide& side, const SelectedLaunches& launches)
{
    std::map<std::uint32_t, std::set<Maybe<std::int64_t>>> devices;
    std::optional<std::pair<std::uint32_t, Maybe<std::int64_t>>> last;
    std::size_t most = 0;
    for (const SelectedLaunch& launch : launches) {
        const std::pair device(launch.ref.source, side.trace().field(launch.ref, &Launch::device));
        if (last != device && side.trace().field(launch.ref, &Launch::kind) == LaunchKind::Compute) {
            last = device;
            std::set<Maybe<std::int64_t>>& ofProcess = devices[side.trace().processOf(device.first)];
            ofProcess.insert(device.second);
            most = std::max(most, ofProcess.size());
        }
    }
    return most;
}

/// Sums over fewer devices would hide a slowdown of the rest.
void checkDevices(const Comparison& comparison, std::vector<MissingData>& found)
{
    const auto isSummed = [](const ComparedSide& side) {
        return !side.selection->scope.has(FilterEffect::MergesLaunches) && !side.trace().isSimulated();
    };
    if (!isSummed(comparison.base) || !isSummed(comparison.candidate)
        || std::max(comparison.base.trace().devices().size(), comparison.candidate.trace().devices().size()) < 2) {
        return;
    }
    const auto [before, after] = forBothSides(comparison,
        [&](const ComparedSide& side, auto half) { return computingDevices(side, (comparison.total.*half).launches); });
    if (before != after && std::min(before, after) > 0) {
        found.push_back({fmt::format("kernel times are sums over different numbers of devices: {} → {}", before, after),
            "Record on the same devices, or choose them with --device"});
    }
}

/// Device slices that do not count as launches may hide a regression, but only if their share has grown.
void checkUncountedWork(const Comparison& comparison, std::vector<MissingData>& found)
{
    const auto percentOf = [](const ComparedSide& side) {
        double share = 0;
        for (const Source& source : side.trace().sources()) {
            share
                = side.selection->scope.keepsRank(source.rank) ? std::max(share, source.missing.uncountedShare) : share;
        }
        return 100 * share;
    };
    const double before = percentOf(comparison.base);
    const double after = percentOf(comparison.candidate);
    if (after - before > comparison.thresholdPercent) {
        found.push_back(
            {fmt::format("the device's slices that are not counted have grown: {}% → {}% of the kernel time",
                 decimalText(before, 1), decimalText(after, 1)),
                "Count them with --launches-from"});
    }
}

/// Each side's period is found on its own, and a kernel that runs every few iterations multiplies it.
void checkIterations(const Comparison& comparison, std::vector<MissingData>& found)
{
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    if ((a.scope.stepMarks != automaticStepMarks && b.scope.stepMarks != automaticStepMarks) || a.steps.empty()
        || b.steps.empty()) {
        return;
    }
    const auto launchesOfAStep = [](const Selection& side) {
        const auto process
            = std::ranges::max_element(side.stepsOfProcess, {}, [](const auto& steps) { return steps.size(); });
        return side.allSteps
            ->at(static_cast<std::uint32_t>(process - side.stepsOfProcess.begin()),
                (*process)[(process->size() - 1) / 2])
            .launches;
    };
    const std::size_t before = launchesOfAStep(a);
    const std::size_t after = launchesOfAStep(b);
    if (2 * std::max(before, after) > 3 * std::min(before, after)) {
        found.push_back({fmt::format("the steps that were found may be different periods: {} → {} launches a step",
                             countText(before), countText(after)),
            "Name a signpost with --step-marks"});
    }
}

/// The number of launches with no duration, per recording or per step.
double untimedLaunches(const ComparedSide& side, const ComparedLaunches& all)
{
    double untimed = all.untimedCount();
    for (std::uint32_t index = 0; index < side.trace().sourceCount(); ++index) {
        const LaunchRanges& ranges = side.selection->launchRanges[index];
        for (const UntimedOp& op : side.trace().source(index).attachments.get<UntimedOps>().ops) {
            const auto range = std::ranges::lower_bound(ranges, op.order, {}, &LaunchRange::endOrder);
            if (range != ranges.end() && range->beginOrder <= op.order
                && side.selection->scope.keepsDevice(op.device)) {
                untimed += 1 / static_cast<double>(side.processOf(index).divisor);
            }
        }
    }
    return untimed;
}

} // namespace

std::vector<MissingData> missingDataOf(const Comparison& comparison)
{
    std::vector<MissingData> found;
    checkFiles(comparison.base, found);
    if (comparison.candidate.selection != comparison.base.selection) {
        checkFiles(comparison.candidate, found);
    }
    checkRanks(comparison.base, comparison.candidate, found);
    checkRanks(comparison.candidate, comparison.base, found);

    checkDevices(comparison, found);
    checkUncountedWork(comparison, found);
    checkIterations(comparison, found);

    const ComparisonRow& total = comparison.total;
    const double before = untimedLaunches(comparison.base, total.base);
    const double after = untimedLaunches(comparison.candidate, total.candidate);
    if (total.base.time && total.candidate.time && std::abs(after - before) > 1e-9) {
        found.push_back(
            {fmt::format("the numbers of launches without a duration differ: {} → {}{}", decimalText(before, 2),
                 decimalText(after, 2), comparison.per == Per::Step ? " a step" : ""),
                recordAgain});
    }
    return found;
}

} // namespace kernlane

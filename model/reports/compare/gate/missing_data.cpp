#include "model/reports/compare/gate/missing_data.h"

#include "model/base/text.h"
#include "model/scope/slice_scope.h"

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
    /// Files that tell no rank are counted.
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
        } else if (recording && !source.launches.empty() && !side.selection->windows[index].empty()) {
            // The parts of one process are not ranks, and neither are files whose chips are merged.
            std::size_t& unnumbered = recordings[*recording].unnumbered;
            unnumbered = source.isOrdinal || !source.recording.empty() || side.selection->scope.mergeDevices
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

void checkRanks(
    const ComparedSide& side, const ComparedSide& other, std::string_view role, std::vector<MissingData>& found)
{
    const std::vector<RanksPresent> recordings = ranksOfRecordings(side);
    const RanksPresent own = allOf(recordings);
    const RanksPresent theirs = allOf(ranksOfRecordings(other));
    // Whoever names the ranks of each side means to set these against each other.
    const bool areChosen
        = !side.selection->scope.ranks.empty() && !other.selection->scope.ranks.empty() && own.size() == theirs.size();
    if (const std::string lacking = ranksLacking(own, theirs); !lacking.empty() && !areChosen && own.size() > 0) {
        found.push_back(
            {fmt::format("the {} lacks {}, which the other side has", role, lacking), recordSameRanks, true});
    }
    for (const RanksPresent& ranks : recordings) {
        if (const std::string lacking = ranksLacking(ranks, own); !lacking.empty()) {
            found.push_back({fmt::format("a recording of the {} lacks {}", role, lacking), recordSameRanks});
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
    const auto isSummed
        = [](const ComparedSide& side) { return !side.selection->scope.mergeDevices && !side.trace().isSimulated(); };
    if (!isSummed(comparison.base) || !isSummed(comparison.candidate)
        || std::max(comparison.base.trace().devices().size(), comparison.candidate.trace().devices().size()) < 2) {
        return;
    }
    const auto [before, after] = ofBothSides(comparison,
        [&](const ComparedSide& side, auto half) { return computingDevices(side, (comparison.total.*half).launches); });
    if (before != after && std::min(before, after) > 0) {
        found.push_back({fmt::format("kernel times are sums over different numbers of devices: {} → {}", before, after),
            "Record on the same devices, or choose them with --device"});
    }
}

/// Slices that are not counted may hide a regression, but only if they have grown.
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
            {fmt::format("the device's slices that are not counted have grown: {}% → {}% of the launch time",
                 decimalText(before, 1), decimalText(after, 1)),
                "Count them with --launches-from"});
    }
}

/// In a recording, or a step of it.
double untimedLaunches(const ComparedSide& side, const ComparedLaunches& all)
{
    double untimed = all.count.value_or(0) - all.timedCount;
    for (std::uint32_t index = 0; index < side.trace().sourceCount(); ++index) {
        const Windows& windows = side.selection->windows[index];
        for (const UntimedOp& op : side.trace().source(index).untimedOps) {
            const auto window = std::ranges::lower_bound(windows, op.order, {}, &Window::endOrder);
            if (window != windows.end() && window->beginOrder <= op.order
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
    checkRanks(comparison.base, comparison.candidate, "baseline", found);
    checkRanks(comparison.candidate, comparison.base, "candidate", found);

    checkDevices(comparison, found);
    checkUncountedWork(comparison, found);

    const ComparisonRow& total = comparison.total;
    const double before = untimedLaunches(comparison.base, total.base);
    const double after = untimedLaunches(comparison.candidate, total.candidate);
    if (total.base.time && total.candidate.time && std::abs(after - before) > 1e-9) {
        found.push_back({fmt::format("the launches that have no duration differ: {} → {}{}", decimalText(before, 2),
                             decimalText(after, 2), comparison.per == Per::Step ? " a step" : ""),
            recordAgain});
    }
    return found;
}

} // namespace kernlane

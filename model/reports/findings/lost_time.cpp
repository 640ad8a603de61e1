#include "model/reports/findings/lost_time.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/reports/critical_path/critical_path.h"
#include "model/reports/findings/idle_causes.h"
#include "model/reports/steps/step_times.h"
#include "model/trace/formats.h"

namespace kernlane {
namespace {

using DeviceLaunch = DeviceTimeline::Entry;

/// The times that count in one Process: its steps, or the parts of a scope without whole steps.
std::vector<TimeRange> countedTimes(const Selection& selection, std::uint32_t process, const Ledger& ledger)
{
    if (!ledger.hasSteps) {
        return elapsedTimeOf(selection, process).ranges();
    }
    std::vector<TimeRange> times;
    for (const StepTime* step : stepsInScope(selection, process)) {
        if (step->elapsed && !ledger.outliers.contains(step->number)) {
            times.push_back(*step->elapsed);
        }
    }
    std::ranges::sort(times, {}, &TimeRange::begin);
    return times;
}

Intervals timesOf(std::span<const DeviceLaunch> launches, const auto& isWanted)
{
    Intervals times;
    for (const DeviceLaunch& launch : launches) {
        isWanted(launch) ? times.append(launch.time) : void();
    }
    return times;
}

Intervals timesOfKind(std::span<const DeviceLaunch> launches, LaunchKind kind)
{
    return timesOf(launches, [kind](const DeviceLaunch& launch) { return launch.kind == kind; });
}

/// The device with the most time outside collectives, which the others wait for.
struct DecidingDevice {
    /// Whether its rank is not late, its time outside collectives, and its compute time.
    std::tuple<bool, Picoseconds, Picoseconds> claim;
    std::uint32_t process = 0;
    std::size_t device = 0;
};

/// A late rank is a finding of its own, so the other findings are about what the ranks have in common.
std::map<std::uint32_t, DecidingDevice> decidingDevices(
    const Selection& selection, const Ledger& ledger, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    std::map<std::uint32_t, DecidingDevice> byRecording;
    for (std::uint32_t index = 0; index < trace.processes().size(); ++index) {
        throwIfStopped(stop);
        const Process& process = trace.processes()[index];
        const Intervals counted(selection.scope.keepsRank(process.rank) ? countedTimes(selection, index, ledger)
                                                                        : std::vector<TimeRange>());
        const std::vector<DeviceTimeline> devices = deviceTimelines(selection, index);
        for (std::size_t device = 0; device < devices.size() && !counted.ranges().empty(); ++device) {
            const Intervals computing = devices[device].work->computing & counted;
            const Intervals sending = timesOfKind(devices[device].work->launches, LaunchKind::Communication) & counted;
            const DecidingDevice candidate{{!process.rank || !ledger.lateRanks.contains(*process.rank),
                                               counted.length() - (sending - computing).length(), computing.length()},
                index, device};
            if (DecidingDevice& best = byRecording[process.recording];
                !devices[device].isCopyOnly && candidate.claim > best.claim) {
                best = candidate;
            }
        }
    }
    return byRecording;
}

/// By Source and launch, whether the launch is on the critical path. The path runs through all steps at once, since the
/// host's work for one step can hide the last launches of the step before.
std::vector<std::vector<bool>> launchesOnPath(const Trace& trace, const Waits& waits, std::span<const TimeRange> steps)
{
    const auto lastIn = [&](TimeRange step) {
        const auto after = std::ranges::upper_bound(
            waits.launches, step.end, {}, [](const TimedLaunch& each) { return each.time.end; });
        return after != waits.launches.begin() && std::prev(after)->time.end == step.end
            ? static_cast<std::uint32_t>(after - waits.launches.begin() - 1)
            : Maybe<std::uint32_t>();
    };
    const auto walkFrom = [&](Maybe<std::uint32_t> last) {
        std::vector<std::vector<bool>> isOnPath(trace.sourceCount());
        const TimeRange time{steps.front().begin, steps.back().end - Picoseconds(last ? 1 : 0)};
        for (const PathSegment& segment : pathThrough(trace, waits, time, last).segments) {
            if (segment.isLaunch()) {
                isOnPath[segment.launch->source].resize(trace.source(segment.launch->source).launches.size());
                isOnPath[segment.launch->source][segment.launch->index] = true;
            }
        }
        return isOnPath;
    };
    const Maybe<std::uint32_t> last = lastIn(steps.back());
    std::vector<std::vector<bool>> isOnPath = walkFrom(last);
    // No step follows the last to hide its launches, so they count only if those of the step before do.
    if (const Maybe<std::uint32_t> before = steps.size() > 1 && last ? lastIn(steps[steps.size() - 2]) : std::nullopt) {
        const auto isHidden = [&](const TimedLaunch& launch) {
            return isOnPath[launch.ref.source].empty() || !isOnPath[launch.ref.source][launch.ref.index];
        };
        const auto issuedFrom
            = std::ranges::find_if(waits.launches.begin() + *before + 1, waits.launches.end(), std::not_fn(isHidden));
        if (isHidden(waits.launches[*before]) && issuedFrom->issued > waits.launches[*before].time.end) {
            return walkFrom(std::nullopt);
        }
    }
    return isOnPath;
}

/// The times in which a Process's collectives wait for other ranks: for the late ones, and for any.
std::pair<Intervals, Intervals> waitsForRanks(
    const Collectives& collectives, std::uint32_t process, const Ledger& ledger)
{
    const Trace& trace = *collectives.trace;
    std::vector<TimeRange> forLate;
    std::vector<TimeRange> forAny;
    for (const CollectiveInstance& instance : collectives.instances) {
        for (const std::uint32_t member : instance.lateRank ? instance.members : std::span<const std::uint32_t>()) {
            const CollectiveLaunch& launch = collectives.launches[member];
            if (trace.processOf(launch.ref.source) == process) {
                forAny.push_back(timeOnDevice(trace, {launch.ref, launch.wait}).value_or(TimeRange()));
                forLate.insert(forLate.end(), ledger.lateRanks.count(*instance.lateRank), forAny.back());
            }
        }
    }
    return {Intervals(std::move(forLate)), Intervals(std::move(forAny))};
}

/// Charges the time in which a launch of one device runs, unless other work hides the launch.
class LaunchCharger {
public:
    LaunchCharger(const Trace& trace, std::span<const DeviceLaunch> launches, const Intervals& counted, Ledger& ledger)
        : m_trace(trace)
        , m_ledger(ledger)
    {
        const Intervals computing = timesOfKind(launches, LaunchKind::Compute);
        Intervals doubled;
        Picoseconds computesUntil = Picoseconds::min();
        for (const DeviceLaunch& launch : launches) {
            if (launch.kind == LaunchKind::Compute) {
                doubled.append({launch.time.begin, std::min(launch.time.end, computesUntil)});
                computesUntil = std::max(computesUntil, launch.time.end);
            }
        }
        m_open = {counted - doubled, counted - computing,
            counted - (computing | timesOfKind(launches, LaunchKind::Communication))};
        m_chargedUntil.fill(Picoseconds::min());
    }

    void setWaits(const std::pair<Intervals, Intervals>& waits)
    {
        const Intervals& open = m_open.at(static_cast<std::size_t>(LaunchKind::Communication));
        m_forLateRanks = waits.first & open;
        m_forOtherRanks = (waits.second - waits.first) & open;
    }

    /// The launches must come by start.
    void charge(const DeviceLaunch& launch)
    {
        const auto kind = static_cast<std::size_t>(launch.kind);
        const TimeRange time{std::clamp(m_chargedUntil.at(kind), launch.time.begin, launch.time.end), launch.time.end};
        m_chargedUntil.at(kind) = std::max(m_chargedUntil.at(kind), time.end);
        const Picoseconds exposed = m_open.at(kind).lengthWithin(time);
        if (exposed == Picoseconds::zero()) {
            return;
        }
        const std::string_view kernel = m_trace.text(launch.ref, &Launch::kernel);
        const Picoseconds forLate
            = launch.kind == LaunchKind::Communication ? m_forLateRanks.lengthWithin(time) : Picoseconds::zero();
        if (const std::optional<Loss> loss = lossOf(launch)) {
            m_ledger[*loss].add(time, exposed - forLate, kernel);
            m_ledger[Loss::LateRank].add(time, forLate);
            m_ledger[*loss].count += loss != Loss::TinyLaunches ? 1 : 0;
            m_ledger.waitInCollectives
                += loss == Loss::Communication ? m_forOtherRanks.lengthWithin(time) : Picoseconds::zero();
        } else {
            m_ledger.exposed[launch.ref.source].resize(m_trace.source(launch.ref.source).launches.size());
            m_ledger.exposed[launch.ref.source][launch.ref.index] = exposed;
            m_ledger.exposedCompute += exposed;
        }
    }

private:
    [[nodiscard]] std::optional<Loss> lossOf(const DeviceLaunch& launch) const
    {
        if (launch.kind == LaunchKind::Communication) {
            return Loss::Communication;
        }
        if (isPageableCopy(m_trace, launch.ref)) {
            return Loss::PageableCopies;
        }
        if (launch.time.length() < tinyLaunch) {
            return Loss::TinyLaunches;
        }
        return launch.kind == LaunchKind::Memory ? std::optional(Loss::OtherCopies) : std::nullopt;
    }

    const Trace& m_trace;
    Ledger& m_ledger;
    /// By LaunchKind, the times that count and in which nothing hides such a launch.
    std::array<Intervals, launchKinds.size()> m_open;
    std::array<Picoseconds, launchKinds.size()> m_chargedUntil{};
    Intervals m_forLateRanks;
    Intervals m_forOtherRanks;
};

/// Where the host's waits are missing, a path would take them for work of the host that hides the launches. PyTorch
/// records every call of the CUDA and HIP runtimes.
bool recordsHostWaits(const Trace& trace, const Waits& waits)
{
    const auto called = std::ranges::find_if(waits.launches,
        [&](const TimedLaunch& launch) { return static_cast<bool>(trace.field(launch.ref, &Launch::callSlice)); });
    if (called == waits.launches.end()) {
        return false;
    }
    const Source& source = trace.source(called->ref.source);
    const std::string_view call = source.strings[source.slices[*trace.field(called->ref, &Launch::callSlice)].name];
    return !waits.ofHost.empty() || (isFromPyTorch(source) && (call.starts_with("cu") || call.starts_with("hip")));
}

void chargeDevice(const Selection& selection, const DecidingDevice& deciding, const Collectives& collectives,
    Ledger& ledger, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    const Process& process = trace.processes()[deciding.process];
    const std::vector<TimeRange> steps = countedTimes(selection, deciding.process, ledger);
    const Intervals counted(steps);
    ledger.process = ledger.steps == 0 ? deciding.process : ledger.process;
    ledger.whole = checkedSum(ledger.whole, counted.length());
    ledger.steps += ledger.hasSteps ? steps.size() : 1;

    const Waits& waits = waitsOf(trace, deciding.process, stop);
    const std::vector<DeviceTimeline> devices = deviceTimelines(selection, deciding.process);
    std::vector<DeviceLaunch> ofAllDevices;
    for (const DeviceTimeline& device : devices.size() > 1 ? devices : std::span<const DeviceTimeline>()) {
        ofAllDevices.insert(ofAllDevices.end(), device.work->launches.begin(), device.work->launches.end());
    }
    sortMostlyOrdered(ofAllDevices, [](const DeviceLaunch& launch) { return launch.time.begin; });
    const std::vector<DeviceLaunch>& launches = devices[deciding.device].work->launches;
    chargeIdleTime(trace, process, waits, devices.size() > 1 ? ofAllDevices : launches, steps, ledger, stop);

    // With several devices, the path follows only one of those that run side by side. Long waits of queued launches
    // show dependencies that the trace does not record.
    const bool hasPath
        = devices.size() == 1 && recordsHostWaits(trace, waits) && ledger.idleWhileQueued < ledger.whole / 10;
    const auto isOnPath = hasPath ? launchesOnPath(trace, waits, steps) : std::vector<std::vector<bool>>();
    LaunchCharger charger(trace, launches, counted, ledger);
    charger.setWaits(waitsForRanks(collectives, deciding.process, ledger));
    for (const DeviceLaunch& launch : launches) {
        throwIfStopped(stop);
        const bool isTiny = launch.time.length() < tinyLaunch && launch.kind != LaunchKind::Communication;
        ledger[Loss::TinyLaunches].count += isTiny && counted.lengthWithin(launch.time) > Picoseconds::zero() ? 1 : 0;
        if (!launch.isOmitted
            && (!hasPath || (!isOnPath[launch.ref.source].empty() && isOnPath[launch.ref.source][launch.ref.index]))) {
            charger.charge(launch);
        }
    }
}

/// Without elapsed times, the launches of the chip with the most work are taken to run one after the other.
void chargeBusiestChip(const Selection& selection, Ledger& ledger)
{
    const Trace& trace = *selection.trace;
    using Chip = std::pair<std::uint32_t, Maybe<std::int64_t>>;
    const auto chipOf = [&](LaunchRef ref) {
        return selection.scope.mergeDevices ? Chip(trace.recordingOf(ref.source), {})
                                            : Chip(ref.source, trace.field(ref, &Launch::device));
    };
    std::map<Chip, Picoseconds> work;
    for (const auto& [ref, duration] : selection.launches) {
        Picoseconds& time = work[chipOf(ref)];
        time = trace.field(ref, &Launch::kind) != LaunchKind::Communication ? checkedSum(time, duration.valueOr({}))
                                                                            : time;
    }
    const auto busiest = std::ranges::max_element(work, {}, [](const auto& each) { return each.second; });
    ledger.steps = std::max<std::size_t>(ledger.hasSteps ? selection.steps.size() : 1, 1);
    for (const auto& [ref, duration] : selection.launches) {
        if (!duration || chipOf(ref) != busiest->first) {
            continue;
        }
        ledger.whole = checkedSum(ledger.whole, *duration);
        if (trace.field(ref, &Launch::kind) == LaunchKind::Communication) {
            ledger[Loss::Communication].add({}, *duration, trace.text(ref, &Launch::kernel));
            ++ledger[Loss::Communication].count;
        } else {
            ledger.exposed[ref.source].resize(trace.source(ref.source).launches.size());
            ledger.exposed[ref.source][ref.index] = *duration;
            ledger.exposedCompute += *duration;
        }
    }
}

std::set<std::int64_t> lateRanksOf(const Collectives& collectives)
{
    std::map<std::int64_t, Picoseconds> caused;
    Picoseconds all{};
    for (const CollectiveInstance& instance : collectives.instances) {
        if (instance.lateRank) {
            caused[*instance.lateRank] += instance.wait;
            all = checkedSum(all, instance.wait);
        }
    }
    std::set<std::int64_t> late;
    for (const auto& [rank, wait] : caused) {
        if (percentOf(wait, all) >= leastPercentOfLateRank(collectives)) {
            late.insert(rank);
        }
    }
    return late;
}

} // namespace

void LostTime::add(TimeRange when, Picoseconds amount, std::string_view part)
{
    if (amount <= Picoseconds::zero()) {
        return;
    }
    time += amount;
    longest = when.length() > longest.length() ? when : longest;
    if (const auto known = parts.find(part); known != parts.end()) {
        known->second += amount;
    } else if (!part.empty()) {
        parts.emplace(part, amount);
    }
}

std::pair<std::string_view, Picoseconds> LostTime::largestPart() const
{
    const auto largest = std::ranges::max_element(parts, {}, [](const auto& part) { return part.second; });
    return largest != parts.end() ? std::pair<std::string_view, Picoseconds>(*largest)
                                  : std::pair<std::string_view, Picoseconds>();
}

Ledger ledgerOf(const Selection& selection, const Collectives& collectives, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    Ledger ledger{.hasSteps = !selection.steps.empty() && !selection.cutsSteps};
    ledger.exposed.resize(trace.sourceCount());
    if (!whyElapsedTimeHasNoMeaning(trace).empty()) {
        chargeBusiestChip(selection, ledger);
        return ledger;
    }
    for (const OutlierStep& outlier : ledger.hasSteps ? outlierSteps(selection) : std::vector<OutlierStep>()) {
        // As in a comparison, a step that the user has chosen is not left out as warm-up.
        if (outlier.kind == OutlierKind::CutOff || !selection.chosenSteps) {
            ledger.outliers.insert(outlier.step->number);
        }
    }
    if (ledger.outliers.size() >= selection.steps.size()) {
        ledger.outliers.clear();
    }
    ledger.lateRanks = lateRanksOf(collectives);
    for (const auto& [recording, device] : decidingDevices(selection, ledger, stop)) {
        if (device.claim != DecidingDevice().claim) {
            chargeDevice(selection, device, collectives, ledger, stop);
        }
    }
    return ledger;
}

} // namespace kernlane

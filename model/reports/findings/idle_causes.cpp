#include "model/reports/findings/idle_causes.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/critical_path/critical_path.h"
#include "model/trace/arguments.h"

namespace kernlane {
namespace {

/// In a longer gap, the host does more than dispatch the next op.
constexpr Picoseconds longestDispatch = std::chrono::microseconds(250);
/// An idle device starts a launch within this time of its call's end.
constexpr Picoseconds longestLaunchDelay = std::chrono::microseconds(50);

/// Goes through a Process's idle gaps in order.
class GapCharger {
public:
    GapCharger(const Trace& trace, const Waits& waits, Ledger& ledger)
        : m_trace(trace)
        , m_waits(waits)
        , m_ledger(ledger)
    {
    }

    /// `next` ends the gap, unless the step does.
    void charge(TimeRange gap, const DeviceTimeline::Entry* next, TimeRange step)
    {
        const std::optional<TimeRange> call = next != nullptr && !next->isOmitted ? callOf(next->ref) : std::nullopt;
        const bool endsStep = next == nullptr || next->time.begin > gap.end;
        m_idleTimes.append(gap);
        // The time until which the host keeps the device waiting.
        Picoseconds late = next == nullptr && !m_waits.threads.empty() ? gap.end : gap.begin;
        if (call && call->end > gap.begin) {
            late = std::min(gap.end, call->end + longestLaunchDelay);
        }
        const bool isPageable = call && !endsStep && isPageableCopy(m_trace, next->ref);
        if (call && !endsStep && call->begin < gap.end
            && (isPageable || (next->kind == LaunchKind::Memory && call->end > next->time.end))) {
            // The host is in the copy's own call, where the driver stages the data in pinned memory.
            const TimeRange staging{std::max(gap.begin, call->begin), gap.end};
            m_ledger[isPageable ? Loss::PageableCopies : Loss::OtherCopies].add(
                staging, staging.length(), m_trace.text(next->ref, &Launch::kernel));
            gap.end = staging.begin;
            late = std::min(late, gap.end);
        }
        if (!endsStep) {
            gap.begin = chargeToWaits({gap.begin, late}, step);
        }
        const bool isTiny = !endsStep && next->kind != LaunchKind::Communication && gap.length() <= longestDispatch
            && next->time.length() < std::max(tinyLaunch, gap.length());
        if (isTiny) {
            m_ledger[Loss::TinyLaunches].add(
                gap, gap.length(), next->isOmitted ? "" : m_trace.text(next->ref, &Launch::kernel));
            m_ledger[Loss::TinyLaunches].count += next->time.length() < tinyLaunch ? 0 : 1;
            m_ledger.idleBeforeTinyLaunches += gap.length();
            return;
        }
        m_ledger[Loss::LateHost].add({gap.begin, late}, late - gap.begin);
        m_lateTimes.append({gap.begin, late});
        m_ledger[Loss::OtherIdle].add({late, gap.end}, gap.end - late);
        m_otherTimes.append({late, gap.end});
        m_ledger.idleWhileQueued += call ? gap.end - late : Picoseconds::zero();
    }

    [[nodiscard]] const Intervals& lateTimes() const { return m_lateTimes; }
    [[nodiscard]] const Intervals& otherTimes() const { return m_otherTimes; }

private:
    /// How far ahead the host would be without one of its waits.
    struct Lead {
        const HostWait* wait = nullptr;
        Picoseconds left{};
        std::string label;
    };

    [[nodiscard]] std::optional<TimeRange> callOf(LaunchRef launch) const
    {
        const Maybe<Picoseconds> issued = m_trace.issueTime(launch);
        const Maybe<SliceId> slice = m_trace.field(launch, &Launch::callSlice);
        if (!issued) {
            return std::nullopt;
        }
        return TimeRange{*issued, slice ? std::max(*issued, m_trace.timeOf({launch.source, *slice}).end) : *issued};
    }

    /// Returns where the part of `late` that no wait explains begins. Only the waits of the same step count, since a
    /// step's last wait, for its result, is seldom avoidable.
    Picoseconds chargeToWaits(TimeRange late, TimeRange step)
    {
        for (; m_nextWait < m_waits.ofHost.size() && m_waits.ofHost[m_nextWait].time.end <= late.end; ++m_nextWait) {
            // A call that takes long on an idle device, as the first one does, is not waiting for the device.
            const HostWait& wait = m_waits.ofHost[m_nextWait];
            m_leads.push_back({&wait, wait.time.length() - m_idleTimes.lengthWithin(wait.time)});
        }
        while (late.begin < late.end && !m_leads.empty() && m_leads.back().wait->time.end > step.begin) {
            Lead& lead = m_leads.back();
            if (lead.label.empty()) {
                const SliceRef call = lead.wait->call;
                const std::string caller = callerOf(m_trace, call);
                lead.label = std::string(m_trace.source(call.source).strings[m_trace.slice(call).name])
                    + (caller.empty() ? "" : " under " + caller);
                ++m_ledger[Loss::HostWaits].count;
            }
            const Picoseconds hidden = std::min(lead.left, late.length());
            m_ledger[Loss::HostWaits].add({late.begin, late.begin + hidden}, hidden, lead.label);
            late.begin += hidden;
            lead.left -= hidden;
            if (lead.left == Picoseconds::zero()) {
                m_leads.pop_back();
            }
        }
        return late.begin;
    }

    const Trace& m_trace;
    const Waits& m_waits;
    Ledger& m_ledger;
    std::size_t m_nextWait = 0;
    std::vector<Lead> m_leads;
    Intervals m_idleTimes;
    Intervals m_lateTimes;
    Intervals m_otherTimes;
};

} // namespace

bool isPageableCopy(const Trace& trace, LaunchRef launch)
{
    if (trace.field(launch, &Launch::kind) != LaunchKind::Memory) {
        return false;
    }
    const std::string_view name = trace.text(launch, &Launch::kernel);
    if (!name.starts_with("[CUDA memcpy") || !contains(name, "Host")) {
        return contains(name, "Pageable");
    }
    // Nsight's kind of memory 0 is pageable.
    const ArgumentReader arguments(trace);
    const JsonView record = arguments.of(launch);
    return record["srcKind"].integer() == 0 || record["dstKind"].integer() == 0;
}

void chargeIdleTime(const Trace& trace, const Process& process, const Waits& waits,
    std::span<const DeviceTimeline::Entry> launches, std::span<const TimeRange> steps, Ledger& ledger,
    const std::stop_token& stop)
{
    GapCharger charger(trace, waits, ledger);
    auto next = launches.begin();
    Picoseconds busyUntil = Picoseconds::min();
    for (const TimeRange step : steps) {
        for (;; ++next) {
            throwIfStopped(stop);
            const bool isInStep = next != launches.end() && next->time.begin < step.end;
            if (const TimeRange gap{std::max(busyUntil, step.begin), isInStep ? next->time.begin : step.end};
                gap.begin < gap.end) {
                charger.charge(gap, next != launches.end() ? &*next : nullptr, step);
            }
            if (!isInStep) {
                break;
            }
            busyUntil = std::max(busyUntil, next->time.end);
        }
    }
    for (const auto& [loss, times] :
        {std::pair(Loss::LateHost, &charger.lateTimes()), {Loss::OtherIdle, &charger.otherTimes()}}) {
        // With the launch queued, the cause is seldom on the thread that issued it.
        const auto threads = loss == Loss::LateHost ? std::span(waits.threads) : std::span<const HostThread>();
        if (ledger[loss].during.innermost.name.empty() && percentOf(times->length(), ledger.whole) >= 1) {
            ledger[loss].during = hostEventsDuring(trace, process, threads, *times, stop);
        }
    }
}

} // namespace kernlane

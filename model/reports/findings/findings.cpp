#include "model/reports/findings/findings.h"

#include "model/base/text.h"
#include "model/reports/efficiency/efficiency.h"
#include "model/reports/efficiency/peak_params.h"
#include "model/reports/findings/finding_notes.h"
#include "model/reports/findings/slow_devices.h"
#include "model/reports/host_events_needed.h"
#include "model/reports/memory/memory_report.h"
#include "model/reports/steps/step_times.h"
#include "model/reports/steps/time_breakdown.h"
#include "model/table/kernel_labels.h"
#include "model/trace/formats.h"
#include "model/trace/python_frames.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

/// An op that reaches this share of its roof is seldom worth tuning.
constexpr double goodEfficiencyPercent = 50;
constexpr std::size_t manyLaunches = 20;
constexpr std::size_t mostOpsNamed = 3;

constexpr std::string_view adviceForCompiling
    = "Ops are compiled as they run, so warm up first, keep shapes fixed, or use precompiled kernels";

std::string_view adviceForLateHost(const HostEvents& events)
{
    constexpr std::string_view loading = "Load batches ahead of the step, with more loader workers and prefetching";
    constexpr std::string_view allocating = "Let the caching allocator warm up, and keep tensor sizes stable";
    constexpr std::string_view firstUse
        = "A kernel's first launch loads its code, so warm up before profiling, or capture the launches in a graph";
    const std::string text
        = lowered((events.innermost.percent >= 33 ? events.innermost.name + events.annotation.name : "")
            + (events.op.percent >= 50 ? events.op.name : ""));
    for (const auto& [word, advice] : {std::pair("dataloader", loading), {"data_load", loading}, {"malloc", allocating},
             {"hostalloc", allocating}, {"cudafree", allocating}, {"hipfree", allocating},
             {"compileand", adviceForCompiling}, {"moduleload", firstUse}, {"launchkernel", firstUse}}) {
        if (contains(text, word)) {
            return advice;
        }
    }
    return "Move the host's work out of the step or onto another thread, or capture the launches in a graph";
}

/// ". For 80% of that time the host is in X, under Y".
std::string duringText(const HostEvents& events)
{
    const auto [innermost, annotation, op] = events;
    if (innermost.name.empty()) {
        return {};
    }
    std::string text = fmt::format(
        ". For {} of that time the host is in {}", shareText(innermost.percent), elided(innermost.name, 70));
    text
        += annotation.name.empty() || annotation.name == innermost.name ? "" : ", under " + elided(annotation.name, 70);
    return text
        + (op.name.empty() || op.name == innermost.name
                ? ""
                : fmt::format(". The op that spans most of it, {}, is {}", shareText(op.percent), elided(op.name, 50)));
}

/// Makes the findings of one Ledger.
class FindingWriter {
public:
    FindingWriter(const Selection& selection, const Ledger& ledger, RankedFindings& result)
        : m_selection(selection)
        , m_ledger(ledger)
        , m_result(result)
    {
    }

    void addHostFindings()
    {
        const LostTime& host = m_ledger[Loss::LateHost];
        add(host, "Late host",
            fmt::format("The device waits {} for the host{}", each(host.time),
                host.during.innermost.name.empty() ? ". No one kind of host event fills a tenth of that time"
                                                   : duringText(host.during)),
            adviceForLateHost(host.during), {"gaps"});

        const LostTime& waits = m_ledger[Loss::HostWaits];
        add(waits, "Synchronising calls",
            fmt::format(
                "The host waits for the device in {}, and the device then idles {} until the host has caught up{}",
                howMany(waits.count, "call", "calls"), durationText(perStep(waits.time)),
                mostOf(waits, "follows", 130)),
            "Keep values on the device instead of reading them in mid-step, and copy without blocking",
            {"critical-path", "--by", "wait"});

        const LostTime& idle = m_ledger[Loss::OtherIdle];
        const bool isQueued = m_ledger.idleWhileQueued > idle.time / 2;
        std::string evidence = fmt::format("The device is idle {}, {}{}", each(idle.time),
            isQueued ? "although its next launch is issued" : "before launches whose host calls are not recorded",
            duringText(idle.during));
        std::string_view advice = isQueued ? "Look for a slow queue in the driver, for waits on events or other "
                                             "devices, or for work that was not recorded"
                                           : "Record the host's runtime calls too, to see whether the host is late";
        advice = adviceForLateHost(idle.during) == adviceForCompiling ? adviceForCompiling : advice;
        if (const std::size_t lost = firstSource().missing.lostCalls.size(); lost > 0) {
            evidence += fmt::format(
                ". It may only seem idle, as the file lacks the kernels of {}", counted(lost, "call", "calls"));
            advice = "Record a shorter stretch, or give the profiler larger buffers";
        }
        add(idle, firstSource().missing.lostCalls.empty() ? "Idle device" : "Missing kernels", evidence, advice,
            {"gaps"});
    }

    void addLaunchFindings()
    {
        if (const LostTime& tiny = m_ledger[Loss::TinyLaunches]; tiny.count >= manyLaunches * m_ledger.steps) {
            const Picoseconds running = tiny.time - m_ledger.idleBeforeTinyLaunches;
            add(tiny, "Many tiny launches",
                fmt::format("{} are shorter than {} or than the gap before them. The device idles {} before them{}",
                    howMany(tiny.count, "launch", "launches"), durationText(tinyLaunch),
                    durationText(perStep(m_ledger.idleBeforeTinyLaunches)),
                    running > tiny.time / 20 ? fmt::format(", and runs them for {}", durationText(perStep(running)))
                                             : ""),
                running > tiny.time / 2 ? "Fuse them, for example with torch.compile, or use a larger batch"
                                        : "Capture them in a graph, fuse them, or use a larger batch",
                {"kernels", "--sort=-launches"});
        }
        const LostTime& pageable = m_ledger[Loss::PageableCopies];
        add(pageable, "Pageable copies",
            fmt::format("{} to or from pageable host memory {} {}, which no kernel hides",
                howMany(pageable.count, "copy", "copies"), pageable.count == m_ledger.steps ? "takes" : "take",
                durationText(perStep(pageable.time))),
            "Pin the host memory, with pin_memory=True in PyTorch, and copy ahead with non_blocking=True",
            {"kernels", "--kind", "memory"});
        const LostTime& copies = m_ledger[Loss::OtherCopies];
        add(copies, "Exposed copies",
            fmt::format("Copies and memsets that no kernel hides take {}{}", each(copies.time), mostOf(copies, "is")),
            "Avoid the copies, or overlap them with compute on a stream of their own, from pinned memory if it is the "
            "host's",
            {"kernels", "--kind", "memory"});
    }

    void addCommunication(const Collectives& collectives)
    {
        const LostTime& sent = m_ledger[Loss::Communication];
        std::string waiting;
        if (m_ledger.waitInCollectives > sent.time / 5) {
            waiting = fmt::format(". Waiting for other ranks is {} of it, but no rank is late on its own",
                share(m_ledger.waitInCollectives, sent.time));
        } else if (std::ranges::none_of(collectives.launches,
                       [](const CollectiveLaunch& each) { return static_cast<bool>(each.wait); })) {
            waiting = m_selection.trace->isMesh() ? ". It includes waiting for other chips"
                                                  : ". It may include waiting for other ranks";
        }
        add(sent, "Exposed communication",
            fmt::format("Communication that no compute hides holds the device up for {}{}{}", each(sent.time),
                mostOf(sent, "is"), waiting),
            "Overlap it with compute, or send fewer and larger messages or fewer bytes", {"collectives"});
    }

    void addLateRanks(const std::stop_token& stop)
    {
        const LostTime& late = m_ledger[Loss::LateRank];
        if (!isNotable(late.time)) {
            return;
        }
        const std::vector<std::int64_t> ranks(m_ledger.lateRanks.begin(), m_ledger.lateRanks.end());
        const Maybe<std::int64_t> usual = m_selection.trace->processes()[m_ledger.process].rank;
        Picoseconds work{};
        Picoseconds idle{};
        for (const TimeBreakdownPtr all
            = breakDownTime(m_selection, m_ledger.hasSteps ? BreakdownBy::Step : BreakdownBy::Rank, stop);
            const BreakdownRow& row : all->rows) {
            if (row.busy && !m_ledger.outliers.contains(row.step.valueOr(-1))) {
                const int sign = (row.rank == ranks.front() ? 1 : 0) - (row.rank == usual ? 1 : 0);
                work += sign * (row.busy->compute + row.busy->memory);
                idle += sign * *row.idle();
            }
        }
        const bool isBusier = work > idle;
        const std::string cause = std::max(work, idle) < late.time / 2
            ? ""
            : fmt::format(". Rank {} {} {} longer than rank {}", ranks.front(), isBusier ? "computes" : "is idle",
                  durationText(perStep(std::max(work, idle))), usual.valueOr(0));
        add(late, "Late rank",
            fmt::format("The other ranks wait at least {} in collectives for {} {}{}", each(late.time),
                ranks.size() > 1 ? "ranks" : "rank", numberRangesText(ranks), cause),
            isBusier ? "Balance the work between the ranks, and check that device's clocks and temperature"
                     : "Look at what that rank's host is doing, such as loading data, logging or collecting garbage",
            {"collectives", "--by", "rank"});
    }

    void addSlowDevices()
    {
        const Trace& trace = *m_selection.trace;
        const bool hasOneProcess = trace.processes().size() == trace.recordingCount();
        const std::optional<SlowDevices> devices = trace.isMesh() || (hasOneProcess && trace.devices().size() > 1)
            ? slowDevicesOf(m_selection)
            : std::nullopt;
        if (!devices || !(trace.isMesh() || devices->haveEqualLaunches)) {
            return;
        }
        // The devices' times are of the whole scope, and the ledger's of the steps that count.
        const double share = percentOf(devices->excess, devices->slowest).value_or(0) / 100;
        const Picoseconds work
            = m_ledger.exposedCompute + m_ledger[Loss::TinyLaunches].time - m_ledger.idleBeforeTinyLaunches;
        add(std::chrono::round<Picoseconds>(work * share),
            {devices->finding, "Slow chip", {},
                "Spread the work evenly over the chips, and check the slow ones' clocks",
                {"kernels", "--by", "device"}});
    }

    void addOps(const Efficiency& efficiency)
    {
        struct SlowOp {
            Picoseconds gain{};
            std::size_t rows = 0;
            std::pair<Picoseconds, const EfficiencyRow*> worst;
        };
        std::map<std::string_view, SlowOp> byName;
        for (const EfficiencyRow& row : efficiency.rows) {
            if (const Picoseconds gain = gainOfRow(row); gain > Picoseconds::zero()) {
                SlowOp& op = byName[row.model->op];
                op = {op.gain + gain, op.rows + 1, gain > op.worst.first ? std::pair(gain, &row) : op.worst};
            }
        }
        std::vector<SlowOp> ops;
        std::ranges::transform(byName, std::back_inserter(ops), [](const auto& each) { return each.second; });
        std::ranges::stable_sort(ops, std::greater{}, &SlowOp::gain);
        auto op = ops.begin();
        for (; op != ops.end() && op - ops.begin() < std::ptrdiff_t{mostOpsNamed} && isNotable(op->gain); ++op) {
            const EfficiencyRow& row = *op->worst.second;
            const std::string others = op->rows < 2
                ? ""
                : fmt::format(". That shape has {} of the gain, and the rest is at {}",
                      share(op->worst.first, op->gain), counted(op->rows - 1, "other shape", "other shapes"));
            add(op->gain,
                {{capitalised(rateText(row, false)) + others}, "Far from the roofline: " + elided(row.model->op, 50),
                    {}, adviceForOp(row), commandForOp(row), keyOf(row)});
        }
        Picoseconds rest{};
        std::for_each(op, ops.end(), [&](const SlowOp& each) { rest += each.gain; });
        if (const auto count = ops.end() - op; count > 1) {
            add(rest,
                {{fmt::format(
                     "Each runs below half of its roof, and this is the sum of their gains. Of the largest, {}",
                     rateText(*op->worst.second, true))},
                    fmt::format("Far from the roofline: {} smaller ops", count), {},
                    "No single op is worth much, so try what changes many: a compiler, a narrower type or a larger "
                    "batch",
                    {"efficiency"}, keyOf(*op->worst.second)});
        }
    }

    void addCompilation(Picoseconds gaps)
    {
        m_result.rows.push_back(
            {{fmt::format("The gaps between ops add up to {}, over twenty times the kernel time, and are left out here",
                 durationText(gaps))},
                "Compilation in the profile", {},
                "Profile a run that is warmed up, or cut the first iteration off with signposts",
                {"efficiency", "--by", "call", "--sort=-gap_ns"}});
    }

    void addOpToOpGaps(Picoseconds saving)
    {
        add(saving,
            {{fmt::format("The gaps between ops exceed the usual 6 µs by {}", each(saving))}, "Op-to-op gaps", {},
                "Capture the ops in a metal trace", {"efficiency", "--by", "call", "--sort=-gap_ns"}});
    }

    void addMemory(const MemoryUse& use)
    {
        for (const Finding& finding : memoryFindings(use)) {
            m_result.rows.push_back({finding, finding.time ? "Out of memory" : "Growing memory", {},
                finding.time ? "Lower the peak with a smaller batch or with activation checkpointing"
                             : "Detach or drop the tensors that are kept from step to step, such as logged losses",
                {"memory", "--by", "op"}});
        }
    }

private:
    static std::string share(Picoseconds part, Picoseconds whole)
    {
        return shareText(std::min(100.0, percentOf(part, whole).value_or(0)));
    }

    static std::string rateText(const EfficiencyRow& row, bool namesOp)
    {
        const std::string size = sizeText(*row.model);
        const std::string unnamed = size.empty() ? "it" : "at " + size + " it";
        return fmt::format("{} reaches {} of its {} roof", namesOp ? opAndSizeText(*row.model) : unnamed,
            shareText(row.percent().value_or(0)),
            row.computeFloor.value > row.memoryFloor.value ? "compute" : "bandwidth");
    }

    static std::vector<std::string> keyOf(const EfficiencyRow& row)
    {
        return {std::string(row.model->op), std::string(row.model->shape), std::string(row.model->dtype)};
    }

    /// An op of the host can be the scope. Other ops are named after their kernels.
    [[nodiscard]] std::vector<std::string> commandForOp(const EfficiencyRow& row) const
    {
        const Trace& trace = *m_selection.trace;
        const LaunchRef launch = row.launches.front().ref;
        const std::string op(row.model->op);
        if (isFromPyTorch(trace.source(launch.source)) && m_selection.scope.under.empty()) {
            return {"efficiency", "--under", op};
        }
        return contains(trace.text(launch, &Launch::kernel), op) && m_selection.scope.filter.empty()
            ? std::vector<std::string>{"efficiency", "--filter", op}
            : std::vector<std::string>{"efficiency"};
    }

    static std::string adviceForOp(const EfficiencyRow& row)
    {
        if (!row.advice.empty()) {
            return capitalised(row.advice);
        }
        return row.model->work.precision
            ? "Try a kernel that is tuned for this shape or a narrower type, and pad any size that is odd"
            : "Check for strided or unaligned tensors, or fuse the op with its neighbours";
    }

    /// ". 80% of it is NAME", if one name has a third of the time.
    static std::string mostOf(const LostTime& lost, std::string_view verb, std::size_t width = 60)
    {
        const auto [name, time] = lost.largestPart();
        return time < lost.time / 3 || name.empty()
            ? ""
            : fmt::format(". {} of it {} {}", time == lost.time ? "All" : share(time, lost.time), verb,
                  elided(shortKernelName(name), width));
    }

    [[nodiscard]] const Source& firstSource() const
    {
        return m_selection.trace->source(m_selection.trace->processes()[m_ledger.process].sources.front());
    }
    [[nodiscard]] std::string_view period() const
    {
        const std::string_view withoutSteps = m_ledger.steps > 1 ? " a recording" : "";
        return m_ledger.hasSteps ? " a step" : withoutSteps;
    }

    [[nodiscard]] Picoseconds perStep(Picoseconds time) const
    {
        return dividedRounded(time, static_cast<std::int64_t>(m_ledger.steps));
    }
    [[nodiscard]] std::string each(Picoseconds time) const { return durationText(perStep(time)).append(period()); }
    [[nodiscard]] bool isNotable(Picoseconds time) const { return percentOf(time, m_ledger.whole) >= leastGainPercent; }

    [[nodiscard]] std::string howMany(std::size_t count, std::string_view one, std::string_view many) const
    {
        return counted(std::max<std::size_t>((count + m_ledger.steps / 2) / m_ledger.steps, 1), one, many)
            .append(period());
    }

    /// A launch gains at most its part of the headroom, and at most the time for which nothing hides it.
    [[nodiscard]] Picoseconds gainOfRow(const EfficiencyRow& row) const
    {
        const double percent = row.percent().value_or(100);
        Picoseconds gain{};
        for (const auto& [ref, duration] : percent < goodEfficiencyPercent ? row.launches : SelectedLaunches()) {
            if (const std::vector<Picoseconds>& exposed = m_ledger.exposed[ref.source]; !exposed.empty()) {
                gain += std::min(
                    exposed[ref.index], std::chrono::round<Picoseconds>(duration.valueOr({}) * (1 - percent / 100)));
            }
        }
        return gain;
    }

    void add(Picoseconds total, RankedFinding finding)
    {
        if (isNotable(total)) {
            finding.gain = perStep(std::min(total, m_ledger.whole));
            m_result.rows.push_back(std::move(finding));
        }
    }

    void add(const LostTime& lost, std::string title, std::string evidence, std::string_view advice,
        std::vector<std::string> subcommand)
    {
        const std::optional<TimeRange> time
            = lost.longest.length() > Picoseconds::zero() ? std::optional(lost.longest) : std::nullopt;
        add(lost.time, {{std::move(evidence), time}, std::move(title), {}, std::string(advice), std::move(subcommand)});
    }

    const Selection& m_selection;
    const Ledger& m_ledger;
    RankedFindings& m_result;
};

} // namespace

std::optional<double> RankedFindings::percentOf(const RankedFinding& finding) const
{
    return finding.gain ? kernlane::percentOf(*finding.gain, step) : std::nullopt;
}

RankedFindingsPtr rankFindings(const ReportInput& input)
{
    const Selection& selection = *input.run;
    requireHostEvents(*selection.trace);
    const PeakChoices peaks = peakChoicesOf(input.params);
    CollectivesPtr collectives;
    EfficiencyPtr efficiency;
    MemoryUsePtr memory;
    Ledger ledger;
    parallelFor(input.threads, 2, [&](std::size_t part) {
        if (part == 0) {
            efficiency = efficiencyOf(selection, EfficiencyBy::Shape, peaks, input.threads, input.stop);
        } else {
            collectives = collectivesOf(selection, CollectivesBy::Size, {}, input.stop);
            ledger = ledgerOf(selection, *collectives, input.stop);
            memory = memoryUseOf(selection, input.stop);
        }
    });
    const Picoseconds gaps = gapsLookLikeCompilation(*efficiency) ? Picoseconds::zero() : efficiency->metalTraceSaving;
    ledger.whole += gaps;

    RankedFindings result;
    FindingWriter writer(selection, ledger, result);
    if (ledger.whole > Picoseconds::zero()) {
        result.step = dividedRounded(ledger.whole, static_cast<std::int64_t>(ledger.steps));
        writer.addHostFindings();
        writer.addLaunchFindings();
        writer.addCommunication(*collectives);
        writer.addLateRanks(input.stop);
        writer.addSlowDevices();
        writer.addOps(*efficiency);
        writer.addOpToOpGaps(gaps);
    }
    writer.addMemory(*memory);
    if (gapsLookLikeCompilation(*efficiency)) {
        writer.addCompilation(efficiency->metalTraceSaving);
    }
    std::ranges::stable_sort(result.rows, std::greater{},
        [](const RankedFinding& each) { return std::pair(!each.gain && each.time, each.gain); });
    describeFindings(selection, ledger, *efficiency, result);
    return std::make_shared<const RankedFindings>(std::move(result));
}

std::string gainText(Maybe<Picoseconds> gain, std::optional<double> percent)
{
    return gain ? fmt::format("up to {} ({})", durationText(*gain), shareText(percent.value_or(0))) : "";
}

} // namespace kernlane

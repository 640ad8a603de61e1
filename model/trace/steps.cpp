#include "model/trace/steps.h"

#include "model/base/intervals.h"

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

struct StepEvidence {
    StepTime time;
    /// Covers the step's marks and its launches.
    std::optional<TimeRange> extent;
    /// The end of the launches that were issued before the step, or for a chosen step its own first start if sooner.
    Picoseconds earlierWorkEnd = Picoseconds::min();
    /// The time before the step belongs to no step: the steps before it were not recorded, or the user chose the marks.
    bool followsPause = true;
    Maybe<Picoseconds> waitEnd;

    [[nodiscard]] Picoseconds start() const { return time.marked.value_or(extent.value_or(TimeRange())).begin; }
};

using EvidenceByStep = std::map<std::int64_t, StepEvidence>;

void addMarks(const Source& source, const std::vector<StepMark>& marks, Picoseconds offset, EvidenceByStep& steps)
{
    const std::vector<Picoseconds>& queued = source.missing.queuedCalls;
    for (const StepMark& mark : marks) {
        StepEvidence& step = steps[mark.step];
        if (mark.time && mark.isFinished) {
            step.time.marked = hull(step.time.marked, *mark.time + offset);
            step.extent = hull(step.extent, *mark.time + offset);
            step.time.hasQueuedCalls = step.time.hasQueuedCalls
                || std::ranges::lower_bound(queued, mark.time->begin)
                    != std::ranges::lower_bound(queued, mark.issueTime().value_or(TimeRange()).end);
        }
    }
}

void addLaunches(const std::vector<StepRun>& runs, Picoseconds offset, Steps::Origin origin, EvidenceByStep& steps)
{
    Picoseconds latestEnd = Picoseconds::min();
    for (const StepRun& run : runs) {
        if (run.step) {
            StepEvidence& step = steps[*run.step];
            step.earlierWorkEnd = step.time.launches == 0 ? latestEnd : step.earlierWorkEnd;
            if (origin == Steps::Origin::Chosen && run.onDevice) {
                step.earlierWorkEnd = std::min(step.earlierWorkEnd, run.onDevice->begin + offset);
            }
            step.time.launches += run.launches;
            step.time.launchTime = cappedSum(step.time.launchTime, run.launchTime);
            step.extent = run.onDevice ? hull(step.extent, *run.onDevice + offset) : step.extent;
        }
        latestEnd = run.onDevice ? std::max(latestEnd, run.onDevice->end + offset) : latestEnd;
    }
}

void addServingLoads(const Source& source, Picoseconds offset, EvidenceByStep& steps)
{
    for (const auto& [number, load] : source.stepLoads) {
        const auto step = steps.find(number);
        if (step == steps.end()) {
            continue;
        }
        step->second.time.load = &load;
        if (const auto wait = source.requestWaits.find(number); wait != source.requestWaits.end()) {
            step->second.time.requestWait = wait->second.length();
            step->second.waitEnd = wait->second.end + offset;
        }
    }
}

/// Some programs number their steps in tens, so the usual distance between numbers is the smallest one.
void markPauses(EvidenceByStep& steps)
{
    const auto distanceTo = [](auto step) {
        return static_cast<std::uint64_t>(step->first) - static_cast<std::uint64_t>(std::prev(step)->first);
    };
    std::uint64_t stride = std::numeric_limits<std::uint64_t>::max();
    for (auto step = steps.begin(); step != steps.end(); ++step) {
        stride = step != steps.begin() ? std::min(stride, distanceTo(step)) : stride;
    }
    for (auto step = steps.begin(); step != steps.end(); ++step) {
        step->second.followsPause = step == steps.begin() || distanceTo(step) > stride;
    }
}

void assignElapsedTimes(EvidenceByStep& steps, Picoseconds unrecordedEnd)
{
    std::vector<StepEvidence*> inTime;
    for (auto& [number, step] : steps) {
        if (step.extent) {
            inTime.push_back(&step);
        }
    }
    std::ranges::stable_sort(inTime, {}, &StepEvidence::start);
    Picoseconds boundary = unrecordedEnd;
    for (StepEvidence* step : inTime) {
        if (step->waitEnd) {
            boundary = std::max(boundary, *step->waitEnd);
        } else if (step == inTime.front() || step->followsPause) {
            boundary = std::max({boundary, step->start(), step->earlierWorkEnd});
        }
        const Picoseconds begin = boundary;
        boundary = std::max(boundary, step->extent.value_or(TimeRange()).end);
        step->time.elapsed = TimeRange{begin, boundary};
    }
}

/// An export stores the times that its steps had in the whole recording, which its own launches cannot give.
void restoreExportedTimes(const Source& source, Picoseconds offset, EvidenceByStep& steps)
{
    for (const auto& [number, elapsed] : source.exportedStepTimes) {
        steps[number].time.elapsed = elapsed + offset;
    }
    if (source.exportedScope) {
        for (const auto& [number, marked] : source.exportedScope->markedSteps) {
            steps[number].time.marked = marked + offset;
        }
    }
}

} // namespace

void SourceSteps::addLaunch(const Launch& launch, Maybe<std::int64_t> step)
{
    if (runs.empty() || runs.back().step != step) {
        runs.push_back({runs.empty() ? 0 : runs.back().first + runs.back().launches, step});
    }
    StepRun& run = runs.back();
    ++run.launches;
    run.launchTime = cappedSum(run.launchTime, launch.duration.valueOr({}));
    if (launch.start) {
        run.onDevice = hull(run.onDevice, {*launch.start, *launch.start + launch.duration.valueOr({})});
    }
}

Steps::Steps(const Trace& trace, std::vector<SourceSteps> sources, Origin origin)
    : m_sources(std::move(sources))
{
    std::set<std::int64_t> numbers;
    for (const Process& process : trace.processes()) {
        EvidenceByStep steps;
        for (const std::uint32_t index : process.sources) {
            addMarks(trace.source(index), m_sources[index].marks, trace.offset(index), steps);
            addLaunches(m_sources[index].runs, trace.offset(index), origin, steps);
            if (origin == Origin::Recorded) {
                addServingLoads(trace.source(index), trace.offset(index), steps);
            }
            std::ranges::transform(m_sources[index].marks, std::inserter(numbers, numbers.end()), &StepMark::step);
        }
        if (origin == Origin::Recorded) {
            markPauses(steps);
        }
        assignElapsedTimes(steps, process.unrecorded.value_or(TimeRange{.end = Picoseconds::min()}).end);
        for (const std::uint32_t index : process.sources) {
            if (origin == Origin::Recorded) {
                restoreExportedTimes(trace.source(index), trace.offset(index), steps);
            }
        }
        std::vector<StepTime>& times = m_processes.emplace_back();
        for (const auto& [number, step] : steps) {
            times.emplace_back(step.time).number = number;
            m_areOfServing = m_areOfServing || step.time.load != nullptr;
        }
    }
    m_numbers.assign(numbers.begin(), numbers.end());
}

const StepTime& Steps::at(std::uint32_t process, std::int64_t number) const
{
    return *std::ranges::lower_bound(m_processes[process], number, {}, &StepTime::number);
}

Maybe<std::int64_t> Steps::stepOf(LaunchRef launch) const { return StepFinder(*this)(launch); }

const StepMark* Steps::markOf(SignpostRef signpost) const
{
    const std::vector<StepMark>& marks = m_sources[signpost.source].marks;
    const auto mark = std::ranges::lower_bound(marks, Maybe(signpost.index), {}, &StepMark::signpost);
    return mark != marks.end() && mark->signpost == signpost.index ? &*mark : nullptr;
}

StepMark stepMark(const Source& source, std::int64_t step, const Signpost& first, const Signpost& last)
{
    const bool isTimed = first.begin.time && last.begin.time;
    return {step, static_cast<std::uint32_t>(&first - source.signposts.data()),
        isTimed ? std::optional(TimeRange{*first.begin.time, assumedEnd(source, last)}) : std::nullopt,
        static_cast<bool>(last.end.time)};
}

std::vector<StepMark> recordedStepMarks(const Source& source)
{
    std::vector<StepMark> marks;
    for (const Signpost& signpost : source.signposts) {
        if (signpost.step) {
            // An export lists the steps of its scope in `unmarkedSteps`.
            marks.emplace_back(stepMark(source, *signpost.step, signpost, signpost)).isSelectable
                = !source.exportedScope;
        }
    }
    for (std::size_t index = 0; !source.stepLoads.empty() && index < marks.size(); ++index) {
        const bool hasNext = index + 1 < marks.size() && marks[index + 1].time;
        marks[index].issuesUntil = hasNext ? marks[index + 1].time.value_or(TimeRange()).begin : source.span;
    }
    for (const std::int64_t step : source.unmarkedSteps) {
        marks.push_back({step});
    }
    return marks;
}

Picoseconds assumedEnd(const Source& source, const Signpost& signpost)
{
    if (signpost.end.time || !signpost.begin.time) {
        return signpost.end.time.valueOr({});
    }
    const auto later = std::span(source.signposts).subspan(&signpost - source.signposts.data());
    const auto next = std::ranges::find_if(later,
        [&](const Signpost& other) { return signpost.step && other.step && other.begin.time > signpost.begin.time; });
    return next != later.end() ? *next->begin.time : std::max(source.span.valueOr({}), *signpost.begin.time);
}

} // namespace kernlane

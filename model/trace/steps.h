#pragma once

#include "model/trace/trace.h"

namespace kernlane {

/// Where one Source marks a step.
struct StepMark {
    std::int64_t step = 0;
    /// The index of the signpost that begins the step. Unknown if an export cut the signpost away.
    Maybe<std::uint32_t> signpost;
    /// In the Source's time. Where the profiler left the step unfinished, the end is assumed.
    std::optional<TimeRange> time;
    bool isFinished = false;
    /// False if an export holds the signpost, but the step was outside the exported scope.
    bool isSelectable = true;
    /// A serving step goes on issuing launches after its mark, until the next step begins.
    Maybe<Picoseconds> issuesUntil;

    /// When the host issued the step's launches.
    [[nodiscard]] std::optional<TimeRange> issueTime() const
    {
        return time ? std::optional(TimeRange{time->begin, std::max(time->end, issuesUntil.valueOr(time->end))}) : time;
    }
};

/// Consecutive launches that are in one step, or in none.
struct StepRun {
    LaunchIndex first = 0;
    Maybe<std::int64_t> step;
    LaunchIndex launches = 0;
    Picoseconds launchTime{};
    /// From the first start to the last end, in the Source's time.
    std::optional<TimeRange> onDevice;
};

struct SourceSteps {
    /// In the order of their signposts.
    std::vector<StepMark> marks;
    std::vector<StepRun> runs;

    /// Call this for every launch, in issue order.
    void addLaunch(const Launch& launch, Maybe<std::int64_t> step);
};

/// One step of one Process, whatever the filters. Times count from the trace's start.
struct StepTime {
    std::int64_t number = 0;
    /// The time that the step's marks cover.
    std::optional<TimeRange> marked;
    /// From the end of the previous step to the later of `marked`'s end and the end of the last launch. A step with
    /// chosen marks or no recorded predecessor begins with `marked`, or at the end of earlier work if that is later.
    std::optional<TimeRange> elapsed;
    std::size_t launches = 0;
    Picoseconds launchTime{};
    /// The recording stopped before all of the step's launches had run.
    bool hasQueuedCalls = false;
    /// Null unless a serving engine marked the step. It lasts as long as the Trace.
    const StepLoad* load = nullptr;
    /// The engine's wait for requests, which precedes the elapsed time.
    Maybe<Picoseconds> requestWait;

    [[nodiscard]] std::string_view phase() const { return load != nullptr ? load->phase : std::string_view(); }
};

/// One division of a Trace into steps: the recorded one, or one that a scope chose. It never changes.
class Steps {
public:
    enum class Origin : std::uint8_t { Recorded, Chosen };

    Steps(const Trace& trace, std::vector<SourceSteps> sources, Origin origin);

    /// Distinct and ascending.
    [[nodiscard]] const std::vector<std::int64_t>& numbers() const { return m_numbers; }
    [[nodiscard]] const SourceSteps& ofSource(std::uint32_t source) const { return m_sources[source]; }
    /// By ascending number.
    [[nodiscard]] const std::vector<StepTime>& ofProcess(std::uint32_t process) const { return m_processes[process]; }
    /// Whether any step has a StepLoad.
    [[nodiscard]] bool areOfServing() const { return m_areOfServing; }
    /// The Process must have this step.
    [[nodiscard]] const StepTime& at(std::uint32_t process, std::int64_t number) const;
    /// In a loop over launches, a StepFinder is faster.
    [[nodiscard]] Maybe<std::int64_t> stepOf(LaunchRef launch) const;
    /// Null unless the signpost begins a step.
    [[nodiscard]] const StepMark* markOf(SignpostRef signpost) const;

private:
    std::vector<SourceSteps> m_sources;
    std::vector<std::vector<StepTime>> m_processes;
    std::vector<std::int64_t> m_numbers;
    bool m_areOfServing = false;
};

/// Steps::stepOf in constant time, for launches that come in issue order.
class StepFinder {
public:
    explicit StepFinder(const Steps& steps)
        : m_steps(&steps)
    {
    }

    Maybe<std::int64_t> operator()(LaunchRef ref)
    {
        if (ref.source != m_source || ref.index < m_run.first || ref.index >= m_run.first + m_run.launches) {
            m_source = ref.source;
            m_run = *std::prev(
                std::ranges::upper_bound(m_steps->ofSource(m_source).runs, ref.index, {}, &StepRun::first));
        }
        return m_run.step;
    }

private:
    const Steps* m_steps;
    std::uint32_t m_source = 0;
    StepRun m_run;
};

/// The step that issued a launch, for launches that come in issue order. Null for a launch outside every step.
class StepTimeFinder {
public:
    StepTimeFinder(const Trace& trace, const Steps& steps)
        : m_trace(&trace)
        , m_steps(&steps)
        , m_numberOf(steps)
    {
    }

    const StepTime* operator()(LaunchRef ref)
    {
        const Maybe<std::int64_t> number = m_numberOf(ref);
        if (std::exchange(m_last, {ref.source, number}) != std::pair(ref.source, number)) {
            m_step = number ? &m_steps->at(m_trace->processOf(ref.source), *number) : nullptr;
        }
        return m_step;
    }

private:
    const Trace* m_trace;
    const Steps* m_steps;
    StepFinder m_numberOf;
    std::pair<std::uint32_t, Maybe<std::int64_t>> m_last;
    const StepTime* m_step = nullptr;
};

/// The mark of a step from the beginning of `first` to the end of `last`.
StepMark stepMark(const Source& source, std::int64_t step, const Signpost& first, const Signpost& last);
std::vector<StepMark> recordedStepMarks(const Source& source);

/// The signpost's end. An unfinished step lasts until the next step, and any other unfinished range to the Source's
/// end.
Picoseconds assumedEnd(const Source& source, const Signpost& signpost);

} // namespace kernlane

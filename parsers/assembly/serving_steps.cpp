#include "parsers/assembly/serving_steps.h"

#include "parsers/assembly/string_memo.h"

#include <algorithm>
#include <ranges>

namespace kernlane {
namespace {

constexpr NoticeKind unreadableMark{Severity::Note, "serving steps whose mark does not parse, with an unknown phase"};
constexpr NoticeKind guessedPhase{Severity::Note,
    "steps whose phase is a guess, as vLLM before 0.14 counts the later chunks of a prefill as decode requests"};
constexpr NoticeKind inferredWait{
    Severity::Note, "pauses taken as waits for requests, as no earlier request seems to continue after them"};

/// One iteration of the engine: an outermost mark.
struct Iteration {
    Signpost* mark = nullptr;
    StepLoad load;
    /// The end of the mark, or its beginning if it never ended.
    Picoseconds hostEnd{};
    std::int64_t number = 0;
    /// This step or a later one decodes a request from before this step.
    bool continuesRequests = false;

    [[nodiscard]] bool isIdle() const { return load.phase == idlePhase; }
    [[nodiscard]] std::int64_t prefillRequests() const
    {
        return load.batch && load.decodeRequests ? std::max<std::int64_t>(*load.batch - *load.decodeRequests, 0) : 0;
    }
};

std::vector<Iteration> outermostMarks(Source& source, const std::vector<Picoseconds>& unfinished)
{
    auto isMark = memoised(source.strings, isServingMark);
    std::vector<Iteration> iterations;
    for (Signpost& signpost : source.signposts) {
        if (!signpost.isRange || signpost.device || !isMark(signpost.name)) {
            continue;
        }
        const Picoseconds begin = *signpost.begin.time;
        const bool isOpen = signpost.end.time == source.span && std::ranges::binary_search(unfinished, begin);
        StepLoad load = parseServingMark(source.strings[signpost.name]);
        if (!iterations.empty() && begin < iterations.back().hostEnd
            && signpost.end.time <= iterations.back().hostEnd) {
            iterations.back().load.complete(load);
        } else {
            iterations.push_back({&signpost, std::move(load), isOpen ? begin : *signpost.end.time});
        }
    }
    return iterations;
}

/// Idle marks are counted too, so that ranks that idle at different times keep the same numbers. If each mark lies in
/// a step of the profiler and no two share one, the profiler's numbers stay.
void numberIterations(std::vector<Iteration>& iterations, const std::vector<Signpost*>& profilerSteps)
{
    bool usesProfiler = true;
    for (Maybe<std::int64_t> last; Iteration & iteration : iterations) {
        const auto next = std::ranges::upper_bound(
            profilerSteps, iteration.mark->begin.order, {}, [](const Signpost* step) { return step->begin.order; });
        const Maybe<std::int64_t> number = next != profilerSteps.begin() ? (*std::prev(next))->step : std::nullopt;
        usesProfiler
            = usesProfiler && std::exchange(last, number) < number && number < std::numeric_limits<std::int64_t>::max();
        iteration.number = number.valueOr(0);
    }
    for (std::size_t index = 0; !usesProfiler && index < iterations.size(); ++index) {
        iterations[index].number = static_cast<std::int64_t>(index);
    }
}

/// SGLang pauses its running requests for a prefill step. They show in the next decode step, which has more requests
/// than were prefilled meanwhile.
void findContinuedRequests(std::vector<Iteration>& iterations)
{
    std::int64_t carriedOver = 0;
    for (Iteration& iteration : std::views::reverse(iterations)) {
        if (iteration.isIdle()) {
            continue;
        }
        const Maybe<std::int64_t> decoded = iteration.load.decodeRequests;
        carriedOver
            = decoded == 0 ? std::max<std::int64_t>(carriedOver - iteration.prefillRequests(), 0) : decoded.valueOr(0);
        iteration.continuesRequests = decoded != 0 || carriedOver > 0;
    }
}

/// Walks through the launches in issue order, and hands them to the steps.
class StepCutter {
public:
    StepCutter(Source& source, const std::vector<Iteration>& iterations)
        : m_source(source)
        , m_decodes(std::ranges::any_of(iterations, [](const Iteration& each) { return each.load.decodeRequests > 0; }))
    {
        for (const Iteration& iteration : iterations) {
            m_mostTokens = std::max(m_mostTokens, iteration.load.tokens.valueOr(0));
        }
    }

    void add(const Iteration& iteration)
    {
        const Signpost& mark = *iteration.mark;
        if (iteration.isIdle()) {
            takeUntil(m_step != nullptr ? longestPauseBefore(mark).next : mark.begin.nextLaunch);
            m_waitBegin = m_waitBegin.valueOr(m_step != nullptr ? m_end : std::max(m_end, *mark.begin.time));
            m_step = nullptr;
        } else {
            beginStep(iteration);
        }
        takeUntil(iteration.hostEnd > *mark.begin.time ? mark.end.nextLaunch : 0);
        m_end = std::max(m_end, iteration.hostEnd);
    }

    void finish(std::int64_t nextNumber)
    {
        takeUntil(m_step != nullptr ? static_cast<LaunchIndex>(m_source.launches.size()) : 0);
        endWait(nextNumber, m_end);
    }

private:
    /// A time between two marks in which the device has finished its work and the host has issued no more.
    struct Pause {
        TimeRange time;
        LaunchIndex next = 0;
    };

    [[nodiscard]] Picoseconds endOf(LaunchIndex index) const
    {
        const Launch& launch = m_source.launches[index];
        return launch.start ? *launch.start + launch.duration.valueOr({}) : Picoseconds::min();
    }

    [[nodiscard]] Pause longestPauseBefore(const Signpost& mark) const
    {
        const LaunchIndex last = std::max(m_next, mark.begin.nextLaunch);
        Pause longest{{*mark.begin.time, *mark.begin.time}, last};
        Picoseconds end = m_end;
        for (LaunchIndex index = m_next; index <= last; ++index) {
            const Maybe<Picoseconds> issued = index < last ? m_source.launches[index].issued : mark.begin.time;
            if (issued && *issued > end && *issued - end > longest.time.length()) {
                longest = {{end, *issued}, index};
            }
            end = index < last ? std::max(end, endOf(index)) : end;
        }
        return longest;
    }

    /// The next chunk of a long prefill looks like a new request, but it follows a step that used up the token
    /// budget, and without a pause as long as that step.
    [[nodiscard]] bool mayBeNextChunk(const Iteration& iteration, const Pause& pause) const
    {
        const StepLoad& load = iteration.load;
        const bool hasNoHistory = load.isPhaseGuessed || (load.kvTokens && load.kvTokens == load.tokens);
        return m_decodes && !hasNoHistory && m_step->prefillRequests() > 0
            && m_step->load.tokens.valueOr(m_mostTokens) >= m_mostTokens - m_mostTokens / 8
            && pause.time.length() <= m_end - m_stepBegin;
    }

    void beginStep(const Iteration& iteration)
    {
        const Signpost& mark = *iteration.mark;
        Pause pause{{*mark.begin.time, *mark.begin.time}, mark.begin.nextLaunch};
        if (m_waitBegin || (m_step != nullptr && !iteration.continuesRequests)) {
            const Pause longest = longestPauseBefore(mark);
            // What the host issues after a wait prepares the new batch.
            if (m_waitBegin || !mayBeNextChunk(iteration, longest)) {
                pause = longest;
                if (!m_waitBegin && pause.time.length() > Picoseconds::zero()) {
                    m_source.diagnostics.count(inferredWait);
                }
                m_waitBegin = m_waitBegin.valueOr(pause.time.begin);
            }
        }
        takeUntil(pause.next);
        m_stepBegin = std::max(m_end, pause.time.end);
        endWait(iteration.number, m_step != nullptr ? pause.time.end : m_stepBegin);
        m_step = &iteration;
    }

    void endWait(std::int64_t nextNumber, Picoseconds end)
    {
        if (const Maybe<Picoseconds> begin = std::exchange(m_waitBegin, std::nullopt); begin && *begin < end) {
            m_source.requestWaits[nextNumber] = {*begin, end};
        }
    }

    void takeUntil(LaunchIndex end)
    {
        for (; m_next < end; ++m_next) {
            m_source.launches.whole()[m_next].step = m_step != nullptr ? m_step->number : Maybe<std::int64_t>();
            m_end = std::max(m_end, endOf(m_next));
        }
    }

    Source& m_source;
    bool m_decodes;
    std::int64_t m_mostTokens = 0;
    LaunchIndex m_next = 0;
    /// Null before the first step, and after an idle mark.
    const Iteration* m_step = nullptr;
    Picoseconds m_stepBegin{};
    /// When the host and the device have finished all marks and launches so far.
    Picoseconds m_end{};
    Maybe<Picoseconds> m_waitBegin;
};

} // namespace

void markServingSteps(Source& source, const std::vector<Picoseconds>& unfinished)
{
    std::vector<Iteration> iterations = outermostMarks(source, unfinished);
    if (iterations.empty()) {
        return;
    }
    std::vector<Signpost*> profilerSteps;
    for (Signpost& signpost : source.signposts) {
        if (Signpost* const step = signpost.step ? &signpost : nullptr) {
            profilerSteps.push_back(step);
        }
    }
    // Beside other steps, names that do not parse are more likely a program's own than an engine's.
    if (!profilerSteps.empty()
        && std::ranges::all_of(iterations, [](const Iteration& each) { return each.load.phase.empty(); })) {
        return;
    }
    numberIterations(iterations, profilerSteps);
    for (Signpost* step : profilerSteps) {
        step->step = std::nullopt;
    }
    findContinuedRequests(iterations);
    StepCutter cutter(source, iterations);
    for (const Iteration& iteration : iterations) {
        cutter.add(iteration);
        if (iteration.isIdle()) {
            continue;
        }
        iteration.mark->step = iteration.number;
        source.stepLoads[iteration.number] = iteration.load;
        if (iteration.load.phase.empty() || iteration.load.isPhaseGuessed) {
            source.diagnostics.count(iteration.load.isPhaseGuessed ? guessedPhase : unreadableMark);
        }
    }
    cutter.finish(iterations.back().number + 1);
}

} // namespace kernlane

#include "model/reports/critical_path/critical_path.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"

#include <algorithm>

namespace kernlane {
namespace {

constexpr Picoseconds longestPlainGap = std::chrono::microseconds(30);
constexpr Picoseconds longestExplainedGap = std::chrono::milliseconds(1);

/// Walks backward from the end of a step, and at each point follows what it waited for.
class PathWalker {
public:
    /// `isOwn` tells the step's launches from earlier ones.
    PathWalker(const Trace& trace, const Waits& waits, std::function<bool(const TimedLaunch&)> isOwn, StepPath& path)
        : m_trace(trace)
        , m_waits(waits)
        , m_isOwn(std::move(isOwn))
        , m_path(path)
        , m_now(path.time.end)
    {
    }

    /// `launch` is the one that ends the step, unless the host does.
    void walk(Maybe<std::uint32_t> launch)
    {
        while (m_now > m_path.time.begin) {
            launch = launch ? leaveLaunch(*launch) : leaveHost();
        }
        std::ranges::reverse(m_path.segments);
        m_path.segments.shrink_to_fit();
    }

private:
    void goBackTo(Picoseconds time, PathSegment segment)
    {
        segment.time = {std::clamp(time, m_path.time.begin, m_now), m_now};
        m_now = segment.time.begin;
        m_path.parts.at(static_cast<std::size_t>(segment.part)) += segment.time.length();
        if (segment.time.length() > Picoseconds::zero() || segment.isLaunch() || segment.isInferred || segment.call) {
            m_path.segments.push_back(segment);
        }
    }

    Maybe<std::uint32_t> leaveHost()
    {
        const std::vector<HostWait>& waits = m_path.waits;
        auto wait = std::ranges::upper_bound(waits, m_now, {}, [](const HostWait& each) { return each.time.end; });
        // Each launch on the way ends before the last one, so the walk cannot go in circles.
        while (wait != waits.begin() && std::prev(wait)->launch >= m_lastLaunch) {
            --wait;
        }
        if (wait == waits.begin()) {
            goBackTo(m_path.time.begin, {});
            return std::nullopt;
        }
        --wait;
        goBackTo(wait->time.end, {});
        goBackTo(m_waits.launches[wait->launch].time.end,
            {.part = PathPart::SyncReturn, .call = wait->call, .isInferred = wait->isInferred});
        return wait->launch;
    }

    /// A launch that begins right after one on another stream ends has probably waited for it.
    [[nodiscard]] Maybe<std::uint32_t> inferredCause(std::uint32_t index) const
    {
        const std::vector<TimedLaunch>& launches = m_waits.launches;
        const TimedLaunch& held = launches[index];
        const auto field = [&](const TimedLaunch& launch, auto member) { return m_trace.field(launch.ref, member); };
        auto other = std::ranges::upper_bound(launches.begin(), launches.begin() + index, held.time.begin, {},
            [](const TimedLaunch& each) { return each.time.end; });
        while (other != launches.begin() && (--other)->time.end >= held.time.begin - longestPlainGap) {
            if (field(*other, &Launch::device) == field(held, &Launch::device) && other->issued <= held.issued
                && field(*other, &Launch::stream) != field(held, &Launch::stream)) {
                return static_cast<std::uint32_t>(other - launches.begin());
            }
        }
        return std::nullopt;
    }

    Maybe<std::uint32_t> leaveLaunch(std::uint32_t index)
    {
        const TimedLaunch& launch = m_waits.launches[m_lastLaunch = index];
        if (!m_isOwn(launch)) {
            goBackTo(m_path.time.begin, {.part = PathPart::EarlierWork});
            return std::nullopt;
        }
        constexpr std::array partOfKind{PathPart::Compute, PathPart::Communication, PathPart::Memory};
        goBackTo(launch.time.begin,
            {.part = partOfKind.at(static_cast<std::size_t>(m_trace.field(launch.ref, &Launch::kind))),
                .launch = launch.ref});
        const auto readyAfter = [&](Maybe<std::uint32_t> cause) {
            return cause ? m_waits.launches[*cause].time.end : launch.issued.valueOr(m_path.time.begin);
        };
        Maybe<std::uint32_t> cause
            = launch.cause && readyAfter(launch.cause) > launch.issued ? launch.cause : std::nullopt;
        const Maybe<std::uint32_t> inferred
            = !m_waits.areRecorded && launch.time.begin - readyAfter(cause) > longestPlainGap ? inferredCause(index)
                                                                                              : std::nullopt;
        cause = inferred ? inferred : cause;
        PathPart gap = cause ? PathPart::BetweenLaunches : PathPart::LaunchDelay;
        const Picoseconds earlier = m_path.earlierWorkEnd;
        if (earlier <= m_now && earlier - std::max(readyAfter(cause), m_path.time.begin) > longestExplainedGap) {
            goBackTo(earlier,
                {.part = m_now - earlier > longestExplainedGap ? PathPart::Unexplained : PathPart::BetweenLaunches,
                    .launch = launch.ref});
            goBackTo(m_path.time.begin, {.part = PathPart::EarlierWork});
            return std::nullopt;
        }
        if (m_now - std::max(readyAfter(cause), m_path.time.begin) > longestExplainedGap
            || (!cause && !launch.issued)) {
            gap = PathPart::Unexplained;
        }
        goBackTo(readyAfter(cause), {.part = gap, .launch = launch.ref, .isInferred = static_cast<bool>(inferred)});
        return cause;
    }

    const Trace& m_trace;
    const Waits& m_waits;
    std::function<bool(const TimedLaunch&)> m_isOwn;
    StepPath& m_path;
    Picoseconds m_now;
    std::uint32_t m_lastLaunch = ~0U;
};

/// Lengthens the path to the end of its last launch, and walks it.
void walkPath(const Trace& trace, const Waits& waits, Maybe<std::uint32_t> last,
    const std::function<bool(const TimedLaunch&)>& isOwn, StepPath& path)
{
    const auto endOf = [](const HostWait& wait) { return wait.time.end; };
    path.waits.assign(std::ranges::upper_bound(waits.ofHost, path.time.begin, {}, endOf),
        std::ranges::upper_bound(waits.ofHost, path.time.end, {}, endOf));
    last = last && waits.launches[*last].time.end > path.time.end ? last : std::nullopt;
    path.time.end = last ? waits.launches[*last].time.end : path.time.end;
    PathWalker(trace, waits, isOwn, path).walk(last);
}

/// From the first to the last op or runtime call, within the scope's signposts or range.
std::optional<TimeRange> hostTimeOf(const Selection& selection, const Process& process, const Waits& waits)
{
    const Trace& trace = *selection.trace;
    std::optional<TimeRange> time;
    for (const std::uint32_t index : process.sources) {
        const Source& source = trace.source(index);
        for (const TimeRange kept : selection.keptTimes ? (*selection.keptTimes)[index] : std::vector<TimeRange>()) {
            time = hull(time, {std::max(kept.begin, Picoseconds::zero()), std::min(kept.end, trace.span())});
        }
        for (SliceRef ref{index}; !selection.keptTimes && ref.slice < source.slices.size(); ++ref.slice) {
            const Slice& slice = source.slices[ref.slice];
            if (slice.form == SliceForm::Complete && source.strings[slice.category] != "python_function"
                && source.strings[slice.category] != "user_annotation"
                && std::ranges::binary_search(waits.threads, std::pair<std::uint32_t, TrackId>(index, slice.track))) {
                time = hull(time, trace.timeOf(ref));
            }
        }
    }
    return time;
}

void addPathOfScope(const Selection& selection, std::uint32_t process, const Waits& waits, CriticalPaths& paths)
{
    const std::optional<TimeRange> time = hostTimeOf(selection, selection.trace->processes()[process], waits);
    if (!time || time->length() <= Picoseconds::zero()) {
        return;
    }
    const auto isOwn = [&](const TimedLaunch& launch) {
        return launch.issued >= time->begin && launch.issued <= time->end
            && launch.ref.index >= selection.trace->source(launch.ref.source).firstRecordedLaunch;
    };
    const auto last = std::find_if(waits.launches.rbegin(), waits.launches.rend(), isOwn);
    StepPath& path = paths.steps.emplace_back(StepPath{.process = process,
        .time = *time,
        .earlierWorkEnd = selection.trace->processes()[process].unrecorded.value_or(TimeRange()).end});
    walkPath(*selection.trace, waits,
        last != waits.launches.rend() ? static_cast<std::uint32_t>(waits.launches.rend() - last - 1)
                                      : Maybe<std::uint32_t>(),
        isOwn, path);
    path.elapsed = path.time.length() - path.parts.at(static_cast<std::size_t>(PathPart::EarlierWork));
}

void addPathsOfSteps(const Selection& selection, std::uint32_t process, const Waits& waits, CriticalPaths& paths,
    const std::stop_token& stop)
{
    const Steps& steps = *selection.allSteps;
    std::map<Maybe<std::int64_t>, std::uint32_t> lastLaunches;
    StepFinder stepOf(steps);
    for (std::uint32_t index = 0; index < waits.launches.size(); ++index) {
        lastLaunches.insert_or_assign(lastLaunches.end(), stepOf(waits.launches[index].ref), index);
    }
    for (const std::int64_t number : selection.stepsOfProcess[process]) {
        throwIfStopped(stop);
        const StepTime& step = steps.at(process, number);
        if (!step.elapsed) {
            continue;
        }
        // A serving step includes the scheduler before its mark.
        TimeRange time = step.marked.value_or(*step.elapsed);
        time.begin = step.load != nullptr ? std::min(time.begin, step.elapsed->begin) : time.begin;
        walkPath(
            *selection.trace, waits, lastLaunches.contains(number) ? lastLaunches[number] : Maybe<std::uint32_t>(),
            [&](const TimedLaunch& launch) { return stepOf(launch.ref) == number; },
            paths.steps.emplace_back(StepPath{process, number, time, step.elapsed->length(), step.elapsed->begin}));
    }
}

} // namespace

std::array<Picoseconds, 3> boundTimes(const std::array<Picoseconds, pathPartNames.size()>& parts)
{
    using enum PathPart;
    const auto of = [&](PathPart part) { return parts.at(static_cast<std::size_t>(part)); };
    return {
        of(Host) + of(LaunchDelay) + of(SyncReturn), of(Compute) + of(Memory) + of(BetweenLaunches), of(Communication)};
}

std::string_view boundOfPath(const std::array<Picoseconds, pathPartNames.size()>& parts)
{
    const std::array<Picoseconds, 3> times = boundTimes(parts);
    const auto* const most = std::ranges::max_element(times);
    return *most > parts.back() ? boundNames.at(most - times.begin()) : "";
}

StepPath pathThrough(const Trace& trace, const Waits& waits, TimeRange time, Maybe<std::uint32_t> last)
{
    StepPath path{.time = time, .earlierWorkEnd = time.begin};
    walkPath(trace, waits, last, [](const TimedLaunch&) { return true; }, path);
    return path;
}

CriticalPathsPtr criticalPathsOf(const SelectionPtr& selection, const std::stop_token& stop)
{
    const Trace& trace = *selection->trace;
    CriticalPaths paths{selection};
    paths.threads.resize(trace.processes().size());
    for (std::uint32_t process = 0; process < trace.processes().size() && !trace.isOrdinal(); ++process) {
        if (!selection->scope.keepsRank(trace.processes()[process].rank)) {
            continue;
        }
        const Waits& waits = waitsOf(trace, process, stop);
        if (selection->stepsOfProcess[process].empty() || selection->cutsSteps) {
            addPathOfScope(*selection, process, waits, paths);
        } else {
            addPathsOfSteps(*selection, process, waits, paths, stop);
        }
        paths.lacksRecords = paths.lacksRecords || !waits.areRecorded;
        paths.threads[process] = waits.threads;
    }
    std::ranges::stable_sort(paths.steps, {}, &StepPath::step);
    for (const StepPath& path : paths.steps) {
        paths.elapsed = checkedSum(paths.elapsed, path.elapsed);
    }
    return std::make_shared<const CriticalPaths>(std::move(paths));
}

} // namespace kernlane

#include "model/scope/selection.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"
#include "model/base/text.h"
#include "model/table/text_filter.h"
#include "model/vendors/tenstorrent/device_merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

[[noreturn]] void throwMissing(
    const Trace& trace, std::string_view noun, std::string_view wanted, std::span<const std::int64_t> present)
{
    throw UsageError(fmt::format("no {} {} in {}. {}", noun, wanted, trace.name(),
        present.empty() ? fmt::format("It records no {}s.", noun)
                        : fmt::format("Its {}s are {}.", noun, numberRangesText(present))));
}

void checkNumbers(const Trace& trace, const Scope& scope)
{
    for (const std::int64_t rank : scope.ranks) {
        if (!std::ranges::binary_search(trace.ranks(), rank)) {
            throwMissing(trace, "rank", std::to_string(rank), trace.ranks());
        }
    }
    for (const std::int64_t device : scope.devices) {
        if (!std::ranges::binary_search(trace.devices(), device)) {
            throwMissing(trace, "device", std::to_string(device), trace.devices());
        }
    }
    if (const std::optional<StepRange> steps = scope.steps;
        steps && std::ranges::none_of(trace.steps(), [&](std::int64_t step) { return steps->contains(step); })) {
        throwMissing(trace, "step", stepRangeText(*steps), trace.steps());
    }
}

std::vector<TimeRange> timesKept(const Trace& trace, std::uint32_t source, const Scope& scope, const Windows& windows)
{
    TimeRange bounds{Picoseconds::min(), Picoseconds::max()};
    if (scope.steps) {
        bounds = {Picoseconds::max(), Picoseconds::min()};
        for (const Signpost& signpost : trace.source(source).signposts) {
            if (signpost.step && scope.steps->contains(*signpost.step) && signpost.begin.time) {
                bounds = {std::min(bounds.begin, *signpost.begin.time),
                    std::max(bounds.end, assumedEnd(trace.source(source), signpost))};
            }
        }
    }
    std::vector<TimeRange> times;
    for (const Window& window : windows) {
        TimeRange time{std::max(window.time.begin, bounds.begin), std::min(window.time.end, bounds.end)};
        if (time.begin > time.end) {
            continue;
        }
        time = {time.begin + trace.offset(source), time.end + trace.offset(source)};
        if (scope.range) {
            time = {std::max(time.begin, scope.range->begin), std::min(time.end, scope.range->end)};
        }
        if (time.begin <= time.end) {
            times.push_back(time);
        }
    }
    if (!windows.empty() && windows.front().device) {
        return Intervals(std::move(times)).ranges();
    }
    return times;
}

/// A file that only draws a recording is shaded like the one that holds its launches.
void shareTimesWithinRecordings(const Trace& trace, std::vector<std::vector<TimeRange>>& times)
{
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        if (!source.launches.empty() || source.recording.empty()) {
            continue;
        }
        const auto owner = std::ranges::find_if(trace.sources(),
            [&](const Source& other) { return other.recording == source.recording && !other.launches.empty(); });
        if (owner != trace.sources().end()) {
            times[index] = times[owner - trace.sources().begin()];
        }
    }
}

/// Less those that only devices outside the scope have.
std::set<std::int64_t> stepsOfDevices(const Source& source, const Scope& scope)
{
    std::set<std::int64_t> steps(source.unmarkedSteps.begin(), source.unmarkedSteps.end());
    for (const Signpost& signpost : source.signposts) {
        // An export lists its steps, and may hold the signpost of a step none of whose launches were in scope.
        if (signpost.step && !source.exportedScope && (!signpost.device || scope.keepsDevice(signpost.device))) {
            steps.insert(*signpost.step);
        }
    }
    return steps;
}

/// For a Source with no launches. Whatever a reader skips or cannot place gives a warning.
bool mayHideDeviceWork(const Source& source)
{
    const auto isDrawnDevice = [&](const TrackGroup& group) {
        return (group.isDevice || contains(group.name, "/device:"))
            && std::ranges::any_of(group.tracks, [&](TrackId track) { return !source.tracks[track].lanes.empty(); });
    };
    return source.isFiltered || std::ranges::any_of(source.trackGroups, isDrawnDevice)
        || std::ranges::any_of(
            source.diagnostics.notices(), [](const Notice& notice) { return notice.severity != Severity::Note; });
}

using StepsByProcess = std::vector<std::set<std::int64_t>>;

/// Applies the parts of a scope one after the other.
class Selector {
public:
    Selector(TracePtr trace, const Scope& scope)
        : m_trace(*trace)
        , m_scope(scope)
        , m_selection{.trace = std::move(trace), .scope = scope}
        , m_windows(resolveWindows(m_trace, scope, m_selection.diagnostics))
    {
    }

    Selection run(const std::stop_token& stop)
    {
        takeWindows();
        keepStepsAndRange();
        findSteps();
        if (!m_scope.devices.empty()) {
            keep("device", [&](LaunchRef ref) { return m_scope.keepsDevice(m_trace.field(ref, &Launch::device)); });
        }
        if (m_scope.mergeDevices) {
            merge();
        }
        if (!m_scope.kinds.empty()) {
            keep("kind", [&](LaunchRef ref) {
                return std::ranges::count(m_scope.kinds, m_trace.field(ref, &Launch::kind)) > 0;
            });
        }
        if (m_scope.noAutotune) {
            dropAutotuneTrials();
        }
        if (!m_scope.filter.empty()) {
            keepMatchingKernels(stop);
        }
        if (m_launches.size() < m_trace.launchCount()) {
            flagKeptLaunches();
        }
        noteDefaultsOfTtPerfReport(m_trace, m_scope, m_selection.diagnostics);
        m_selection.launches = std::move(m_launches);
        m_selection.windows = std::move(m_windows);
        return std::move(m_selection);
    }

private:
    void flagKeptLaunches()
    {
        for (const Source& source : m_trace.sources()) {
            m_selection.keptLaunches.emplace_back(source.launches.size());
            m_selection.keptLaunchSlices.emplace_back(source.slices.size());
        }
        for (const auto& [ref, duration] : m_launches) {
            m_selection.keptLaunches[ref.source][ref.index] = true;
            if (const Maybe<SliceId> slice = m_trace.field(ref, &Launch::slice)) {
                m_selection.keptLaunchSlices[ref.source][*slice] = true;
            }
        }
    }

    template <class Predicate>
    void keep(std::string_view part, Predicate predicate)
    {
        const auto removed
            = std::erase_if(m_launches, [&](const SelectedLaunch& launch) { return !predicate(launch.ref); });
        if (removed > 0 && m_launches.empty()) {
            m_selection.emptiedBy = part;
        }
    }

    void takeWindows()
    {
        std::size_t most = 0;
        for (const Windows& windows : m_windows) {
            for (const Window& window : windows) {
                most += window.endLaunch - std::min(window.firstLaunch, window.endLaunch);
            }
        }
        m_launches.reserve(std::min(most, m_trace.launchCount()));
        std::vector<std::vector<TimeRange>> times;
        for (std::uint32_t source = 0; source < m_trace.sourceCount(); ++source) {
            for (const Window& window : m_windows[source]) {
                for (LaunchIndex index = window.firstLaunch; index < window.endLaunch; ++index) {
                    if (const LaunchRef ref{source, index};
                        !window.device || window.device == m_trace.field(ref, &Launch::device)) {
                        m_launches.push_back({ref, m_trace.field(ref, &Launch::duration)});
                    }
                }
            }
            times.push_back(timesKept(m_trace, source, m_scope, m_windows[source]));
        }
        if (!std::ranges::is_sorted(m_launches, {}, &SelectedLaunch::ref)) {
            std::ranges::sort(m_launches, {}, &SelectedLaunch::ref);
        }
        shareTimesWithinRecordings(m_trace, times);
        if (m_launches.empty() && m_trace.launchCount() > 0) {
            m_selection.emptiedBy = m_scope.hasSignposts() ? "signposts" : "rank";
        }
        if (m_scope.hasSignposts() || m_scope.steps || m_scope.range) {
            m_selection.keptTimes = std::move(times);
        }
    }

    void keepStepsAndRange()
    {
        if (m_scope.steps) {
            keep("steps", [&, steps = *m_scope.steps, stepOf = StepFinder(m_trace)](LaunchRef ref) mutable {
                const Maybe<std::int64_t> step = stepOf(ref);
                return step && steps.contains(*step);
            });
        }
        if (m_scope.range) {
            keep("range", [&, range = *m_scope.range](LaunchRef ref) {
                const Maybe<Picoseconds> start = m_trace.aligned(ref.source, m_trace.field(ref, &Launch::start));
                return start && range.contains(*start);
            });
        }
    }

    void findSteps()
    {
        const bool isCut = m_scope.hasSignposts() || m_scope.range;
        const StepsByProcess steps = isCut ? stepsOfLaunches() : chosenSteps();
        std::set<std::int64_t> all;
        for (const std::set<std::int64_t>& ofProcess : steps) {
            m_selection.stepsOfProcess.emplace_back(ofProcess.begin(), ofProcess.end());
            all.insert(ofProcess.begin(), ofProcess.end());
        }
        m_selection.steps.assign(all.begin(), all.end());
        m_selection.cutsSteps = isCut && cutsAny(steps);
    }

    [[nodiscard]] StepsByProcess stepsOfLaunches() const
    {
        StepsByProcess steps(m_trace.processes().size());
        for (const SelectedLaunch& launch : m_launches) {
            if (const Maybe<std::int64_t> step = m_trace.field(launch.ref, &Launch::step)) {
                steps[m_trace.processOf(launch.ref.source)].insert(*step);
            }
        }
        return steps;
    }

    [[nodiscard]] StepsByProcess chosenSteps() const
    {
        StepsByProcess steps(m_trace.processes().size());
        for (std::uint32_t index = 0; index < m_trace.sourceCount(); ++index) {
            for (const std::int64_t step : stepsOfDevices(m_trace.source(index), m_scope)) {
                if (!m_windows[index].empty() && (!m_scope.steps || m_scope.steps->contains(step))) {
                    steps[m_trace.processOf(index)].insert(step);
                }
            }
        }
        return steps;
    }

    /// Whether these steps issued more launches than are kept.
    [[nodiscard]] bool cutsAny(const StepsByProcess& steps) const
    {
        std::ptrdiff_t issued = 0;
        for (std::uint32_t source = 0; source < m_trace.sourceCount(); ++source) {
            for (const StepRun& run : m_trace.stepRuns(source)) {
                issued += run.step && steps[m_trace.processOf(source)].contains(*run.step) ? run.launches : 0;
            }
        }
        return issued > std::ranges::count_if(m_launches, [&](const SelectedLaunch& launch) {
            return static_cast<bool>(m_trace.field(launch.ref, &Launch::step));
        });
    }

    void merge()
    {
        if (m_trace.isMesh()) {
            m_launches = mergeDevices(m_trace, m_launches, m_windows, m_selection.diagnostics);
        } else {
            m_selection.diagnostics.state(
                Severity::Note, fmt::format("{} is no report of a mesh, so no devices are merged", m_trace.name()));
        }
    }

    void dropAutotuneTrials()
    {
        std::vector<Maybe<std::size_t>> columns;
        for (const Source& source : m_trace.sources()) {
            const auto column = std::ranges::find(source.vendorColumns, "autotune", &VendorColumn::name);
            columns.push_back(column != source.vendorColumns.end()
                    ? static_cast<std::size_t>(column - source.vendorColumns.begin())
                    : Maybe<std::size_t>());
        }
        if (std::ranges::count(columns, Maybe<std::size_t>()) == std::ssize(columns)) {
            m_selection.diagnostics.state(Severity::Note,
                fmt::format(
                    "{} does not tell which launches are autotune trials, so none are left out", m_trace.name()));
            return;
        }
        keep("autotune filter", [&](LaunchRef ref) {
            const Maybe<std::size_t> column = columns[ref.source];
            return !column || m_trace.field(ref, &Launch::vendorValues).at(*column) == StringId::Empty;
        });
    }

    void keepMatchingKernels(const std::stop_token& stop)
    {
        const TextFilter filter(m_scope.filter);
        std::vector<PerString<std::optional<bool>>> verdicts;
        for (const Source& source : m_trace.sources()) {
            verdicts.emplace_back(source.strings);
        }
        keep("filter", [&](LaunchRef ref) {
            std::optional<bool>& verdict = verdicts[ref.source][m_trace.field(ref, &Launch::kernel)];
            if (!verdict) {
                throwIfStopped(stop);
                verdict = filter.matches(m_trace.text(ref, &Launch::kernel));
            }
            return *verdict;
        });
    }

    const Trace& m_trace;
    const Scope& m_scope;
    Selection m_selection;
    std::vector<Windows> m_windows;
    std::vector<SelectedLaunch> m_launches;
};

} // namespace

SelectionPtr select(TracePtr trace, const Scope& scope, const std::stop_token& stop)
{
    checkNumbers(*trace, scope);
    return std::make_shared<const Selection>(Selector(std::move(trace), scope).run(stop));
}

bool hasShapes(const Selection& selection)
{
    return std::ranges::any_of(selection.launches, [&](const SelectedLaunch& launch) {
        return selection.trace->field(launch.ref, &Launch::shape) != StringId::Empty;
    });
}

Maybe<Picoseconds> totalDuration(const SelectedLaunches& launches)
{
    Maybe<Picoseconds> total = launches.empty() ? Picoseconds::zero() : Maybe<Picoseconds>();
    for (const SelectedLaunch& launch : launches) {
        if (launch.duration) {
            total = checkedSum(total.valueOr({}), *launch.duration);
        }
    }
    return total;
}

std::string summaryOf(const Selection& selection)
{
    const std::size_t all = selection.trace->launchCount();
    if (all == 0) {
        return std::ranges::any_of(selection.trace->sources(), mayHideDeviceWork)
            ? "No launches were found, but the trace may hold device work that is not counted"
            : "No launches: this trace records no device work";
    }
    std::string text
        = fmt::format("{} of {}", countText(selection.launches.size()), counted(all, "launch", "launches"));
    if (selection.launches.empty()) {
        return fmt::format("{}: none is left after the {}", text, selection.emptiedBy);
    }
    if (!selection.steps.empty()) {
        text += " · " + counted(selection.steps.size(), "step", "steps");
    }
    if (const Maybe<Picoseconds> total = totalDuration(selection.launches)) {
        text += fmt::format(" · launch time {} ({} ns)", durationText(*total), withThousands(exactText(*total)));
    }
    return text;
}

} // namespace kernlane

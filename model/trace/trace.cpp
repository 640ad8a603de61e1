#include "model/trace/trace.h"

#include "model/base/intervals.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/formats.h"
#include "model/trace/origin.h"
#include "model/trace/recordings.h"
#include "model/trace/source_copies.h"
#include "model/trace/steps.h"
#include "model/vendors/gpu/graphs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace kernlane {

Trace::Trace(std::string name, std::vector<Source> sources)
    : m_name(std::move(name))
    , m_sources(std::move(sources))
{
    std::ranges::stable_sort(m_sources, [](const Source& left, const Source& right) {
        return left.rank != right.rank ? left.rank < right.rank : naturallyBefore(left.name, right.name);
    });
    dropCopies();
    m_indices.resize(m_sources.size());
    for (std::uint32_t index = 1; index < sourceCount(); ++index) {
        m_indices[index].firstEventId = m_indices[index - 1].firstEventId + std::ssize(m_sources[index - 1].slices);
        m_indices[index].firstTrackId = m_indices[index - 1].firstTrackId + std::ssize(m_sources[index - 1].tracks);
    }
    m_parents = std::vector<ParentIndex>(m_sources.begin(), m_sources.end());
    for (const Source& source : m_sources) {
        if (source.rank && (m_ranks.empty() || m_ranks.back() != *source.rank)) {
            m_ranks.push_back(*source.rank);
        }
    }
    alignSources();
    findProcesses();
    m_recordedSteps = std::make_shared<const Steps>(*this, indexLaunches(), Steps::Origin::Recorded);
    checkRanks();
    checkRecordings();
    noteReplaysWithoutOps(m_sources, m_diagnostics);
    if (std::ranges::any_of(m_sources,
            [](const Source& source) { return source.format == formatNames::launchFile && source.loaded.events; })) {
        m_diagnostics.state(Severity::Note,
            fmt::format("{}: a launch file has no host events or arguments. For those, open the trace that it was "
                        "exported from",
                m_name));
    }
}

std::string_view Trace::text(LaunchRef ref, StringId Launch::* field) const
{
    return m_sources[ref.source].strings[this->field(ref, field)];
}

Maybe<Picoseconds> Trace::aligned(std::uint32_t source, Maybe<Picoseconds> time) const
{
    return time ? *time + offset(source) : time;
}

Maybe<Picoseconds> Trace::issueTime(LaunchRef ref) const
{
    return source(ref.source).isMesh ? std::nullopt : aligned(ref.source, field(ref, &Launch::issued));
}

TimeRange Trace::timeOf(SliceRef ref) const
{
    return {slice(ref).start + offset(ref.source), slice(ref).end() + offset(ref.source)};
}

Picoseconds Trace::span() const
{
    Picoseconds end{};
    for (std::uint32_t index = 0; index < sourceCount(); ++index) {
        end = std::max(end, aligned(index, m_sources[index].span).valueOr({}));
    }
    return end;
}

std::size_t Trace::launchCount() const
{
    std::size_t count = 0;
    for (const Source& source : m_sources) {
        count += source.launches.size();
    }
    return count;
}

std::optional<LaunchRef> Trace::launchOf(SliceRef slice) const
{
    const auto& launches = m_indices[slice.source].launchesBySlice;
    const auto found = std::ranges::lower_bound(launches, std::pair(slice.slice, LaunchIndex{0}));
    if (found == launches.end() || found->first != slice.slice) {
        return std::nullopt;
    }
    return LaunchRef{slice.source, found->second};
}

std::optional<SliceRef> Trace::sliceOf(LaunchRef ref) const
{
    return ref.index < source(ref.source).launches.size() && source(ref.source).isDrawn(launch(ref))
        ? std::optional(SliceRef{ref.source, *launch(ref).slice})
        : std::nullopt;
}

const std::vector<std::int64_t>& Trace::steps() const { return m_recordedSteps->numbers(); }

bool Trace::isMesh() const { return std::ranges::any_of(m_sources, &Source::isMesh); }

bool Trace::isSimulated() const { return std::ranges::any_of(m_sources, &Source::isSimulated); }

bool Trace::hasOpTests() const { return std::ranges::any_of(m_sources, &Source::isTestReport); }

bool Trace::isOrdinal() const { return std::ranges::all_of(m_sources, &Source::isOrdinal); }

bool Trace::isCutShort() const { return std::ranges::any_of(m_sources, &Source::isCutShort); }

std::vector<Notice> Trace::notices() const
{
    std::vector<Notice> all = m_diagnostics.notices();
    for (const Source& source : m_sources) {
        for (Notice notice : source.diagnostics.notices()) {
            notice.label = fmt::format("{}: {}", source.name, notice.label);
            all.push_back(std::move(notice));
        }
    }
    return all;
}

const void* Trace::derivedResult(DerivedKey key, const std::function<std::shared_ptr<const void>()>& make) const
{
    std::unique_lock ofAll(m_derivedMutex);
    auto& entry = m_derived[key];
    ofAll.unlock();
    const std::scoped_lock lock(entry.first);
    if (!entry.second) {
        runIsolated([&] { entry.second = make(); });
    }
    return entry.second.get();
}

void Trace::dropCopies()
{
    const SourceCopies copies = findCopies(m_sources);
    for (const auto& [copy, originals] : copies) {
        m_copies.push_back(m_sources[copy].name);
        m_diagnostics.state(Severity::Note,
            fmt::format("{}: left out, as all its launches are also in {}{}", m_sources[copy].name,
                m_sources[originals.front()].name,
                originals.size() > 1 ? " and " + counted(originals.size() - 1, "other rank", "other ranks") : ""));
    }
    for (std::ptrdiff_t erased = 0; const auto& [copy, originals] : copies) {
        m_sources.erase(m_sources.begin() + static_cast<std::ptrdiff_t>(copy) - erased++);
    }
}

void Trace::alignSources()
{
    Nanoseconds first = Nanoseconds::max();
    for (const Source& source : m_sources) {
        first = isOnWallClock(source) ? std::min(first, *source.origin) : first;
    }
    std::size_t aligned = 0;
    for (std::uint32_t index = 0; index < sourceCount(); ++index) {
        const Source& source = m_sources[index];
        // Files recorded days apart are not one run, and their slices would be specks on a common ruler.
        if (isOnWallClock(source) && *source.origin - first < std::chrono::days(1)) {
            m_indices[index].offset = *source.origin - first;
            ++aligned;
        }
    }
    // The files of one recording share a clock, even if it is not the wall clock.
    const auto hasRecordingClock
        = [](const Source& source) { return !source.recording.empty() && source.origin && !isOnWallClock(source); };
    std::map<std::string_view, Maybe<Nanoseconds>> starts;
    for (const Source& source : m_sources) {
        if (hasRecordingClock(source)) {
            Maybe<Nanoseconds>& start = starts[source.recording];
            start = start ? std::min(start, source.origin) : source.origin;
        }
    }
    for (std::uint32_t index = 0; index < sourceCount(); ++index) {
        if (const Source& source = m_sources[index]; hasRecordingClock(source)) {
            m_indices[index].offset = sinceOrigin(starts[source.recording], source.origin).valueOr({});
        }
    }
    const bool isOneClock = std::ranges::all_of(m_sources, [&](const Source& source) {
        const Source& front = m_sources.front();
        return !source.recording.empty() && source.recording == front.recording
            && (source.origin == front.origin || (hasRecordingClock(source) && hasRecordingClock(front)));
    });
    m_hasCommonClock = m_sources.size() == 1 || aligned == m_sources.size() || isOneClock;
    if (!m_hasCommonClock && !isOrdinal()) {
        m_diagnostics.state(Severity::Note,
            fmt::format(
                "{}: some files do not share a clock or a day with the others, so each of these files starts at time 0",
                m_name));
    }
}

std::vector<SourceSteps> Trace::indexLaunches()
{
    std::vector<SourceSteps> steps;
    std::unordered_map<std::string_view, std::uint32_t> countsByName;
    std::set<std::int64_t> devices;
    for (std::uint32_t sourceIndex = 0; sourceIndex < sourceCount(); ++sourceIndex) {
        const Source& source = m_sources[sourceIndex];
        SourceIndex& index = m_indices[sourceIndex];
        steps.push_back({recordedStepMarks(source)});
        const bool isWhole = !source.launches.isPacked();
        const std::size_t numbered = isWhole ? source.launches.size() : 0;
        index.numbers.reserve(numbered);
        index.launchesBySlice.reserve(numbered);
        index.isLaunch.resize(source.slices.size());
        PerString<std::pair<std::uint32_t, std::uint32_t*>> counters(source.strings);
        Maybe<std::int64_t> lastDevice;
        for (LaunchIndex launchIndex = 0; launchIndex < source.launches.size(); ++launchIndex) {
            const Launch& launch = source.launches[launchIndex];
            steps.back().addLaunch(launch, launch.step);
            if (launch.device && std::exchange(lastDevice, launch.device) != launch.device) {
                devices.insert(*launch.device);
            }
            if (launch.slice) {
                index.isLaunch[*launch.slice] = true;
                index.launchesBySlice.emplace_back(*launch.slice, launchIndex);
            }
            if (isWhole) {
                // Sources share a kernel's count through its name. A single Source is spared that lookup.
                auto& [ownCount, count] = counters[launch.kernel];
                if (count == nullptr) {
                    count = sourceCount() > 1 ? &countsByName[source.strings[launch.kernel]] : &ownCount;
                }
                index.numbers.push_back((*count)++);
            }
        }
        sortMostlyOrdered(index.launchesBySlice);
    }
    m_devices.assign(devices.begin(), devices.end());
    return steps;
}

void Trace::findProcesses()
{
    std::vector<const Source*> sources;
    std::ranges::transform(m_sources, std::back_inserter(sources), [](const Source& source) { return &source; });
    const std::vector<std::uint32_t> recordings = numberRecordings(sources);
    std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, std::vector<std::uint32_t>> members;
    for (std::uint32_t index = 0; index < sourceCount(); ++index) {
        members[{recordings[index], m_sources[index].rank}].push_back(index);
    }
    for (auto& [key, indices] : members) {
        Process& process = m_processes.emplace_back(Process{key.first, key.second, std::move(indices)});
        for (const std::uint32_t index : process.sources) {
            m_indices[index].process = static_cast<std::uint32_t>(m_processes.size() - 1);
            if (const std::optional<TimeRange>& unrecorded = m_sources[index].missing.unrecorded) {
                process.unrecorded = hull(process.unrecorded, *unrecorded + offset(index));
            }
        }
    }
}

void Trace::checkRanks()
{
    for (const Process& process : m_processes) {
        const auto files = std::ranges::count_if(
            process.sources, [&](std::uint32_t index) { return !m_sources[index].launches.empty(); });
        if (!process.rank && files > 1 && !hasOpTests()) {
            m_diagnostics.state(Severity::Note,
                fmt::format(
                    "{}: {} files record no rank and are treated as parts of one recording, so their launches are "
                    "added together",
                    m_name, files));
            break;
        }
    }
    if (m_ranks.size() > 1 && m_sources.back().worldSize.valueOr(0) > std::ssize(m_ranks)) {
        m_diagnostics.state(Severity::Note,
            fmt::format("{}: ranks {} of {} are here; the others are missing", m_name, numberRangesText(m_ranks),
                *m_sources.back().worldSize));
    }
}

void Trace::checkRecordings()
{
    if (recordingCount() == 1) {
        return;
    }
    m_diagnostics.state(Severity::Note,
        fmt::format("{}: the files hold {} recordings. A comparison takes their mean; other tables list the "
                    "launches of all recordings",
            m_name, recordingCount()));
    std::map<Maybe<std::int64_t>, std::pair<const Source*, Workload>> firstOfRank;
    for (const Source& source : m_sources) {
        if (source.launches.empty()) {
            continue;
        }
        const Workload workload(source);
        const auto& [first, usual] = firstOfRank.try_emplace(source.rank, &source, workload).first->second;
        if (!usual.isLike(workload)) {
            m_diagnostics.state(Severity::Caution,
                fmt::format("{} and {} are of different programs or machines, so they are not repeats of one run. "
                            "Open them separately",
                    first->name, source.name));
            return;
        }
    }
}

std::string numberRangesText(std::span<const std::int64_t> numbers)
{
    std::vector<std::string> ranges;
    for (std::size_t first = 0; first < numbers.size();) {
        std::size_t last = first;
        while (last + 1 < numbers.size() && numbers[last + 1] - 1 == numbers[last]) {
            ++last;
        }
        ranges.push_back(
            first == last ? std::to_string(numbers[first]) : fmt::format("{}..{}", numbers[first], numbers[last]));
        first = last + 1;
    }
    return fmt::format("{}", fmt::join(ranges, ", "));
}

} // namespace kernlane

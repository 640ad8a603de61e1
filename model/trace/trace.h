#pragma once

#include "model/trace/parents.h"
#include "model/trace/source.h"

#include <memory>
#include <mutex>
#include <typeindex>

namespace kernlane {

struct LaunchRef {
    std::uint32_t source = 0;
    LaunchIndex index = 0;

    auto operator<=>(const LaunchRef&) const = default;
};

struct SliceRef {
    std::uint32_t source = 0;
    SliceId slice = 0;

    auto operator<=>(const SliceRef&) const = default;
};

struct SignpostRef {
    std::uint32_t source = 0;
    std::uint32_t index = 0;
};

/// One rank in one recording.
struct Process {
    std::uint32_t recording = 0;
    Maybe<std::int64_t> rank;
    /// Indices in the Trace.
    std::vector<std::uint32_t> sources;
    /// The time in which the first launches waited behind work from before the recording, from the trace's start.
    std::optional<TimeRange> unrecorded;
};

class Steps;
struct SourceSteps;
using StepsPtr = std::shared_ptr<const Steps>;

/// One run: the files of its recordings, in the order of their ranks. It never changes, so any thread may read it.
class Trace {
public:
    /// A Source is dropped if the other Sources hold all of its launches.
    Trace(std::string name, std::vector<Source> sources);

    [[nodiscard]] const std::string& name() const { return m_name; }
    [[nodiscard]] std::uint32_t sourceCount() const { return static_cast<std::uint32_t>(m_sources.size()); }
    [[nodiscard]] const std::vector<Source>& sources() const { return m_sources; }
    [[nodiscard]] const Source& source(std::uint32_t index) const { return m_sources[index]; }
    [[nodiscard]] const ParentIndex& parents(std::uint32_t source) const { return m_parents[source]; }
    /// The names of the Sources that were left out as copies.
    [[nodiscard]] const std::vector<std::string>& copies() const { return m_copies; }
    [[nodiscard]] std::uint32_t recordingCount() const { return m_processes.back().recording + 1; }
    /// By recording, then by rank.
    [[nodiscard]] const std::vector<Process>& processes() const { return m_processes; }
    /// An index in `processes`.
    [[nodiscard]] std::uint32_t processOf(std::uint32_t source) const { return m_indices[source].process; }
    [[nodiscard]] std::uint32_t recordingOf(std::uint32_t source) const
    {
        return m_processes[processOf(source)].recording;
    }
    [[nodiscard]] Launch launch(LaunchRef ref) const { return m_sources[ref.source].launches[ref.index]; }
    template <class Value>
    [[nodiscard]] Value field(LaunchRef ref, Value Launch::* member) const
    {
        return m_sources[ref.source].launches.field(ref.index, member);
    }
    [[nodiscard]] const Slice& slice(SliceRef ref) const { return m_sources[ref.source].slices[ref.slice]; }
    [[nodiscard]] const Signpost& signpost(SignpostRef ref) const { return m_sources[ref.source].signposts[ref.index]; }
    [[nodiscard]] std::string_view text(LaunchRef ref, StringId Launch::* field) const;
    /// SQL and the exports number the slices and the tracks of all Sources consecutively, whatever the scope.
    [[nodiscard]] std::int64_t eventId(SliceRef ref) const { return m_indices[ref.source].firstEventId + ref.slice; }
    [[nodiscard]] std::int64_t trackId(std::uint32_t source, TrackId id) const
    {
        return m_indices[source].firstTrackId + id;
    }

    /// From the trace's start to the Source's time 0. A Source that shares no clock with another starts at 0.
    [[nodiscard]] Picoseconds offset(std::uint32_t source) const { return m_indices[source].offset; }
    /// Whether all Sources are aligned.
    [[nodiscard]] bool hasCommonClock() const { return m_hasCommonClock; }
    /// A time of that Source, counted from the trace's start.
    [[nodiscard]] Maybe<Picoseconds> aligned(std::uint32_t source, Maybe<Picoseconds> time) const;
    /// From the trace's start. Unknown in a mesh, whose host and chips have different clocks.
    [[nodiscard]] Maybe<Picoseconds> issueTime(LaunchRef ref) const;
    /// From the trace's start. The slice must have a start.
    [[nodiscard]] TimeRange timeOf(SliceRef ref) const;
    [[nodiscard]] Picoseconds span() const;

    [[nodiscard]] std::size_t launchCount() const;
    /// The launch's index among those of its kernel: by rank, then in issue order. It needs `Needs::events`.
    [[nodiscard]] std::uint32_t launchNumber(LaunchRef ref) const
    {
        return m_indices[ref.source].numbers.at(ref.index);
    }
    [[nodiscard]] bool isLaunch(SliceRef slice) const { return m_indices[slice.source].isLaunch[slice.slice]; }
    [[nodiscard]] std::optional<LaunchRef> launchOf(SliceRef slice) const;
    /// The slice that draws the launch on the timeline.
    [[nodiscard]] std::optional<SliceRef> sliceOf(LaunchRef ref) const;

    /// The steps that the profiler recorded. An analysis reads `Selection::allSteps`, since a scope may choose others.
    [[nodiscard]] const StepsPtr& recordedSteps() const { return m_recordedSteps; }
    /// The numbers of the recorded steps. Like the ranks and devices, they are distinct and ascending.
    [[nodiscard]] const std::vector<std::int64_t>& steps() const;
    [[nodiscard]] const std::vector<std::int64_t>& ranks() const { return m_ranks; }
    [[nodiscard]] const std::vector<std::int64_t>& devices() const { return m_devices; }
    [[nodiscard]] bool isMesh() const;
    [[nodiscard]] bool isSimulated() const;
    [[nodiscard]] bool hasOpTests() const;
    /// Whether no file has times.
    [[nodiscard]] bool isOrdinal() const;
    [[nodiscard]] bool isCutShort() const;

    /// The notices about the set of files, then those of each file with its name in front.
    [[nodiscard]] std::vector<Notice> notices() const;

    /// Keeps a costly result that depends on the Trace alone, one of each type and variant. `make` runs unless it has
    /// once returned. Different results can be made at the same time.
    template <class Result, class Make>
    const Result& derived(const Make& make, std::uint32_t variant = 0) const
    {
        return *static_cast<const Result*>(
            derivedResult({typeid(Result), variant}, [&] { return std::make_shared<const Result>(make()); }));
    }

private:
    struct SourceIndex {
        Picoseconds offset{};
        std::uint32_t process = 0;
        std::int64_t firstEventId = 0;
        std::int64_t firstTrackId = 0;
        std::vector<std::uint32_t> numbers;
        std::vector<std::pair<SliceId, LaunchIndex>> launchesBySlice;
        /// By slice.
        std::vector<bool> isLaunch;
    };

    using DerivedKey = std::pair<std::type_index, std::uint32_t>;

    const void* derivedResult(DerivedKey key, const std::function<std::shared_ptr<const void>()>& make) const;
    void dropCopies();
    void alignSources();
    std::vector<SourceSteps> indexLaunches();
    void findProcesses();
    void checkRanks();
    void checkRecordings();

    std::string m_name;
    std::vector<Source> m_sources;
    std::vector<std::string> m_copies;
    std::vector<SourceIndex> m_indices;
    std::vector<ParentIndex> m_parents;
    std::vector<Process> m_processes;
    StepsPtr m_recordedSteps;
    std::vector<std::int64_t> m_ranks;
    std::vector<std::int64_t> m_devices;
    bool m_hasCommonClock = false;
    Diagnostics m_diagnostics;
    mutable std::mutex m_derivedMutex;
    mutable std::map<DerivedKey, std::pair<std::mutex, std::shared_ptr<const void>>> m_derived;
};

using TracePtr = std::shared_ptr<const Trace>;

/// "0..3, 7" for the ascending numbers 0, 1, 2, 3 and 7.
std::string numberRangesText(std::span<const std::int64_t> numbers);

} // namespace kernlane

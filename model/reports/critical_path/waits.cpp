#include "model/reports/critical_path/waits.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/reports/steps/step_times.h"
#include "model/trace/arguments.h"

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

/// A `cuda_sync` event of Kineto.
struct SyncRecord {
    std::string kind;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> stream;
    Maybe<std::int64_t> awaitedStream;
    /// The correlation id of the call that recorded the awaited event.
    Maybe<std::int64_t> recordCall;
};

class WaitFinder {
public:
    WaitFinder(const Trace& trace, const Process& process, const std::stop_token& stop)
        : m_trace(trace)
        , m_process(process)
        , m_stop(stop)
    {
    }

    Waits find()
    {
        listLaunches();
        for (const std::uint32_t source : m_process.sources) {
            scanSlices(source);
        }
        m_waits.areRecorded = !m_records.empty();
        m_waits.threads.assign(m_threads.begin(), m_threads.end());
        for (const SliceRef call : m_waitingCalls) {
            throwIfStopped(m_stop);
            addWaitsOfCall(call);
        }
        std::ranges::stable_sort(m_waits.ofHost, {}, [](const HostWait& wait) { return wait.time.end; });
        return std::move(m_waits);
    }

private:
    /// The device and the stream.
    using Stream = std::pair<Maybe<std::int64_t>, Maybe<std::int64_t>>;

    [[nodiscard]] const TimedLaunch& launchAt(std::uint32_t index) const { return m_waits.launches[index]; }

    void listLaunches()
    {
        std::vector<TimedLaunch>& launches = m_waits.launches;
        for (const std::uint32_t source : m_process.sources) {
            for (LaunchRef ref{source}; ref.index < m_trace.source(source).launches.size(); ++ref.index) {
                const Launch launch = m_trace.launch(ref);
                if (const std::optional<TimeRange> time = timeOnDevice(m_trace, {ref, launch.duration})) {
                    launches.push_back({ref, *time, m_trace.issueTime(ref)});
                }
            }
        }
        sortMostlyOrdered(
            launches, [](const TimedLaunch& launch) { return std::pair(launch.time.end, launch.time.begin); });
        for (std::uint32_t index = 0; index < launches.size(); ++index) {
            const Launch launch = m_trace.launch(launches[index].ref);
            std::vector<std::uint32_t>& stream = m_streams[{launch.device, launch.stream}];
            launches[index].cause = stream.empty() ? Maybe<std::uint32_t>() : stream.back();
            stream.push_back(index);
            if (launch.callSlice) {
                const SliceRef call{launches[index].ref.source, *launch.callSlice};
                m_threads.emplace(call.source, m_trace.slice(call).track);
                m_copies.insert(m_copies.end(), launch.kind == LaunchKind::Memory ? 1 : 0, {call, index});
            }
        }
        std::ranges::sort(m_copies);
        for (auto& [key, stream] : m_streams) {
            sortMostlyOrdered(stream, [&](std::uint32_t index) { return launches[index].issued; });
        }
    }

    void scanSlices(std::uint32_t index)
    {
        const Source& source = m_trace.source(index);
        enum class Role : std::uint8_t { Unknown, Other, Waits, RecordsEvent, MarksStep };
        PerString<Role> roles(source.strings);
        for (SliceRef ref{index}; ref.slice < source.slices.size(); ++ref.slice) {
            throwIfStopped(m_stop);
            const Slice& slice = source.slices[ref.slice];
            Role& role = roles[slice.name];
            if (const std::string_view name = source.strings[slice.name]; role == Role::Unknown) {
                const bool waits
                    = contains(name, "Synchronize") || contains(name, "Memcpy") || contains(name, "StreamWaitEvent");
                const Role other = name.starts_with(stepPrefix) ? Role::MarksStep : Role::Other;
                role = contains(name, "EventRecord") ? Role::RecordsEvent : other;
                role = waits ? Role::Waits : role;
            }
            if (source.strings[slice.category] == "cuda_sync") {
                const JsonView record = m_arguments.of(ref);
                m_records[record["correlation"].integer()]
                    = {record["cuda_sync_kind"].text(), record["device"].integer(), record["stream"].integer(),
                        record["wait_on_stream"].integer(), record["wait_on_cuda_event_record_corr_id"].integer()};
            } else if (role == Role::MarksStep) {
                m_threads.emplace(index, slice.track);
            } else if (role != Role::Other && slice.isPlaced() && !m_trace.isLaunch(ref)) {
                (role == Role::Waits ? m_waitingCalls : m_recordCalls).push_back(ref);
            }
        }
    }

    /// The last launch that was issued on the stream before `time`, or the first from then on.
    [[nodiscard]] Maybe<std::uint32_t> issuedAround(const Stream& key, Picoseconds time, bool isBefore) const
    {
        const auto stream = m_streams.find(key);
        if (stream == m_streams.end()) {
            return std::nullopt;
        }
        const std::vector<std::uint32_t>& issued = stream->second;
        const auto next
            = std::ranges::partition_point(issued, [&](std::uint32_t index) { return launchAt(index).issued < time; });
        if (next == (isBefore ? issued.begin() : issued.end())) {
            return std::nullopt;
        }
        return isBefore ? *std::prev(next) : *next;
    }

    /// The last launch before the awaited event.
    Maybe<std::uint32_t> launchBeforeEvent(const SyncRecord& record)
    {
        for (const SliceRef call : std::exchange(m_recordCalls, {})) {
            m_recordTimes[m_arguments.of(call)["correlation"].integer()] = m_trace.timeOf(call).begin;
        }
        const auto recorded = m_recordTimes.find(record.recordCall);
        return recorded != m_recordTimes.end()
            ? issuedAround({record.device, record.awaitedStream}, recorded->second, true)
            : std::nullopt;
    }

    /// The last launch to end in the call among those issued before it, on this device if that is known.
    [[nodiscard]] Maybe<std::uint32_t> lastEndingIn(TimeRange call, Maybe<std::int64_t> device) const
    {
        const std::vector<TimedLaunch>& launches = m_waits.launches;
        auto launch
            = std::ranges::upper_bound(launches, call.end, {}, [](const TimedLaunch& each) { return each.time.end; });
        while (launch != launches.begin() && (--launch)->time.end > call.begin) {
            if (launch->issued < call.begin && (!device || m_trace.field(launch->ref, &Launch::device) == device)) {
                return static_cast<std::uint32_t>(launch - launches.begin());
            }
        }
        return std::nullopt;
    }

    /// A launch that ends later has a higher index.
    void addStreamWait(const SyncRecord& record, Picoseconds time)
    {
        const Maybe<std::uint32_t> held = issuedAround({record.device, record.stream}, time, false);
        if (const Maybe<std::uint32_t> awaited = launchBeforeEvent(record); held && awaited && awaited < held) {
            Maybe<std::uint32_t>& cause = m_waits.launches[*held].cause;
            cause = std::max(cause.valueOr(0), *awaited);
        }
    }

    void addWaitsOfCall(SliceRef call)
    {
        const TimeRange time = m_trace.timeOf(call);
        const std::string_view name = m_trace.source(call.source).strings[m_trace.slice(call).name];
        const auto found
            = m_records.empty() ? m_records.end() : m_records.find(m_arguments.of(call)["correlation"].integer());
        const SyncRecord* record = found != m_records.end() ? &found->second : nullptr;
        HostWait wait{call, time};
        Maybe<std::uint32_t> awaited;
        if (contains(name, "StreamWaitEvent")) {
            record != nullptr ? addStreamWait(*record, time.begin) : void();
        } else if (contains(name, "Memcpy")) {
            const auto copy = std::ranges::lower_bound(m_copies, std::pair(call, 0U));
            awaited = copy != m_copies.end() && copy->first == call ? copy->second : Maybe<std::uint32_t>();
        } else if (record != nullptr && record->kind == "Stream Sync") {
            awaited = issuedAround({record->device, record->stream}, time.begin, true);
        } else if (record != nullptr && record->kind == "Event Sync" && record->recordCall >= 0) {
            awaited = launchBeforeEvent(*record);
        } else {
            awaited = lastEndingIn(time, record != nullptr ? record->device : std::nullopt);
            wait.isInferred = record == nullptr && !contains(name, "DeviceSynchronize");
        }
        // Ascend draws its runtime calls apart from the thread that makes them.
        const bool isOfStep = m_threads.empty() || contains(name, "aclrt")
            || m_threads.contains({call.source, m_trace.slice(call).track});
        if (awaited && isOfStep && launchAt(*awaited).time.end > time.begin
            && launchAt(*awaited).time.end <= time.end) {
            wait.launch = *awaited;
            m_waits.ofHost.push_back(wait);
        }
    }

    const Trace& m_trace;
    const Process& m_process;
    const std::stop_token& m_stop;
    ArgumentReader m_arguments{m_trace};
    Waits m_waits;
    /// Each stream's launches, in issue order.
    std::map<Stream, std::vector<std::uint32_t>> m_streams;
    std::set<std::pair<std::uint32_t, TrackId>> m_threads;
    /// Each copy with its call.
    std::vector<std::pair<SliceRef, std::uint32_t>> m_copies;
    std::vector<SliceRef> m_waitingCalls;
    std::vector<SliceRef> m_recordCalls;
    // By correlation id.
    std::map<Maybe<std::int64_t>, SyncRecord> m_records;
    std::map<Maybe<std::int64_t>, Picoseconds> m_recordTimes;
};

} // namespace

const Waits& waitsOf(const Trace& trace, std::uint32_t process, const std::stop_token& stop)
{
    return trace.derived<Waits>([&] { return WaitFinder(trace, trace.processes()[process], stop).find(); }, process);
}

} // namespace kernlane

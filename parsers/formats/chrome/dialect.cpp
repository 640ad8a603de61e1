#include "parsers/formats/chrome/dialect.h"

#include "model/base/text.h"
#include "model/table/text_filter.h"
#include "model/trace/origin.h"
#include "parsers/assembly/string_memo.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace kernlane::chrome {
namespace {

auto memoisedPattern(std::string_view pattern, const StringPool& strings)
{
    return memoised(strings, [filter = TextFilter(pattern)](std::string_view text) { return filter.matches(text); });
}

/// Presents the slices of an EventSet to rules one at a time, so that a slice's arguments are decoded at most once.
struct DialectCursor {
    EventSet& events;
    SliceArguments arguments{events.records};
    Maybe<SliceId> current;
    /// The process name and the thread name of each track.
    std::vector<std::pair<StringId, StringId>> trackNames;

    DialectSlice at(SliceId id)
    {
        RawSlice& slice = events.slices[id];
        if (std::exchange(current, id) != id) {
            arguments.moveTo(slice.record);
        }
        const RawSlice* const next = id + 1 < events.slices.size() ? &events.slices[id + 1] : nullptr;
        const Maybe<Picoseconds> untilNext
            = next != nullptr && next->track == slice.track ? sinceOrigin(slice.start, next->start) : std::nullopt;
        const auto [process, thread] = trackNames[slice.track];
        return {slice, events.strings[slice.name], events.strings[process], events.strings[thread], arguments,
            untilNext && *untilNext < slice.duration};
    }
};

class RuleMatcher {
public:
    RuleMatcher(const DialectRule& rule, DialectCursor& cursor)
        : m_rule(rule)
        , m_cursor(cursor)
    {
        Pattern isProcess = memoisedPattern(rule.process, cursor.events.strings);
        Pattern isThread = memoisedPattern(rule.thread, cursor.events.strings);
        for (const auto& [process, thread] : cursor.trackNames) {
            m_fitsTrack.push_back(isProcess(process) && isThread(thread));
        }
    }

    [[nodiscard]] Meaning meaning() const { return m_rule.meaning; }

    bool matches(SliceId id)
    {
        const RawSlice& slice = m_cursor.events.slices[id];
        return m_fitsTrack[slice.track] && slice.form != SliceForm::Instant
            && (m_rule.category.empty() || m_isCategory(slice.category))
            && (m_rule.name.empty() || m_isName(slice.name))
            && (m_rule.holds == nullptr || m_rule.holds(m_cursor.at(id)));
    }

    bool matchesAnySlice()
    {
        const std::size_t count = std::ranges::count(m_fitsTrack, true) > 0 ? m_cursor.events.slices.size() : 0;
        for (SliceId id = 0; id < count; ++id) {
            if (matches(id)) {
                return true;
            }
        }
        return false;
    }

private:
    using Pattern = decltype(memoisedPattern("", StringPool()));

    DialectRule m_rule;
    DialectCursor& m_cursor;
    std::vector<bool> m_fitsTrack;
    Pattern m_isCategory = memoisedPattern(m_rule.category, m_cursor.events.strings);
    Pattern m_isName = memoisedPattern(m_rule.name, m_cursor.events.strings);
};

void addMeaning(SliceId id, Meaning meaning, const SliceFacts& facts, EventSet& events)
{
    if (meaning == Meaning::Range) {
        events.dialect.ranges.push_back({id, facts.step, facts.device});
    } else if (meaning == Meaning::Call) {
        if (facts.correlation) {
            events.hostCalls.add({*facts.correlation, id});
        }
    } else {
        events.deviceEvents.add({.slice = id,
            .role = meaning == Meaning::Copy ? Role::MemoryOp : Role::Kernel,
            .isCollective = meaning == Meaning::Collective,
            .grid = events.strings.intern(facts.grid),
            .block = events.strings.intern(facts.block),
            .correlation = facts.correlation,
            .device = facts.device,
            .stream = facts.stream});
        if (!facts.op.empty()) {
            events.dialect.ops.emplace_back(id, events.strings.intern(facts.op));
        }
    }
}

/// Gives a common correlation id to the launch at a flow's end and the last call that starts before the flow does.
void correlateByFlows(std::vector<SliceId> calls, EventSet& events)
{
    using Moment = std::pair<TrackId, Maybe<Nanoseconds>>;
    const auto startOf = [&](SliceId id) { return Moment(TrackId{events.slices[id].track}, events.slices[id].start); };
    std::ranges::stable_sort(calls, {}, startOf);
    std::unordered_map<std::uint64_t, SliceId> callOfFlow;
    std::multimap<Moment, std::uint64_t> flowEndingAt;
    for (const FlowPoint& point : events.flowPoints) {
        const Moment moment(point.track, point.time);
        const auto later = std::ranges::upper_bound(calls, moment, {}, startOf);
        if (point.part == FlowPoint::Part::End) {
            flowEndingAt.emplace(moment, point.flow);
        } else if (later != calls.begin() && startOf(*std::prev(later)).first == point.track) {
            callOfFlow[point.flow] = *std::prev(later);
        }
    }
    for (DeviceEvent& launch : events.deviceEvents) {
        const auto end = flowEndingAt.lower_bound(startOf(launch.slice));
        if (end == flowEndingAt.end() || end->first != startOf(launch.slice)) {
            continue;
        }
        if (const auto call = callOfFlow.find(end->second); call != callOfFlow.end()) {
            // An id of 0 would mean unknown.
            launch.correlation = std::int64_t{call->second} + 1;
            events.hostCalls.add({*launch.correlation, call->second});
        }
        flowEndingAt.erase(end);
    }
}

void applyRules(const Dialect& dialect, DialectCursor& cursor, EventSet& events)
{
    std::vector<RuleMatcher> tests;
    tests.reserve(dialect.rules.size());
    for (const DialectRule& rule : dialect.rules) {
        tests.emplace_back(rule, cursor);
    }
    BlockVector<DeviceEvent> byCategory = std::exchange(events.deviceEvents, {});
    std::vector<bool>& isKnown = events.dialect.isKnown;
    isKnown.resize(events.slices.size());
    std::vector<SliceId> calls;
    for (SliceId id = 0; id < events.slices.size(); ++id) {
        const auto test = std::ranges::find_if(tests, [&](RuleMatcher& each) { return each.matches(id); });
        isKnown[id] = test != tests.end();
        if (isKnown[id] && test->meaning() != Meaning::NoWork) {
            addMeaning(id, test->meaning(), dialect.factsOf(cursor.at(id), test->meaning()), events);
        }
        if (isKnown[id] && test->meaning() == Meaning::Call) {
            calls.push_back(id);
        }
    }
    byCategory.drain([&](const DeviceEvent& event) {
        if (!isKnown[event.slice]) {
            events.deviceEvents.add(event);
        }
    });
    if (dialect.joinsByFlows) {
        correlateByFlows(std::move(calls), events);
    }
}

} // namespace

DialectOutcome applyDialect(EventSet& events)
{
    // Kineto's kernels have a correlation id, and need no dialect. ONNX Runtime shares their category, but has no ids.
    for (const DeviceEvent& event : events.deviceEvents) {
        if (event.correlation) {
            return {};
        }
    }
    DialectCursor cursor{events};
    for (TrackId track = 0; track < events.tracks.size(); ++track) {
        const TrackKey& key = events.tracks.key(track);
        cursor.trackNames.emplace_back(events.tracks.label(TrackLabel::Field::ProcessName, key.process),
            events.tracks.label(TrackLabel::Field::ThreadName, key.process, key.part));
    }
    for (const auto make : {xlaDialect, rocprofV1Dialect, rpdDialect, mtiaDialect, onnxRuntimeDialect}) {
        const Dialect dialect = make();
        if (!RuleMatcher(dialect.signature, cursor).matchesAnySlice()) {
            continue;
        }
        applyRules(dialect, cursor, events);
        const bool isCapped = std::ranges::count(dialect.sliceCaps, events.slices.size()) > 0;
        if (isCapped) {
            events.diagnostics.state(Severity::Warning,
                fmt::format("the file has exactly {} slices, the limit at which the profiler drops the rest; open {}",
                    countText(events.slices.size()), dialect.uncappedFile));
        }
        return {true, isCapped};
    }
    return {};
}

} // namespace kernlane::chrome

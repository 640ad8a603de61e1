#include "parsers/formats/chrome/dialect.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/table/text_filter.h"
#include "model/trace/origin.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace kernlane::chrome {
namespace {

/// A pattern that is matched once against each string.
class CachedPattern {
public:
    explicit CachedPattern(std::string_view pattern)
        : m_filter(pattern.empty() ? std::nullopt : std::optional(TextFilter(pattern)))
    {
    }

    bool matches(StringId text, const StringPool& strings)
    {
        if (!m_filter) {
            return true;
        }
        const auto index = static_cast<std::size_t>(text);
        m_verdicts.resize(std::max(m_verdicts.size(), index + 1));
        std::optional<bool>& verdict = m_verdicts[index];
        if (!verdict) {
            verdict = m_filter->matches(strings[text]);
        }
        return *verdict;
    }

private:
    std::optional<TextFilter> m_filter;
    std::vector<std::optional<bool>> m_verdicts;
};

/// Shows the slices of an EventSet to rules, one at a time.
class DialectCursor {
public:
    explicit DialectCursor(EventSet& events)
        : m_events(events)
        , m_arguments(events.records)
    {
        for (TrackId track = 0; track < events.tracks.size(); ++track) {
            const TrackKey& key = events.tracks.key(track);
            m_names.push_back({events.tracks.label(TrackLabel::Field::ProcessName, key.process),
                events.tracks.label(TrackLabel::Field::ThreadName, key.process, key.part)});
        }
    }

    class Test {
    public:
        Test(const DialectRule& rule, const DialectCursor& cursor)
            : m_rule(rule)
            , m_category(rule.category)
            , m_name(rule.name)
        {
            CachedPattern process(rule.process);
            CachedPattern thread(rule.thread);
            const StringPool& strings = cursor.m_events.strings;
            for (const TrackNames& names : cursor.m_names) {
                m_fitsTrack.push_back(process.matches(names.process, strings) && thread.matches(names.thread, strings));
            }
        }

        [[nodiscard]] bool fitsAnyTrack() const { return std::ranges::count(m_fitsTrack, true) > 0; }
        [[nodiscard]] Meaning meaning() const { return m_rule.meaning; }
        bool matches(DialectCursor& cursor, SliceId id)
        {
            const RawSlice& slice = cursor.m_events.slices[id];
            const StringPool& strings = cursor.m_events.strings;
            return m_fitsTrack[slice.track] && slice.form != SliceForm::Instant
                && m_category.matches(slice.category, strings) && m_name.matches(slice.name, strings)
                && (m_rule.holds == nullptr || m_rule.holds(cursor.at(id)));
        }

    private:
        DialectRule m_rule;
        std::vector<bool> m_fitsTrack;
        CachedPattern m_category;
        CachedPattern m_name;
    };

    DialectSlice at(SliceId id)
    {
        RawSlice& slice = m_events.slices[id];
        if (std::exchange(m_current, id) != id) {
            m_arguments.moveTo(slice.record);
        }
        const RawSlice* const next = id + 1 < m_events.slices.size() ? &m_events.slices[id + 1] : nullptr;
        const Maybe<Picoseconds> untilNext
            = next != nullptr && next->track == slice.track ? sinceOrigin(slice.start, next->start) : std::nullopt;
        return {slice, m_events.strings[slice.name], m_events.strings[m_names[slice.track].process],
            m_events.strings[m_names[slice.track].thread], m_arguments, untilNext && *untilNext < slice.duration};
    }

    bool anySliceMatches(const DialectRule& rule)
    {
        Test test(rule, *this);
        const std::size_t count = test.fitsAnyTrack() ? m_events.slices.size() : 0;
        for (SliceId id = 0; id < count; ++id) {
            if (test.matches(*this, id)) {
                return true;
            }
        }
        return false;
    }

private:
    struct TrackNames {
        StringId process{};
        StringId thread{};
    };

    EventSet& m_events;
    std::vector<TrackNames> m_names;
    SliceArguments m_arguments;
    Maybe<SliceId> m_current;
};

/// Kineto's kernels have a correlation id, and need no dialect. ONNX Runtime shares their category, but has no ids.
bool hasKinetoLaunches(const EventSet& events)
{
    for (const DeviceEvent& event : events.deviceEvents) {
        if (event.correlation) {
            return true;
        }
    }
    return false;
}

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

/// Gives each launch at which a flow ends, and the last call to start by that flow's start, a common correlation id.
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
    std::vector<DialectCursor::Test> tests;
    tests.reserve(dialect.rules.size());
    for (const DialectRule& rule : dialect.rules) {
        tests.emplace_back(rule, cursor);
    }
    BlockVector<DeviceEvent> byCategory = std::move(events.deviceEvents);
    events.deviceEvents = {};
    std::vector<bool>& isKnown = events.dialect.isKnown;
    isKnown.resize(events.slices.size());
    std::vector<SliceId> calls;
    for (SliceId id = 0; id < events.slices.size(); ++id) {
        const auto test
            = std::ranges::find_if(tests, [&](DialectCursor::Test& each) { return each.matches(cursor, id); });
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

Maybe<std::int64_t> numberBehind(std::string_view text, std::string_view marker)
{
    const std::size_t at = text.find(marker);
    const std::string_view rest = at != std::string_view::npos ? text.substr(at + marker.size()) : "";
    constexpr std::size_t mostDigits = 9;
    return parseInteger(rest.substr(0, std::min(rest.find_first_not_of("0123456789"), mostDigits)));
}

DialectOutcome applyDialect(EventSet& events)
{
    if (hasKinetoLaunches(events)) {
        return {};
    }
    DialectCursor cursor(events);
    for (const auto make : {xlaDialect, rocprofV1Dialect, rpdDialect, mtiaDialect, onnxRuntimeDialect}) {
        const Dialect dialect = make();
        if (!cursor.anySliceMatches(dialect.sign)) {
            continue;
        }
        applyRules(dialect, cursor, events);
        const bool isCapped = std::ranges::count(dialect.sliceCaps, events.slices.size()) > 0;
        if (isCapped) {
            events.diagnostics.state(Severity::Warning,
                fmt::format("it has exactly the {} slices after which its writer drops the rest; open {}",
                    countText(events.slices.size()), dialect.uncappedFile));
        }
        return {true, isCapped};
    }
    return {};
}

} // namespace kernlane::chrome

#include "model/sql/source_state.h"

#include "model/base/text.h"
#include "model/export/scope_record.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/slice_scope.h"
#include "model/table/table_builder.h"
#include "model/vendors/tpu/llo_instructions.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

using State = nlohmann::json;

/// What a scope leaves of one Source.
struct KeptPart {
    const Source& source;
    Picoseconds offset{};
    /// Nothing is left out or merged.
    bool isWhole = false;
    std::vector<SliceId> slices;
    std::vector<LaunchIndex> launches;
    std::vector<std::uint32_t> signposts;
    std::vector<std::uint32_t> lloEvents;
};

std::ptrdiff_t placeAmong(const std::vector<std::uint32_t>& kept, std::uint32_t index)
{
    return std::ranges::lower_bound(kept, index) - kept.begin();
}

State stateOf(Maybe<std::int64_t> number) { return number ? State(*number) : State(); }
State stateOf(Maybe<Picoseconds> time) { return time ? State((*time).count()) : State(); }
Maybe<std::int64_t> storedNumber(const State& value)
{
    return value.is_null() ? Maybe<std::int64_t>() : value.get<std::int64_t>();
}

void require(bool holds)
{
    if (!holds) {
        throw std::invalid_argument("its tables do not fit each other");
    }
}

Maybe<Picoseconds> storedTime(const State& value)
{
    const Maybe<std::int64_t> count = storedNumber(value);
    require(!count || std::chrono::abs(Picoseconds(*count)) <= 2 * longestSpan);
    return count ? Picoseconds(*count) : Maybe<Picoseconds>();
}

std::uint32_t storedIndex(const State& value, std::size_t limit)
{
    require(value.get<std::uint64_t>() < limit);
    return value.get<std::uint32_t>();
}

/// Equal for the parts of one recording, as the text is. That text can be a path.
std::string recordingKey(std::string_view recording)
{
    return recording.empty() ? "" : fmt::format("{:016x}", XXH64(recording.data(), recording.size(), 0));
}

State headerOf(const KeptPart& kept, const Selection& selection, const Anonymiser& anonymiser)
{
    const Source& source = kept.source;
    State header{{"host", ""}, {"recording", recordingKey(source.recording)}, {"span_ps", stateOf(source.span)},
        {"events", kept.isWhole ? source.eventCount : kept.slices.size()}, {"is_ordinal", source.isOrdinal},
        {"is_mesh", source.isMesh && !selection.scope.mergeDevices}, {"is_simulated", source.isSimulated},
        {"is_cut_short", source.isCutShort}, {"columns", State::array()}, {"notices", State::array()}};
    header["is_filtered"] = !showsIdleTime(selection);
    header["versions"] = source.versions;
    if (source.captureStart) {
        header["capture_start_ns"] = (*source.captureStart).count();
    }
    if (source.profilerOptions) {
        header["profiler_options"] = *source.profilerOptions;
    }
    for (const VendorColumn& column : source.vendorColumns) {
        header["columns"].push_back({column.name, column.title, column.description, column.isNumber});
    }
    for (const Notice& notice : source.diagnostics.notices()) {
        header["notices"].push_back({notice.severity == Severity::Warning, anonymiser.textAboutFiles(notice.text())});
    }
    if (!kept.isWhole) {
        header["notices"].push_back({false,
            "it was exported with a scope, which kept " + countText(kept.launches.size()) + " of "
                + counted(source.launches.size(), "launch", "launches")});
    }
    return header;
}

/// Past two hours, a double cannot hold nanoseconds to three decimals.
bool isTooFineForReal(Picoseconds time)
{
    return time > std::chrono::hours(2) && time % unitNs.length != Picoseconds::zero();
}

void saveLaunches(const KeptPart& kept, const Selection& selection, State& state)
{
    const Source& source = kept.source;
    state["first_recorded"] = placeAmong(kept.launches, source.firstRecordedLaunch);
    state["groups_by_grid"] = !source.gridShapes.empty();
    state["op_tests"] = source.opTests.empty() ? 0 : kept.launches.size();
    for (std::size_t place = 0; place < kept.launches.size(); ++place) {
        const Launch& launch = source.launches[kept.launches[place]];
        if (launch.isAveragedOverChips) {
            state["averaged"].push_back(place);
        }
        if (launch.hasNoCounterpart) {
            state["no_counterpart"].push_back(place);
        }
        if (isTooFineForReal(launch.duration.valueOr({})) || isTooFineForReal(launch.start.valueOr({}) + kept.offset)) {
            state["exact_times_ps"].push_back({place, stateOf(launch.start), stateOf(launch.duration)});
        }
        if (source.isMesh && !selection.scope.mergeDevices) {
            state["host_times_ps"].push_back(stateOf(launch.issued));
        }
    }
    for (const UntimedOp& op : kept.isWhole ? source.untimedOps : std::vector<UntimedOp>()) {
        state["untimed_ops"].push_back(
            {op.order, op.nextLaunch, source.strings[op.kernel], stateOf(op.device), stateOf(op.issued)});
    }
    if (source.hasScriptFigures && kept.isWhole) {
        State& figures = state["script_launches"] = State::array();
        for (const ScriptLaunch& launch : source.scriptLaunches) {
            figures.push_back({source.strings[launch.kernel], source.strings[launch.shapeKey],
                source.strings[launch.origin], launch.microseconds});
        }
    }
}

void saveCompilations(const KeptPart& kept, const Anonymiser& anonymiser, State& state)
{
    const Source& source = kept.source;
    if (source.compilations.empty() && source.launchDifferences.empty()) {
        return;
    }
    std::set<StringId> launchedHashes;
    std::set<StringId> kernelsLeftOut;
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        if (std::ranges::binary_search(kept.launches, index)) {
            launchedHashes.insert(source.launches.field(index, &Launch::hash));
        } else {
            kernelsLeftOut.insert(source.launches.field(index, &Launch::kernel));
        }
    }
    for (const auto& [hash, record] : source.compilations) {
        if (kept.isWhole || launchedHashes.contains(hash)) {
            state["compilations"].push_back(
                State::array({source.strings[hash], anonymiser.record(source.records.json(record))}));
        }
    }
    // The differences list the values of all of a kernel's launches.
    for (auto [kernel, differences] : source.launchDifferences) {
        if (!kernelsLeftOut.contains(kernel)) {
            for (auto& [setting, values] : differences) {
                values = anonymiser.text(values);
            }
            state["differences"].push_back(State::array({source.strings[kernel], differences}));
        }
    }
}

void restoreLaunches(Source& source, State& state)
{
    const auto intern = [&](const State& text) { return source.strings.intern(text.get<std::string>()); };
    const std::size_t count = source.launches.size();
    source.firstRecordedLaunch = storedIndex(state.at("first_recorded"), count + 1);
    require(state.at("op_tests") == 0 || state.at("op_tests") == count);
    source.opTests.resize(state.at("op_tests"));
    if (state.value("groups_by_grid", false)) {
        useGridsAsShapes(source);
    }
    for (const State& times : state["exact_times_ps"]) {
        Launch& launch = source.launches.whole()[storedIndex(times.at(0), count)];
        launch.start = storedTime(times.at(1));
        launch.duration = storedTime(times.at(2));
    }
    for (const State& place : state["averaged"]) {
        source.launches.whole()[storedIndex(place, count)].isAveragedOverChips = true;
    }
    for (const State& place : state["no_counterpart"]) {
        source.launches.whole()[storedIndex(place, count)].hasNoCounterpart = true;
    }
    for (std::size_t place = 0; source.isMesh && place < count; ++place) {
        source.launches.whole()[place].issued = storedTime(state.at("host_times_ps").at(place));
    }
    for (const State& op : state["untimed_ops"]) {
        source.untimedOps.push_back(
            {op.at(0), op.at(1), intern(op.at(2)), storedNumber(op.at(3)), storedTime(op.at(4))});
    }
    source.hasScriptFigures = state.contains("script_launches");
    for (const State& launch : state["script_launches"]) {
        source.scriptLaunches.add({intern(launch.at(0)), intern(launch.at(1)), intern(launch.at(2)), launch.at(3)});
    }
    for (const State& entry : state["compilations"]) {
        source.compilations[intern(entry.at(0))] = source.records.add(entry.at(1).get<std::string>());
    }
    for (const State& entry : state["differences"]) {
        entry.at(1).get_to(source.launchDifferences[intern(entry.at(0))]);
    }
}

void saveSignposts(const KeptPart& kept, const std::vector<std::int64_t>& stepsOfProcess, State& state)
{
    for (const std::uint32_t index : kept.signposts) {
        const Signpost& signpost = kept.source.signposts[index];
        state["signposts"].push_back(
            {signpost.isRange, signpost.begin.order, placeAmong(kept.launches, signpost.begin.nextLaunch),
                signpost.end.order, placeAmong(kept.launches, signpost.end.nextLaunch)});
    }
    std::vector<std::int64_t> steps;
    std::ranges::set_intersection(stepNumbers(kept.source), stepsOfProcess, std::back_inserter(steps));
    state["steps"] = steps;
}

void restoreSignposts(Source& source, State& state)
{
    require(state["signposts"].size() == source.signposts.size());
    for (std::size_t index = 0; index < source.signposts.size(); ++index) {
        const State& stored = state["signposts"][index];
        Signpost& signpost = source.signposts[index];
        signpost.isRange = stored.at(0);
        signpost.begin.order = stored.at(1);
        signpost.end.order = stored.at(3);
        signpost.end.nextLaunch = storedIndex(stored.at(4), source.launches.size() + 1);
        signpost.begin.nextLaunch = storedIndex(stored.at(2), std::size_t{signpost.end.nextLaunch} + 1);
        signpost.end.time = signpost.isRange ? signpost.end.time : signpost.begin.time;
        require(!signpost.device || (signpost.begin.time && signpost.end.time));
    }
    state.at("steps").get_to(source.unmarkedSteps);
}

State stateOf(TimeRange time) { return {time.begin.count(), time.end.count()}; }

TimeRange storedRange(const State& value)
{
    const TimeRange time{storedTime(value.at(0)).valueOr({}), storedTime(value.at(1)).valueOr({})};
    require(time.begin <= time.end);
    return time;
}

/// Each begin and end as its distance from the one before, which takes few digits.
State stateOf(const std::vector<TimeRange>& times)
{
    State distances = State::array();
    Picoseconds last{};
    for (const TimeRange time : times) {
        distances.push_back((time.begin - std::exchange(last, time.end)).count());
        distances.push_back(time.length().count());
    }
    return distances;
}

std::vector<TimeRange> storedRanges(const State& distances)
{
    std::vector<TimeRange> times;
    Picoseconds last{};
    const auto advance = [&](std::size_t place) {
        const Picoseconds distance = storedTime(distances.at(place)).valueOr({});
        require((place == 0 || distance >= Picoseconds::zero()) && distance <= 2 * longestSpan - std::max(last, {}));
        return last += distance;
    };
    for (std::size_t place = 0; place < distances.size(); place += 2) {
        times.push_back({advance(place), advance(place + 1)});
    }
    return times;
}

void saveScope(std::uint32_t index, const Selection& selection, State& state)
{
    for (const StepTime* step : stepsAroundScope(selection, index)) {
        if (step->elapsed) {
            state["step_times_ps"].push_back({step->number, stateOf(*step->elapsed + -selection.trace->offset(index))});
        }
    }
    const std::optional<ExportedScope> scope = recordScope(selection, index);
    if (!scope) {
        return;
    }
    State& stored = state["scope"] = {{"elapsed_ps", stateOf(scope->elapsed)}, {"filters", scope->filtersLaunches}};
    for (const auto& [number, marked] : scope->markedSteps) {
        stored["marked_steps_ps"].push_back({number, stateOf(marked)});
    }
    for (const OmittedWork& work : scope->omitted) {
        stored["omitted_ps"].push_back({stateOf(work.device), kindName(work.kind), stateOf(work.times)});
    }
}

ExportedScope storedScope(State& stored)
{
    ExportedScope scope{storedRanges(stored.at("elapsed_ps")), stored.at("filters")};
    for (const State& step : stored["marked_steps_ps"]) {
        scope.markedSteps[step.at(0)] = storedRange(step.at(1));
    }
    for (const State& work : stored["omitted_ps"]) {
        const auto* const kind = std::ranges::find(launchKinds, work.at(1).get<std::string>(), kindName);
        require(kind != launchKinds.end());
        scope.omitted.push_back({storedNumber(work.at(0)), *kind, storedRanges(work.at(2))});
    }
    return scope;
}

/// What only the whole recording tells.
void saveRecordingFacts(const KeptPart& kept, std::uint32_t index, const Selection& selection, State& state)
{
    const SliceScope scope(selection);
    const MissingWork& missing = kept.source.missing;
    for (const auto& [key, calls] :
        {std::pair("lost_calls_ps", &missing.lostCalls), {"queued_calls_ps", &missing.queuedCalls}}) {
        for (const Picoseconds time : *calls) {
            if (scope.touches(index, TimeRange{time, time} + kept.offset)) {
                state[key].push_back(time.count());
            }
        }
    }
    state["reports_lost_events"] = missing.isReportedByProfiler;
    if (missing.uncountedShare > 0) {
        state["uncounted_share"] = missing.uncountedShare;
    }
    if (missing.unrecorded) {
        state["unrecorded_ps"] = stateOf(*missing.unrecorded);
    }
    if (!kept.isWhole || kept.source.exportedScope || !kept.source.exportedStepTimes.empty()) {
        saveScope(index, selection, state);
    }
    for (const LaunchIndex launch : kept.source.launchStamps.empty() ? std::vector<LaunchIndex>() : kept.launches) {
        state["launch_stamps"].push_back(kept.source.launchStamps[launch]);
    }
}

void restoreRecordingFacts(Source& source, State& state)
{
    MissingWork& missing = source.missing;
    for (const auto& [key, calls] :
        {std::pair("lost_calls_ps", &missing.lostCalls), {"queued_calls_ps", &missing.queuedCalls}}) {
        for (const State& time : state[key]) {
            calls->push_back(storedTime(time).valueOr({}));
        }
        require(std::ranges::is_sorted(*calls));
    }
    missing.isReportedByProfiler = state.value("reports_lost_events", false);
    missing.uncountedShare = state.value("uncounted_share", 0.0);
    if (state.contains("unrecorded_ps")) {
        missing.unrecorded = storedRange(state["unrecorded_ps"]);
    }
    for (const State& step : state["step_times_ps"]) {
        source.exportedStepTimes[step.at(0)] = storedRange(step.at(1));
    }
    if (state.contains("scope")) {
        source.exportedScope = storedScope(state["scope"]);
    }
    state.value("launch_stamps", State::array()).get_to(source.launchStamps);
    require(source.launchStamps.empty() || source.launchStamps.size() == source.launches.size());
}

void saveEvents(const KeptPart& kept, State& state)
{
    const Source& source = kept.source;
    for (const SliceId id : source.isOrdinal ? kept.slices : std::vector<SliceId>()) {
        state["marks"].push_back(source.slices[id].start / ordinalStep);
    }
    for (const LloLine& line : source.lloLines) {
        state["llo_lines"].push_back({source.strings[line.plane], source.strings[line.name], unitName(line.unit),
            line.device, line.track, stateOf(line.timestamp)});
    }
    for (const std::uint32_t index : kept.lloEvents) {
        state["llo_event_places"].push_back(placeAmong(kept.slices, source.lloEvents[index].slice));
        state["llo_event_lines"].push_back(source.lloEvents[index].line);
    }
}

void restoreEvents(Source& source, State& state)
{
    for (SliceId id = 0; source.isOrdinal && id < source.slices.size(); ++id) {
        Slice& slice = source.slices[id];
        slice.start = ordinalStep * storedIndex(state.at("marks").at(id), std::numeric_limits<std::uint32_t>::max());
        slice.duration = ordinalStep;
        slice.form = SliceForm::UnknownDuration;
    }
    for (const State& line : state["llo_lines"]) {
        const auto* const unit = std::ranges::find(lloUnitNames, line.at(2).get<std::string>());
        require(unit != lloUnitNames.end());
        source.lloLines.push_back(
            {source.strings.intern(line.at(0).get<std::string>()), source.strings.intern(line.at(1).get<std::string>()),
                static_cast<LloUnit>(unit - lloUnitNames.begin()), line.at(3), line.at(4), storedTime(line.at(5))});
    }
    for (std::size_t index = 0; index < state["llo_event_places"].size(); ++index) {
        source.lloEvents.add({.slice = storedIndex(state["llo_event_places"].at(index), source.slices.size()),
            .line = storedIndex(state.at("llo_event_lines").at(index), source.lloLines.size())});
    }
}

std::vector<KeptPart> keptParts(const ExportContent& content)
{
    const SelectionPtr& selection = content.selection();
    std::vector<KeptPart> parts;
    parts.reserve(selection->trace->sourceCount());
    for (std::uint32_t index = 0; index < selection->trace->sourceCount(); ++index) {
        parts.push_back({selection->trace->source(index), selection->trace->offset(index), content.isWhole()});
    }
    for (const SliceRef ref : content.slices()) {
        parts[ref.source].slices.push_back(ref.slice);
    }
    for (const SelectedLaunch& launch : selection->launches) {
        parts[launch.ref.source].launches.push_back(launch.ref.index);
    }
    for (const SignpostRef ref : signpostsInScope(*selection)) {
        parts[ref.source].signposts.push_back(ref.index);
    }
    for (const LloRef ref : lloEventsInScope(selection)) {
        parts[ref.source].lloEvents.push_back(ref.index);
    }
    return parts;
}

} // namespace

Table stateTable(const ExportContent& content)
{
    const SelectionPtr& selection = content.selection();
    struct Row {
        std::int64_t source = 0;
        std::string header;
        std::string state;
    };
    const auto textOf = [](const State& state) { return state.dump(-1, ' ', false, State::error_handler_t::replace); };
    std::vector<Row> rows;
    std::uint32_t source = 0;
    for (const KeptPart& kept : keptParts(content)) {
        if (selection->scope.keepsRank(kept.source.rank)) {
            State state{{"event_rows", kept.slices.size()}, {"launch_rows", kept.launches.size()}};
            saveLaunches(kept, *selection, state);
            saveCompilations(kept, content.anonymiser(), state);
            saveSignposts(kept, selection->stepsOfProcess[selection->trace->processOf(source)], state);
            saveRecordingFacts(kept, source, *selection, state);
            saveEvents(kept, state);
            rows.push_back({source, textOf(headerOf(kept, *selection, content.anonymiser())), textOf(state)});
        }
        ++source;
    }
    TableBuilder table(std::move(rows), selection);
    table.add("source_id", "", ColumnType::Identifier, "", [](const Row& row) { return row.source; });
    table.add("header", "", ColumnType::Json, "", [](const Row& row) { return toCell(row.header); });
    table.add("state", "", ColumnType::Json, "", [](const Row& row) { return toCell(row.state); });
    return table.take();
}

void restoreHeader(Source& source, std::string_view header)
{
    const State stored = State::parse(header);
    source.host = stored.at("host");
    source.recording = stored.at("recording");
    stored.value("versions", State::object()).get_to(source.versions);
    if (stored.contains("profiler_options")) {
        source.profilerOptions = stored["profiler_options"].get<std::string>();
    }
    if (stored.contains("capture_start_ns")) {
        source.captureStart = Nanoseconds(stored["capture_start_ns"].get<std::int64_t>());
    }
    source.span = storedTime(stored.at("span_ps"));
    source.eventCount = stored.at("events");
    source.isOrdinal = stored.at("is_ordinal");
    source.isMesh = stored.at("is_mesh");
    source.isSimulated = stored.at("is_simulated");
    source.isCutShort = stored.at("is_cut_short");
    source.isFiltered = stored.value("is_filtered", false);
    const auto pooled
        = [&](const State& text) { return source.strings[source.strings.intern(text.get<std::string>())]; };
    require(stored.at("columns").size() <= Launch().vendorValues.size());
    for (const State& column : stored.at("columns")) {
        source.vendorColumns.push_back(
            {pooled(column.at(0)), pooled(column.at(1)), pooled(column.at(2)), column.at(3)});
    }
    for (const State& notice : stored.at("notices")) {
        source.diagnostics.state(notice.at(0).get<bool>() ? Severity::Warning : Severity::Note, notice.at(1));
    }
}

void restoreState(Source& source, std::string_view state)
{
    State stored = State::parse(state);
    require(stored.at("event_rows") == source.slices.size() && stored.at("launch_rows") == source.launches.size());
    restoreLaunches(source, stored);
    restoreSignposts(source, stored);
    restoreRecordingFacts(source, stored);
    restoreEvents(source, stored);
}

} // namespace kernlane

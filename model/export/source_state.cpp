#include "model/export/source_state.h"

#include "model/base/errors.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/export/source_export.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/slice_scope.h"
#include "model/table/table_builder.h"
#include "model/vendors/vendor_exports.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace kernlane {
namespace {

/// Source::recording can be a path, so an export stores only its hash.
std::string recordingKey(std::string_view recording)
{
    return recording.empty() ? "" : fmt::format("{:016x}", XXH64(recording.data(), recording.size(), 0));
}

StateJson toState(const ColumnKeys& columns)
{
    StateJson list = StateJson::array();
    for (const ColumnKey& column : columns) {
        list.push_back({column.name, column.title, column.description, column.type != ValueType::Text,
            column.type == ValueType::Real, column.role == ColumnRole::LaunchSetting});
    }
    return list;
}

ColumnKeys storedColumns(const StateJson& list, Source& source)
{
    // Earlier exports end each column after its fourth field, and have only these launch settings.
    constexpr std::array<std::string_view, 8> earlierSettings{
        "autotune", "core_count", "math_fidelity", "num_stages", "num_warps", "registers", "shared_memory", "vgprs"};
    ColumnKeys columns;
    for (const StateJson& stored : list) {
        const auto text = [&](std::size_t field) -> std::string_view {
            return source.columnTexts.emplace_back(stored.at(field).get<std::string>());
        };
        const bool isEarlier = stored.size() == 4;
        const bool isSetting = isEarlier ? std::ranges::count(earlierSettings, text(0)) > 0 : stored.at(5).get<bool>();
        const ValueType number = !isEarlier && stored.at(4).get<bool>() ? ValueType::Real : ValueType::Integer;
        columns.push_back({text(0), text(1), text(2), isSetting ? ColumnRole::LaunchSetting : ColumnRole::Data,
            stored.at(3).get<bool>() ? number : ValueType::Text});
    }
    return columns;
}

StateJson headerOf(const SourceExport& out)
{
    const Selection& selection = *out.content.selection();
    const Source& source = out.source;
    StateJson header{{"host", ""}, {"recording", recordingKey(source.recording)}, {"span_ps", toState(source.span)},
        {"events", out.content.isWhole() ? source.eventCount : out.slices.size()}, {"is_ordinal", source.isOrdinal},
        {"is_mesh", source.isMesh && !selection.scope.mergeDevices}, {"is_simulated", source.isSimulated},
        {"is_cut_short", source.isCutShort}, {"columns", toState(source.launchColumns)},
        {"event_columns", toState(source.sliceColumns)}, {"notices", StateJson::array()}};
    header["is_filtered"] = !showsIdleTime(selection);
    header["versions"] = source.versions;
    if (const DeviceFacts& device = source.deviceFacts; device.cores || device.teraflops > 0) {
        header["device"] = {device.capability, toState(device.cores), toState(device.memoryBytes), device.teraflops,
            device.gigabytesPerSecond};
    }
    if (source.captureStart) {
        header["capture_start_ns"] = (*source.captureStart).count();
    }
    if (source.profilerOptions) {
        header["profiler_options"] = *source.profilerOptions;
    }
    for (const Notice& notice : source.diagnostics.notices()) {
        header["notices"].push_back(
            {notice.severity == Severity::Warning, out.content.anonymiser().textAboutFiles(notice.text())});
    }
    if (!out.content.isWhole()) {
        header["notices"].push_back({false,
            "it was exported with a scope, which kept " + countText(out.launches.size()) + " of "
                + counted(source.launches.size(), "launch", "launches")});
    }
    return header;
}

/// Past two hours, a double cannot hold nanoseconds to three decimals.
bool isTooFineForReal(Picoseconds time)
{
    return time > std::chrono::hours(2) && time % unitNs.length != Picoseconds::zero();
}

void saveLaunches(SourceExport& out)
{
    const Selection& selection = *out.content.selection();
    const Source& source = out.source;
    out.state["first_recorded"] = exportedIndex(out.launches, source.firstRecordedLaunch);
    out.state["groups_by_grid"] = !source.gridShapes.empty();
    for (std::size_t index = 0; index < out.launches.size(); ++index) {
        const Launch& launch = source.launches[out.launches[index]];
        if (launch.isAveragedOverChips) {
            out.state["averaged"].push_back(index);
        }
        if (launch.hasNoCounterpart) {
            out.state["no_counterpart"].push_back(index);
        }
        if (isTooFineForReal(launch.duration.valueOr({}))
            || isTooFineForReal(launch.start.valueOr({}) + selection.trace->offset(out.index))) {
            out.state["exact_times_ps"].push_back({index, toState(launch.start), toState(launch.duration)});
        }
        if (source.isMesh && !selection.scope.mergeDevices) {
            out.state["host_times_ps"].push_back(toState(launch.issued));
        }
    }
}

void restoreLaunches(Source& source, StateJson& state)
{
    const std::size_t count = source.launches.size();
    source.firstRecordedLaunch = storedIndex(state.at("first_recorded"), count + 1);
    if (state.value("groups_by_grid", false)) {
        useGridsAsShapes(source);
    }
    for (const StateJson& times : state["exact_times_ps"]) {
        Launch& launch = source.launches.whole()[storedIndex(times.at(0), count)];
        launch.start = storedTime(times.at(1));
        launch.duration = storedTime(times.at(2));
    }
    for (const StateJson& index : state["averaged"]) {
        source.launches.whole()[storedIndex(index, count)].isAveragedOverChips = true;
    }
    for (const StateJson& index : state["no_counterpart"]) {
        source.launches.whole()[storedIndex(index, count)].hasNoCounterpart = true;
    }
    for (std::size_t index = 0; source.isMesh && index < count; ++index) {
        source.launches.whole()[index].issued = storedTime(state.at("host_times_ps").at(index));
    }
}

void saveSignposts(SourceExport& out)
{
    const Selection& selection = *out.content.selection();
    for (const std::uint32_t index : out.signposts) {
        throwIfStopped(out.content.stop());
        const Signpost& signpost = out.source.signposts[index];
        out.state["signposts"].push_back(
            {signpost.isRange, signpost.begin.order, exportedIndex(out.launches, signpost.begin.nextLaunch),
                signpost.end.order, exportedIndex(out.launches, signpost.end.nextLaunch)});
    }
    std::vector<std::int64_t> steps;
    std::ranges::set_intersection(stepNumbers(out.source),
        selection.stepsOfProcess[selection.trace->processOf(out.index)], std::back_inserter(steps));
    out.state["steps"] = steps;
}

void restoreSignposts(Source& source, StateJson& state)
{
    requireConsistent(state["signposts"].size() == source.signposts.size());
    for (std::size_t index = 0; index < source.signposts.size(); ++index) {
        const StateJson& stored = state["signposts"][index];
        Signpost& signpost = source.signposts[index];
        signpost.isRange = stored.at(0);
        signpost.begin.order = stored.at(1);
        signpost.end.order = stored.at(3);
        signpost.end.nextLaunch = storedIndex(stored.at(4), source.launches.size() + 1);
        signpost.begin.nextLaunch = storedIndex(stored.at(2), std::size_t{signpost.end.nextLaunch} + 1);
        signpost.end.time = signpost.isRange ? signpost.end.time : signpost.begin.time;
        requireConsistent(!signpost.device || (signpost.begin.time && signpost.end.time));
    }
    state.at("steps").get_to(source.unmarkedSteps);
}

void saveServingSteps(SourceExport& out)
{
    const Selection& selection = *out.content.selection();
    const std::vector<std::int64_t>& inScope = selection.stepsOfProcess[selection.trace->processOf(out.index)];
    for (const auto& [step, load] : out.source.stepLoads) {
        if (std::ranges::binary_search(inScope, step)) {
            out.state["step_loads"].push_back(
                {step, load.phase, toState(load.batch), toState(load.tokens), toState(load.kvTokens),
                    toState(load.attentionSize), toState(load.decodeRequests), toState(load.decodeTokens)});
        }
    }
    const std::int64_t last = out.source.stepLoads.empty() ? 0 : out.source.stepLoads.rbegin()->first;
    for (const auto& [step, wait] : out.source.requestWaits) {
        if (std::ranges::binary_search(inScope, std::min(step, last))) {
            out.state["request_waits_ps"].push_back({step, toState(wait)});
        }
    }
}

void restoreServingSteps(Source& source, StateJson& state)
{
    for (const StateJson& stored : state["step_loads"]) {
        source.stepLoads[stored.at(0)]
            = {stored.at(1), storedNumber(stored.at(2)), storedNumber(stored.at(3)), storedNumber(stored.at(4)),
                storedNumber(stored.at(5)), storedNumber(stored.at(6)), storedNumber(stored.at(7))};
    }
    for (const StateJson& stored : state["request_waits_ps"]) {
        source.requestWaits[stored.at(0)] = storedRange(stored.at(1));
    }
}

/// Saves what can only be computed from the whole recording.
void saveRecordingFacts(SourceExport& out)
{
    const Selection& selection = *out.content.selection();
    const SliceScope scope(selection);
    const MissingWork& missing = out.source.missing;
    for (const auto& [key, calls] :
        {std::pair("lost_calls_ps", &missing.lostCalls), {"queued_calls_ps", &missing.queuedCalls}}) {
        for (const Picoseconds time : *calls) {
            if (scope.touches(out.index, TimeRange{time, time} + selection.trace->offset(out.index))) {
                out.state[key].push_back(time.count());
            }
        }
    }
    out.state["reports_lost_events"] = missing.isReportedByProfiler;
    if (missing.uncountedShare > 0) {
        out.state["uncounted_share"] = missing.uncountedShare;
    }
    if (missing.unrecorded) {
        out.state["unrecorded_ps"] = toState(*missing.unrecorded);
    }
    if (!out.content.isWhole() || out.source.exportedScope || !out.source.exportedStepTimes.empty()) {
        saveScope(out);
    }
}

void restoreRecordingFacts(Source& source, StateJson& state)
{
    MissingWork& missing = source.missing;
    for (const auto& [key, calls] :
        {std::pair("lost_calls_ps", &missing.lostCalls), {"queued_calls_ps", &missing.queuedCalls}}) {
        for (const StateJson& time : state[key]) {
            calls->push_back(storedTime(time).valueOr({}));
        }
        requireConsistent(std::ranges::is_sorted(*calls));
    }
    missing.isReportedByProfiler = state.value("reports_lost_events", false);
    missing.uncountedShare = state.value("uncounted_share", 0.0);
    if (state.contains("unrecorded_ps")) {
        missing.unrecorded = storedRange(state["unrecorded_ps"]);
    }
    restoreScope(source, state);
}

void saveEvents(SourceExport& out)
{
    const Source& source = out.source;
    for (const SliceId id : source.isOrdinal ? out.slices : std::vector<SliceId>()) {
        out.state["marks"].push_back(source.slices[id].start / ordinalStep);
    }
    for (const SliceValues& entry : source.sliceValues) {
        if (std::ranges::binary_search(out.slices, entry.slice)) {
            StateJson& row
                = out.state["event_values"].emplace_back(StateJson::array({exportedIndex(out.slices, entry.slice)}));
            for (const ColumnKey& column : source.sliceColumns) {
                const std::string text = valueText(decodeValue(source.strings[entry.values], column));
                row.push_back(column.type == ValueType::Text ? out.content.anonymiser().text(text) : text);
            }
        }
    }
}

void restoreEvents(Source& source, StateJson& state)
{
    for (SliceId id = 0; source.isOrdinal && id < source.slices.size(); ++id) {
        Slice& slice = source.slices[id];
        slice.start = ordinalStep * storedIndex(state.at("marks").at(id), std::numeric_limits<std::uint32_t>::max());
        slice.duration = ordinalStep;
        slice.form = SliceForm::UnknownDuration;
    }
    for (const StateJson& row : state["event_values"]) {
        std::vector<NamedValue> values;
        for (const ColumnKey& column : source.sliceColumns) {
            values.push_back(column.parse(row.at(values.size() + 1).get_ref<const std::string&>()));
        }
        source.sliceValues.push_back(
            {storedIndex(row.at(0), source.slices.size()), internValues(source.strings, values)});
    }
    requireConsistent(std::ranges::is_sorted(source.sliceValues, {}, &SliceValues::slice));
}

std::vector<SourceExport> sourceExports(const ExportContent& content, std::span<const SliceRef> slices)
{
    const SelectionPtr& selection = content.selection();
    std::vector<SourceExport> parts;
    parts.reserve(selection->trace->sourceCount());
    for (std::uint32_t index = 0; index < selection->trace->sourceCount(); ++index) {
        parts.push_back({content, index});
    }
    for (const SliceRef ref : slices) {
        parts[ref.source].slices.push_back(ref.slice);
    }
    for (const SelectedLaunch& launch : selection->launches) {
        parts[launch.ref.source].launches.push_back(launch.ref.index);
    }
    for (const SignpostRef ref : signpostsInScope(*selection)) {
        parts[ref.source].signposts.push_back(ref.index);
    }
    return parts;
}

/// Saves all that does not depend on the events or on a vendor.
void saveCommonState(SourceExport& out)
{
    out.state = {{"event_rows", out.slices.size()}, {"launch_rows", out.launches.size()}};
    out.state.update(requiredVendorState());
    saveLaunches(out);
    saveSignposts(out);
    saveServingSteps(out);
    saveRecordingFacts(out);
}

void saveAttachments(SourceExport& out)
{
    for (const std::unique_ptr<Attachment>& attachment : out.source.attachments.all) {
        attachment->save(out);
    }
}

std::string stateText(const StateJson& state)
{
    return state.dump(-1, ' ', false, StateJson::error_handler_t::replace);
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
    std::vector<Row> rows;
    for (SourceExport& out : sourceExports(content, content.slices())) {
        if (selection->scope.keepsRank(out.source.rank)) {
            saveCommonState(out);
            saveEvents(out);
            saveAttachments(out);
            throwIfStopped(content.stop());
            rows.push_back({out.index, stateText(headerOf(out)), stateText(std::exchange(out.state, {}))});
        }
    }
    TableBuilder table(std::move(rows), selection);
    table.add("source_id", "", ColumnType::Identifier, "", [](const Row& row) { return row.source; });
    table.add("header", "", ColumnType::Json, "", &Row::header);
    table.add("state", "", ColumnType::Json, "", &Row::state);
    return table.take();
}

std::vector<LaunchState> launchStates(const ExportContent& content)
{
    std::vector<LaunchState> states;
    for (SourceExport& out : sourceExports(content, {})) {
        if (!content.selection()->scope.keepsRank(out.source.rank)) {
            continue;
        }
        saveAttachments(out);
        const StateJson ofVendors = std::exchange(out.state, {});
        saveCommonState(out);
        for (const char* key : vendorKeysOfLaunches) {
            if (ofVendors.contains(key)) {
                out.state[key] = ofVendors[key];
            }
        }
        std::string header = stateText(headerOf(out));
        states.push_back({out.index, std::move(out.launches), std::move(out.signposts), std::move(header),
            stateText(std::exchange(out.state, {}))});
    }
    return states;
}

void restoreHeader(Source& source, std::string_view header)
{
    const StateJson stored = StateJson::parse(header);
    source.host = stored.at("host");
    source.recording = stored.at("recording");
    if (const StateJson device = stored.value("device", StateJson()); !device.is_null()) {
        source.deviceFacts
            = {device.at(0), storedNumber(device.at(1)), storedNumber(device.at(2)), device.at(3), device.at(4)};
    }
    stored.value("versions", StateJson::object()).get_to(source.versions);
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
    source.launchColumns = storedColumns(stored.at("columns"), source);
    source.sliceColumns = storedColumns(stored.value("event_columns", StateJson::array()), source);
    for (const StateJson& notice : stored.at("notices")) {
        source.diagnostics.state(notice.at(0).get<bool>() ? Severity::Warning : Severity::Note, notice.at(1));
    }
}

void restoreState(Source& source, std::string_view state)
{
    StateJson stored = StateJson::parse(state);
    requireConsistent(
        stored.at("event_rows") == source.slices.size() && stored.at("launch_rows") == source.launches.size());
    restoreLaunches(source, stored);
    restoreSignposts(source, stored);
    restoreServingSteps(source, stored);
    restoreRecordingFacts(source, stored);
    restoreEvents(source, stored);
    for (const auto read : attachmentReaders) {
        read(source, stored);
    }
}

} // namespace kernlane

#include "model/reports/launches/details.h"

#include "model/base/text.h"
#include "model/reports/launches/launch_list.h"
#include "model/table/kernel_labels.h"
#include "model/table/writers.h"
#include "model/trace/arguments.h"
#include "model/vendors/triton/triton_log.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace kernlane {
namespace {

using Json = nlohmann::ordered_json;

void addField(std::vector<Field>& fields, std::string_view name, std::string_view value)
{
    if (!value.empty()) {
        fields.push_back({.name = std::string(name), .value = std::string(value)});
    }
}

void addField(std::vector<Field>& fields, std::string_view name, Maybe<std::int64_t> number)
{
    addField(fields, name, number ? std::to_string(*number) : "");
}

void addField(std::vector<Field>& fields, std::string_view name, Maybe<Picoseconds> time)
{
    if (time) {
        const TimeUnit unit = fittingUnit(*time);
        addField(fields, name, fmt::format("{} {}", withThousands(exactText(*time, unit)), unit.symbol));
    }
}

/// Objects, and lists of them, become branches. The readers limit how deep they nest.
std::vector<Field> fieldsOf(const Json& object)
{
    std::vector<Field> fields;
    for (const auto& [key, value] : object.items()) {
        if (value.is_object() || (value.is_array() && !value.empty() && value.front().is_object())) {
            fields.push_back({.name = key, .children = fieldsOf(value)});
        } else if (value.is_string()) {
            fields.push_back({.name = key, .value = value.get<std::string>()});
        } else {
            fields.push_back({.name = key, .value = value.is_null() ? "" : value.dump()});
        }
    }
    return fields;
}

Json objectOf(std::string_view text)
{
    if (text.empty()) {
        return Json::object();
    }
    Json parsed = Json::parse(text, nullptr, false);
    return parsed.is_object() ? std::move(parsed) : Json{{"text", text}};
}

Json recordOf(const Source& source, Maybe<RecordId> record)
{
    return objectOf(record ? source.records.json(*record) : "");
}

Json argumentsOf(const Trace& trace, SliceRef slice) { return objectOf(ArgumentReader(trace).of(slice).json()); }

void addArguments(std::vector<Field>& fields, const Json& arguments)
{
    if (!arguments.empty()) {
        fields.push_back({.name = "Arguments", .children = fieldsOf(arguments)});
    }
}

void addParents(std::vector<Field>& fields, const Trace& trace, SliceRef ref)
{
    const Source& source = trace.source(ref.source);
    const ParentIndex& parents = trace.parents(ref.source);
    for (const SliceId parent : parents.stackOf(parents.parentOf(ref.slice))) {
        addField(fields, "Inside", source.strings[source.slices[parent].name]);
    }
}

void addIssuer(std::vector<Field>& fields, const Trace& trace, LaunchRef ref)
{
    const Source& source = trace.source(ref.source);
    const Launch& launch = trace.launch(ref);
    if (launch.callSlice) {
        addField(fields, "Host call", source.strings[source.slices[*launch.callSlice].name]);
    }
    if (launch.op == StringId::Empty) {
        return;
    }
    Field issuer{.name = "Issued by", .value = std::string(source.strings[launch.op])};
    if (launch.opSlice) {
        addParents(issuer.children, trace, {ref.source, *launch.opSlice});
        addArguments(issuer.children, argumentsOf(trace, {ref.source, *launch.opSlice}));
    }
    fields.push_back(std::move(issuer));
}

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// A nested field is named "outer / inner".
void flatten(NamedValues& values, const std::vector<Field>& fields, const std::string& prefix)
{
    for (const Field& field : fields) {
        if (!field.value.empty()) {
            values.emplace_back(prefix + field.name, field.value);
        }
        flatten(values, field.children, prefix.empty() && field.name == "Arguments" ? "" : prefix + field.name + " / ");
    }
}

} // namespace

Details runDetails(const Trace& trace)
{
    const Source& source = trace.sources().back();
    Details details{.title = trace.name()};
    addField(details.fields, trace.sourceCount() == 1 ? "File" : "Sources",
        trace.sourceCount() == 1 ? source.name : countText(trace.sourceCount()));
    addField(details.fields, "Format", source.format);
    addField(details.fields, "Device model", source.deviceModel);
    addField(details.fields, trace.devices().size() == 1 ? "Device" : "Devices", numberRangesText(trace.devices()));
    addField(details.fields, trace.ranks().size() == 1 ? "Rank" : "Ranks", numberRangesText(trace.ranks()));
    addField(details.fields, "Recordings", trace.recordingCount() > 1 ? countText(trace.recordingCount()) : "");
    addField(details.fields, "World size", source.worldSize);
    addField(details.fields, "Recorded steps", numberRangesText(trace.steps()));
    addField(details.fields, "Launches", countText(trace.launchCount()));
    addField(details.fields, "Span", source.span && !trace.isOrdinal() ? trace.span() : Maybe<Picoseconds>());
    return details;
}

Details rowDetails(const Table& table, std::size_t row)
{
    Details details;
    for (const Column& column : table.columns) {
        const Cell cell = column.cell(row);
        if (const auto* time = std::get_if<Picoseconds>(&cell)) {
            addField(details.fields, column.title, durationText(*time));
        } else if (const auto* real = std::get_if<double>(&cell); real != nullptr && column.type >= ColumnType::Count) {
            addField(details.fields, column.title,
                withThousands(decimalText(*real, 3)) + (column.type == ColumnType::Count ? "" : "%"));
        } else if (column.type == ColumnType::Json) {
            const Json named{{column.title, Json::parse(exactText(cell), nullptr, false)}};
            details.fields.push_back(fieldsOf(named).front());
        } else {
            addField(details.fields, column.title, exactText(cell, column.type));
        }
    }
    details.title = details.fields.empty() ? "" : elided(shortKernelName(details.fields.front().value), 80);
    return details;
}

Details launchDetails(const Trace& trace, const Steps& steps, const SelectedLaunch& selected)
{
    const Source& source = trace.source(selected.ref.source);
    const Launch& launch = trace.launch(selected.ref);
    const std::string_view kernel = source.strings[launch.kernel];
    Details details{
        .title = fmt::format("{}  #{}", elided(shortKernelName(kernel), 80), trace.launchNumber(selected.ref))};
    std::vector<Field>& fields = details.fields;

    addField(fields, "Kernel", kernel);
    addField(fields, "Duration", launch.duration);
    if (selected.duration != launch.duration) {
        addField(fields, "Mean of chips", selected.duration);
    }
    addField(fields, "Start", trace.aligned(selected.ref.source, launch.start));
    addField(fields, "Since issue", timeSinceIssue(trace, selected.ref));
    addField(fields, "Shape", source.strings[launch.shape]);
    addField(fields, "Types", source.strings[launch.dtype]);
    addField(fields, "Grid", source.strings[launch.grid]);
    addField(fields, "Block", source.strings[launch.block]);
    for (const ColumnKey& column : source.launchColumns) {
        addField(fields, column.title, valueText(source.launchValue(selected.ref.index, column)));
    }
    addField(fields, "Kind", kindName(launch.kind));
    addField(fields, "Step", steps.stepOf(selected.ref));
    addField(fields, "Rank", source.rank);
    addField(fields, "Device", launch.device);
    addField(fields, "Stream", launch.stream);
    addField(fields, "Hash", source.strings[launch.hash]);
    addIssuer(fields, trace, selected.ref);
    const auto& log = source.attachments.get<TritonLog>();
    if (const auto found = log.differences.find(launch.kernel);
        found != log.differences.end() && !found->second.empty()) {
        Field& differences = fields.emplace_back(Field{.name = "Differs between launches"});
        for (const auto& [name, values] : found->second) {
            addField(differences.children, name, values);
        }
    }
    addField(fields, "File",
        launch.line ? fmt::format("{}, {}", source.name, FilePosition::row(*launch.line).text()) : source.name);
    addArguments(fields, objectOf(ArgumentReader(trace).of(selected.ref).json()));
    if (const auto compiled = log.compilations.find(launch.hash); compiled != log.compilations.end()) {
        fields.push_back({.name = "Compilation", .children = fieldsOf(recordOf(source, compiled->second))});
    }
    details.slice = trace.sliceOf(selected.ref);
    return details;
}

Details sliceDetails(const Trace& trace, const Steps& steps, SliceRef ref)
{
    if (const std::optional<LaunchRef> launch = trace.launchOf(ref)) {
        return launchDetails(trace, steps, {*launch, trace.launch(*launch).duration});
    }
    const Source& source = trace.source(ref.source);
    const Slice& slice = trace.slice(ref);
    Details details{.title = elided(source.strings[slice.name], 80), .slice = ref};
    addField(details.fields, "Name", source.strings[slice.name]);
    addField(details.fields, "Category", source.strings[slice.category]);
    if (slice.form == SliceForm::Complete) {
        addField(details.fields, "Duration", Maybe(slice.duration));
    } else if (slice.form == SliceForm::Unfinished) {
        addField(details.fields, "Duration", "unfinished when the trace ends");
    }
    if (!source.isOrdinal) {
        addField(details.fields, "Start", trace.aligned(ref.source, slice.start));
    }
    for (const ColumnKey& column : source.sliceColumns) {
        addField(details.fields, column.title, valueText(source.sliceValue(ref.slice, column)));
    }
    addField(details.fields, "Track", source.tracks[slice.track].name);
    addParents(details.fields, trace, ref);
    addField(details.fields, "File", source.name);
    addArguments(details.fields, argumentsOf(trace, ref));
    return details;
}

Details signpostDetails(const Trace& trace, SignpostRef ref)
{
    const Source& source = trace.source(ref.source);
    const Signpost& signpost = trace.signpost(ref);
    Details details{.title = fmt::format("{}  @{}", elided(source.strings[signpost.name], 80), signpost.occurrence)};
    addField(details.fields, "Signpost", source.strings[signpost.name]);
    addField(details.fields, "Start", trace.aligned(ref.source, signpost.begin.time));
    if (signpost.isRange && signpost.begin.time && signpost.end.time) {
        addField(details.fields, "Duration", Maybe(*signpost.end.time - *signpost.begin.time));
        addField(details.fields, "Launches issued", countText(signpost.launchCount()));
    }
    addField(details.fields, "Device", signpost.device);
    addField(details.fields, "Rank", source.rank);
    addField(details.fields, "File", source.name);
    addArguments(details.fields, recordOf(source, signpost.record));
    return details;
}

Details sideBySideDetails(
    const Trace& trace, const Steps& steps, const SelectedLaunch& first, const SelectedLaunch& second)
{
    NamedValues left;
    NamedValues right;
    flatten(left, launchDetails(trace, steps, first).fields, {});
    flatten(right, launchDetails(trace, steps, second).fields, {});
    std::multimap<std::string, std::string> unpaired(right.begin(), right.end());
    Field different{.name = "Different"};
    Field equal{.name = "Equal"};
    for (const auto& [name, value] : left) {
        const auto [partner, end] = unpaired.equal_range(name);
        const std::string other = partner != end ? unpaired.extract(partner).mapped() : "";
        (other == value ? equal : different).children.push_back({.name = name, .value = value, .otherValue = other});
    }
    for (const auto& [name, value] : unpaired) {
        different.children.push_back({.name = name, .otherValue = value});
    }
    const auto numberOf
        = [&](const SelectedLaunch& launch) { return fmt::format("#{}", trace.launchNumber(launch.ref)); };
    return {
        .title = "Two launches", .fields = {different, equal}, .sides = std::pair(numberOf(first), numberOf(second))};
}

} // namespace kernlane

#include "model/reports/launches/details.h"

#include "model/base/demangle.h"
#include "model/base/text.h"
#include "model/reports/launches/launch_list.h"
#include "model/table/kernel_labels.h"
#include "model/table/writers.h"
#include "model/trace/arguments.h"
#include "model/trace/formats.h"
#include "model/trace/python_frames.h"
#include "model/trace/shape.h"
#include "model/vendors/gpu/graphs.h"
#include "model/vendors/triton/triton_log.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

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
    addField(fields, name, time ? durationText(*time) : "");
}

/// A start has more digits than a duration, since neighbouring starts differ only in the last ones.
void addStart(std::vector<Field>& fields, Maybe<Picoseconds> time)
{
    if (time) {
        const TimeUnit& unit = std::chrono::abs(*time) < unitMs.length ? unitUs : unitMs;
        addField(
            fields, "Start", fmt::format("{} {}", withThousands(decimalText(inUnit(*time, unit), 3)), unit.symbol));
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

Field frameField(std::string_view name)
{
    const PythonFrame frame = parsePythonFrame(name).value_or(PythonFrame{name});
    return {.name = std::string(frame.function),
        .value = frame.file.empty() ? "" : fmt::format("{}:{}", frame.file, frame.line),
        .isFrame = true};
}

/// `slice` and the slices that enclose it, innermost first.
std::vector<Field> framesAround(const Trace& trace, std::uint32_t index, Maybe<SliceId> slice)
{
    const Source& source = trace.source(index);
    std::vector<Field> frames;
    for (const SliceId id : trace.parents(index).stackOf(slice)) {
        frames.push_back(frameField(source.strings[source.slices[id].name]));
    }
    return frames;
}

/// Moves a stack that was recorded as an argument out of `arguments`, innermost frame first. Triton writes a list of
/// frames. Ascend and older versions of PyTorch write one text.
std::vector<Field> takeRecordedStack(Json& arguments)
{
    std::vector<Field> frames;
    if (const auto stack = arguments.find("stack"); stack != arguments.end() && stack->is_array()
        && std::ranges::all_of(
            *stack, [](const Json& frame) { return frame.contains("name") && frame.contains("filename"); })) {
        const auto textOf
            = [](const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); };
        for (const Json& frame : std::views::reverse(*stack)) {
            frames.push_back({.name = textOf(frame["name"]),
                .value = textOf(frame["filename"]) + (frame.contains("line") ? ':' + textOf(frame["line"]) : ""),
                .isFrame = true});
        }
        arguments.erase("stack");
    } else if (const auto text = arguments.find("Call stack"); text != arguments.end() && text->is_string()) {
        for (const std::string_view name : split(text->get_ref<const std::string&>(), ';')) {
            frames.insert(frames.end(), trimmed(name).empty() ? 0 : 1, frameField(trimmed(name)));
        }
        arguments.erase("Call stack");
    }
    return frames;
}

void addBranch(std::vector<Field>& fields, std::string name, std::vector<Field> children)
{
    if (!children.empty()) {
        fields.push_back({.name = std::move(name), .children = std::move(children)});
    }
}

/// Adds the launch's call stack, and the arguments of the launch and of its op.
void addStackAndArguments(std::vector<Field>& fields, const Trace& trace, LaunchRef ref)
{
    const Launch& launch = trace.launch(ref);
    Json own = objectOf(ArgumentReader(trace).of(ref).json());
    Json ofOp = launch.opSlice ? argumentsOf(trace, {ref.source, *launch.opSlice}) : Json::object();
    std::vector<Field> frames = framesAround(trace, ref.source, launch.opSlice ? launch.opSlice : launch.callSlice);
    for (Json* arguments : {&own, &ofOp}) {
        std::ranges::move(takeRecordedStack(*arguments), std::back_inserter(frames));
    }
    std::vector<Field> captured;
    std::ranges::transform(
        capturedStackOf(trace.source(ref.source), ref.index), std::back_inserter(captured), frameField);
    const bool isCaptured = !captured.empty();
    addBranch(fields, "Stack", std::move(captured));
    addBranch(fields, isCaptured ? "Stack of the replay" : "Stack", std::move(frames));
    addArguments(fields, own);
    addBranch(fields, "Arguments of the op", fieldsOf(ofOp));
}

/// Moves a Triton compilation's Python source and IR out of its record.
std::vector<Field> takeSourceAndIr(Json& record)
{
    std::vector<Field> texts;
    if (const auto python = record.find("source");
        python != record.end() && python->contains("code") && (*python)["code"].is_string()) {
        const Json start = python->value("start_line", Json(1));
        texts.push_back({.name = "Python source",
            .value = (*python)["code"].get<std::string>(),
            .firstLine = start.is_number_unsigned() && start < 100'000'000 ? start.get<int>() : 1});
        python->erase("code");
    }
    if (const auto files = record.find("IR"); files != record.end() && files->is_object()) {
        for (Field& file : fieldsOf(*files)) {
            // Triton writes a kernel's metadata on a single line.
            const Json metadata = file.name.ends_with(".json") ? objectOf(file.value) : Json();
            file.value = metadata.is_object() && !metadata.contains("text") ? metadata.dump(2) : file.value;
            texts.push_back(std::move(file));
        }
        record.erase("IR");
    }
    return texts;
}

void addCell(std::vector<Field>& fields, const Column& column, const Cell& cell)
{
    const std::string exact = exactText(cell, column.type);
    if (const auto* time = std::get_if<Picoseconds>(&cell)) {
        addField(fields, column.title,
            (column.type >= ColumnType::DurationOffset && time->count() > 0 ? "+" : "") + durationText(*time));
    } else if (!isEmpty(cell) && (column.type == ColumnType::Quantity || column.type == ColumnType::Rate)) {
        addField(fields, column.title, significantText(numberIn(cell), column.type == ColumnType::Rate ? 4 : 1));
    } else if (const auto* real = std::get_if<double>(&cell); real != nullptr && column.type >= ColumnType::Count) {
        addField(fields, column.title,
            column.type == ColumnType::Count ? withThousands(decimalText(*real, 2)) : percentText(*real));
    } else if (column.type == ColumnType::Json && !exact.empty()) {
        fields.push_back(fieldsOf(Json{{column.title, Json::parse(exact, nullptr, false)}}).front());
    } else if (column.type == ColumnType::Shape) {
        addField(fields, column.title, shapeText(exact));
    } else {
        addField(fields, column.title, column.labels.contains(exact) ? column.labels.at(exact) : demangled(exact));
    }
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
    addField(details.fields, "Format", formatTitle(source));
    addField(details.fields, "Device model", source.deviceModel);
    addField(details.fields, trace.devices().size() == 1 ? "Device" : "Devices", numberRangesText(trace.devices()));
    addField(details.fields, trace.ranks().size() == 1 ? "Rank" : "Ranks", numberRangesText(trace.ranks()));
    addField(details.fields, "Recordings", trace.recordingCount() > 1 ? countText(trace.recordingCount()) : "");
    addField(details.fields, "World size", source.worldSize);
    addField(details.fields, trace.steps().size() == 1 ? "Recorded step" : "Recorded steps",
        numberRangesText(trace.steps()));
    addField(details.fields, "Launches", countText(trace.launchCount()));
    addField(details.fields, "Span", source.span && !trace.isOrdinal() ? trace.span() : Maybe<Picoseconds>());
    return details;
}

Details rowDetails(const Table& table, std::size_t row, std::span<const std::size_t> onShow)
{
    Details details;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        const Cell cell = column.cell(row);
        if (details.title.empty() && !isEmpty(cell)) {
            details.title = column.isNumeric() ? column.title + ' ' + exactText(cell, column.type)
                                               : elided(shortKernelName(exactText(cell)), 200);
        }
        if (std::ranges::count(onShow, index) == 0) {
            addCell(details.fields, column, cell);
        }
    }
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

    addField(fields, "Kernel", shortKernelName(kernel) != kernel || kernel.size() > 80 ? demangled(kernel) : "");
    addField(fields, "Symbol", demangled(kernel) != kernel ? kernel : "");
    addField(fields, "Duration", launch.duration);
    if (selected.duration != launch.duration) {
        addField(fields, "Mean of chips", selected.duration);
    }
    addStart(fields, trace.aligned(selected.ref.source, launch.start));
    addField(fields, "Since issue", timeSinceIssue(trace, selected.ref));
    addField(fields, "Shape", shapeText(source.strings[launch.shape]));
    addField(fields, "Types", shapeText(source.strings[launch.dtype]));
    addField(fields, "Grid", shapeText(source.strings[launch.grid]));
    addField(fields, "Block", shapeText(source.strings[launch.block]));
    for (const ColumnKey& column : source.launchColumns) {
        const std::string value = valueText(source.launchValue(selected.ref.index, column));
        addField(fields, column.title, column.holdsShapes() ? shapeText(value) : value);
    }
    addField(fields, "Kind", kindName(launch.kind));
    addField(fields, "Step", steps.stepOf(selected.ref));
    if (const StepTime* step = StepTimeFinder(trace, steps)(selected.ref)) {
        addField(fields, "Phase", step->phase());
    }
    addField(fields, "Rank", source.rank);
    addField(fields, "Device", launch.device);
    addField(fields, "Stream", launch.stream);
    addField(fields, "Hash", source.strings[launch.hash]);
    addField(fields, "Host call", launch.callSlice ? source.strings[source.slices[*launch.callSlice].name] : "");
    addField(fields, "Issued by", source.strings[launch.op]);
    addField(fields, "File",
        launch.line ? fmt::format("{}, {}", source.name, FilePosition::row(*launch.line).text()) : source.name);
    const auto& log = source.attachments.get<TritonLog>();
    const auto compiled = log.compilations.find(launch.hash);
    Json compilation = compiled != log.compilations.end() ? recordOf(source, compiled->second) : Json::object();
    addBranch(fields, "Source and IR", takeSourceAndIr(compilation));
    if (const auto found = log.differences.find(launch.kernel);
        found != log.differences.end() && !found->second.empty()) {
        Field& differences = fields.emplace_back(Field{.name = "Differs between launches"});
        for (const auto& [name, values] : found->second) {
            addField(differences.children, name, values);
        }
    }
    addStackAndArguments(fields, trace, selected.ref);
    addBranch(fields, "Compilation", fieldsOf(compilation));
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
    const std::string_view name = source.strings[slice.name];
    Details details{.title = elided(frameField(name).name, 80), .slice = ref};
    addField(details.fields, "Name", details.title != name ? name : "");
    addField(details.fields, "Category", source.strings[slice.category]);
    if (slice.form == SliceForm::Complete) {
        addField(details.fields, "Duration", Maybe(slice.duration));
    } else if (slice.form == SliceForm::Unfinished) {
        addField(details.fields, "Duration", "unfinished when the trace ends");
    }
    if (!source.isOrdinal) {
        addStart(details.fields, trace.aligned(ref.source, slice.start));
    }
    for (const ColumnKey& column : source.sliceColumns) {
        addField(details.fields, column.title, valueText(source.sliceValue(ref.slice, column)));
    }
    addField(details.fields, "Track", source.tracks[slice.track].name);
    addField(details.fields, "File", source.name);
    Json arguments = argumentsOf(trace, ref);
    addBranch(details.fields, "Source and IR", takeSourceAndIr(arguments));
    std::vector<Field> frames = framesAround(trace, ref.source, trace.parents(ref.source).parentOf(ref.slice));
    std::ranges::move(takeRecordedStack(arguments), std::back_inserter(frames));
    addBranch(details.fields, "Stack", std::move(frames));
    addArguments(details.fields, arguments);
    return details;
}

Details signpostDetails(const Trace& trace, SignpostRef ref)
{
    const Source& source = trace.source(ref.source);
    const Signpost& signpost = trace.signpost(ref);
    Details details{.title = fmt::format("{}  @{}", elided(source.strings[signpost.name], 80), signpost.occurrence)};
    addField(details.fields, "Signpost", source.strings[signpost.name]);
    addStart(details.fields, trace.aligned(ref.source, signpost.begin.time));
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
    for (const auto& [values, launch] : {std::pair(&left, &first), {&right, &second}}) {
        values->emplace_back("Name", shortKernelName(trace.text(launch->ref, &Launch::kernel)));
        flatten(*values, launchDetails(trace, steps, *launch).fields, {});
    }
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

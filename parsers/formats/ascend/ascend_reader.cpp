#include "parsers/formats/ascend/ascend_reader.h"

#include "model/base/decimal.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/lanes.h"
#include "model/trace/origin.h"
#include "model/trace/shape.h"
#include "parsers/formats/ascend/profile_database.h"
#include "parsers/formats/ascend/profile_folder.h"
#include "parsers/formats/ascend/script_rules.h"
#include "parsers/formats/ascend/task_rules.h"
#include "parsers/text/csv_reader.h"
#include "parsers/text/python_literal.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

namespace kernlane::ascend {
namespace {

constexpr std::string_view openTheOriginal = "Open the kernel_details.csv or op_summary CSV as the profiler wrote it.";

constexpr NoticeKind namelessRow{Severity::Warning, "rows with neither a type nor a name, skipped"};
constexpr NoticeKind noDuration{Severity::Warning, "launches with no usable duration, counted without a time"};
constexpr NoticeKind noStart{Severity::Note, "launches with no start time, which the timeline cannot draw"};

bool isOpSummary(const CsvHeader& header)
{
    return header.has("OP Type") && (header.has("Task Duration(us)") || header.has("Task Start Time(us)"));
}

bool isKernelHeader(const CsvHeader& header)
{
    // Not all are needed, so that a file that lacks a column is told which.
    constexpr std::array signs{"Duration(us)", "Start Time(us)", "Accelerator Core", "Input Shapes"};
    const auto found = std::ranges::count_if(signs, [&](const char* name) { return header.has(name); });
    return isOpSummary(header) || found >= (header.has("Type") ? 2 : 3);
}

struct Columns {
    const CsvHeader& header;
    CsvColumn name = header.column({"Name", "Op Name"});
    CsvColumn type = header.require(isOpSummary(header) ? "OP Type" : "Type", openTheOriginal);
    CsvColumn core = header.column({"Accelerator Core", "Task Type"});
    CsvColumn start = header.column({"Start Time(us)", "Task Start Time(us)"});
    CsvColumn duration = header.require(isOpSummary(header) ? "Task Duration(us)" : "Duration(us)", openTheOriginal);
    CsvColumn wait = header.column({"Wait Time(us)", "Task Wait Time(us)"});
    CsvColumn step = header.column({"Step Id"});
    CsvColumn device = header.column({"Device_id"});
    CsvColumn stream = header.column({"Stream ID"});
    CsvColumn blocks = header.column({"Block Dim", "Block Num"});
    CsvColumn shapes = header.column({"Input Shapes"});
    CsvColumn dtypes = header.column({"Input Data Types"});
};

struct Row {
    Launch launch;
    Maybe<Nanoseconds> start;
    ScriptRow script;
};

/// The double that the cell spells. If a spreadsheet has respelled it, the nearest to what was read; 0 if unknown.
double scriptMicroseconds(std::string_view cell, Maybe<Nanoseconds> read)
{
    const double approximate = static_cast<double>(read.valueOr({}).count()) / 1000;
    // With few digits and at most three decimals, the division rounds as parsing would.
    if (cell.size() < 12 && cell.size() - std::min(cell.find('.'), cell.size()) <= 4 && !contains(cell, "-")) {
        return approximate;
    }
    const double spelled = parseReal(cell).value_or(approximate);
    return std::abs(spelled - approximate) < 1 ? spelled : approximate;
}

/// What is made of each distinct cell of shapes, of which a profile has few.
class ShapeKeys {
public:
    /// The row's launch comes with the cell as its shape.
    void fillIn(Row& row, StringPool& strings)
    {
        m_known.resize(strings.size());
        std::optional<std::pair<StringId, StringId>>& keys = m_known[static_cast<std::size_t>(row.launch.shape)];
        if (!keys) {
            const std::string_view cell = strings[row.launch.shape];
            const std::string shape = shapeKey(unlessUnmeasured(cell));
            keys = {strings.intern(shape == "N/A" ? std::string_view() : shape), strings.intern(scriptShapeKey(cell))};
        }
        std::tie(row.launch.shape, row.script.figures.shapeKey) = *keys;
    }

private:
    std::vector<std::optional<std::pair<StringId, StringId>>> m_known;
};

Maybe<Nanoseconds> asNanoseconds(Maybe<std::int64_t> count)
{
    return count ? Nanoseconds(*count) : Maybe<Nanoseconds>();
}

std::optional<Row> readRow(const CsvRow& cells, const Columns& columns)
{
    constexpr int microToNano = 3;
    const std::string_view name = cells.text(columns.name);
    const std::string_view type = cells.text(columns.type);
    const std::string_view kernel = type.empty() ? withoutInstanceNumbers(name) : type;
    if (kernel.empty()) {
        cells.count(namelessRow);
        return std::nullopt;
    }
    if (cells.text(columns.start).empty() && isSumLabel(kernel)) {
        cells.count(sumRow);
        return std::nullopt;
    }
    const std::string_view core = cells.text(columns.core);
    const Maybe<Nanoseconds> duration = asNanoseconds(cells.number(columns.duration, microToNano));
    const Maybe<Nanoseconds> start = asNanoseconds(cells.clockReading(columns.start, microToNano));
    const StringId kernelId = cells.intern(kernel);
    const Row row{.launch = {.duration = plausibleDuration(duration),
                      .device = cells.number(columns.device),
                      .stream = cells.number(columns.stream),
                      .step = cells.number(columns.step),
                      .kernel = kernelId,
                      .shape = cells.intern(cells.asWritten(columns.shapes)),
                      .dtype = cells.intern(cells.text(columns.dtypes)),
                      .block = cells.intern(cells.text(columns.blocks)),
                      .vendorValues = {cells.intern(name), cells.intern(core)},
                      .kind = kindOfOperator(name, type, core)},
        .start = start,
        .script = {{.kernel = type.empty() ? cells.intern(cells.asWritten(columns.type)) : kernelId,
                       .microseconds = scriptMicroseconds(cells.text(columns.duration), duration)},
            isScriptCollective(type) ? scriptMicroseconds(cells.text(columns.start), start) : 0}};
    if (!row.launch.duration) {
        cells.count(noDuration);
    }
    if (!row.start) {
        cells.count(noStart);
    }
    return row;
}

void setStarts(Source& source, const BlockVector<Maybe<Nanoseconds>>& starts)
{
    source.origin = chooseOrigin([&](const auto& visit) {
        for (const Maybe<Nanoseconds> start : starts) {
            if (start) {
                visit(*start);
            }
        }
    });
    for (std::size_t i = 0; i < starts.size(); ++i) {
        source.launches.whole()[i].start = sinceOrigin(source.origin, starts[i]);
        if (starts[i] && !source.launches[i].start) {
            source.diagnostics.count(strayTime, FilePosition::row(*source.launches[i].line));
        }
    }
}

/// Steps overlap on the device, but were issued one after the other. A launch in no step follows the step before it.
void sortByStep(Source& source)
{
    const auto stepOf = [&](std::size_t index) { return source.launches.field(index, &Launch::step); };
    if (std::ranges::is_sorted(std::views::iota(std::size_t{0}, source.launches.size()), {}, stepOf)) {
        return;
    }
    std::vector<std::pair<Maybe<std::int64_t>, bool>> keys;
    keys.reserve(source.launches.size());
    Maybe<std::int64_t> latest;
    for (const Launch& launch : source.launches) {
        latest = launch.step ? launch.step : latest;
        keys.emplace_back(latest, !launch.step);
    }
    std::vector<LaunchIndex> order(keys.size());
    std::iota(order.begin(), order.end(), 0U);
    sortMostlyOrdered(order, [&](LaunchIndex index) { return keys[index]; });
    source.launches.whole().reorder(std::move(order));
}

void addStepSignposts(Source& source)
{
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        const Launch& launch = source.launches.whole()[index];
        if (!launch.step) {
            continue;
        }
        if (source.signposts.empty() || source.signposts.back().step != launch.step) {
            source.signposts.push_back({.name = source.strings.intern(fmt::format("ProfilerStep#{}", *launch.step)),
                .begin = {index, index, launch.start},
                .isRange = true,
                .step = launch.step});
        }
        SignpostEdge& end = source.signposts.back().end;
        end = {index + 1, index + 1, end.time};
        if (launch.start) {
            end.time = std::max(end.time, Maybe(*launch.start + launch.duration.valueOr({})));
        }
    }
}

void addTracks(Source& source, unsigned threads)
{
    using Stream = std::pair<Maybe<std::int64_t>, Maybe<std::int64_t>>;
    std::map<Stream, TrackId> tracks;
    for (Launch& launch : source.launches.whole()) {
        if (launch.start) {
            const auto next = static_cast<TrackId>(tracks.size());
            addLaunchSlice(source, launch, tracks.try_emplace({launch.device, launch.stream}, next).first->second);
        }
    }
    source.tracks.resize(tracks.size());
    for (const auto& [key, track] : tracks) {
        const auto& [device, stream] = key;
        const std::string group = device ? fmt::format("NPU {}", *device) : "NPU";
        if (source.trackGroups.empty() || source.trackGroups.back().name != group) {
            source.trackGroups.push_back({.name = group, .isDevice = true});
        }
        source.trackGroups.back().tracks.push_back(track);
        source.tracks[track].name = stream ? fmt::format("Stream {}", *stream) : "No stream";
    }
    arrangeLanes(source, threads);
}

Source read(PeekStream& in, const ReadOptions& options)
{
    const CsvHeader header = CsvHeader::recognised(in, isKernelHeader);
    const Columns columns{header};
    Source source{.format = isOpSummary(header) ? formatNames::ascendOpSummary : formatNames::ascendKernelDetails,
        .vendorColumns = {operatorColumns.begin(), operatorColumns.end()},
        .hasScriptFigures = true};
    ShapeKeys shapeKeys;
    ScriptRules scriptRules;
    BlockVector<Maybe<Nanoseconds>> starts;

    CsvChunker chunker(in, header, std::array{columns.duration, columns.start, columns.wait}, options);
    readCsvRows(
        chunker, options.threads, source, [&](const CsvRow& cells) { return readRow(cells, columns); },
        [&](Row& row, const PerString<StringId>& newIds) {
            row.script.figures.translateStrings(newIds);
            shapeKeys.fillIn(row, source.strings);
            source.launches.add(row.launch);
            scriptRules.apply(row.script, source);
            starts.add(row.start);
        });
    setStarts(source, starts);
    sortLaunchesByIssueTime(source);
    sortByStep(source);
    addStepSignposts(source);
    addTracks(source, options.threads);
    return source;
}

} // namespace

Format format()
{
    return {.title = "Ascend kernel_details.csv, op_summary CSV, trace_view.json and databases",
        .howToRecord = "torch_npu.profiler.profile(record_shapes=True, …) or msprof",
        .recognises = [](PeekStream& in) { return CsvHeader::find(in, isKernelHeader).has_value(); },
        .read = read,
        .relate = relateProfileFiles,
        .relatesEventsOf = [](const Source& source) { return source.format.starts_with("ascend-"); },
        .isSideFile = isProfilerSideFile,
        .readDatabase = readProfileDatabase};
}

} // namespace kernlane::ascend

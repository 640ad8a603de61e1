#include "parsers/formats/ascend/ascend_reader.h"

#include "model/base/decimal.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/origin.h"
#include "model/trace/shape.h"
#include "parsers/formats/ascend/memory_records.h"
#include "parsers/formats/ascend/npu_tracks.h"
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
    // Not every column is required here, so that the error for a damaged header can name the missing column.
    constexpr std::array typicalColumns{"Duration(us)", "Start Time(us)", "Accelerator Core", "Input Shapes"};
    const auto found = std::ranges::count_if(typicalColumns, [&](const char* name) { return header.has(name); });
    return isOpSummary(header) || found >= (header.has("Type") ? 2 : 3);
}

struct Columns {
    const CsvHeader& header;
    const Needs& needs;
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

/// The cell as the vendor's script parses it. If a spreadsheet reformatted the cell, `read` is used, or else 0.
double scriptMicroseconds(std::string_view cell, Maybe<Nanoseconds> read)
{
    const double approximate = static_cast<double>(read.valueOr({}).count()) / 1000;
    // With few digits and at most three decimals, the division rounds as parsing would.
    if (cell.size() < 12 && cell.size() - std::min(cell.find('.'), cell.size()) <= 4 && !contains(cell, "-")) {
        return approximate;
    }
    const double parsed = parseReal(cell).value_or(approximate);
    return std::abs(parsed - approximate) < 1 ? parsed : approximate;
}

/// By the id of a cell of shapes: its two shape keys. A profile has few distinct cells.
using ShapeKeyCache = std::vector<std::optional<std::pair<StringId, StringId>>>;

/// Replaces the raw cell in `row.launch.shape` with its shape key, and sets the comparison script's shape key.
void setShapeKeys(Row& row, StringPool& strings, ShapeKeyCache& cache)
{
    cache.resize(strings.size());
    auto& keys = cache[static_cast<std::size_t>(row.launch.shape)];
    if (!keys) {
        const std::string_view cell = strings[row.launch.shape];
        const std::string shape = shapeKey(unlessUnmeasured(cell));
        keys = {strings.intern(shape == "N/A" ? std::string_view() : shape), strings.intern(scriptShapeKey(cell))};
    }
    std::tie(row.launch.shape, row.script.figures.shapeKey) = *keys;
}

/// Fills the row in memory. Gathering its many small fields from registers would stall the processor.
[[gnu::flatten, gnu::noinline]] void fillRow(
    Row& row, const CsvRow& cells, const Columns& columns, std::string_view kernel)
{
    constexpr int microToNano = 3;
    const std::string_view name = cells.text(columns.name);
    const std::string_view type = cells.text(columns.type);
    const std::string_view core = cells.text(columns.core);
    const Maybe<Nanoseconds> duration = asNanoseconds(cells.number(columns.duration, microToNano));
    row.start = asNanoseconds(cells.clockReading(columns.start, microToNano));

    Launch& launch = row.launch;
    launch.duration = plausibleDuration(duration);
    launch.device = cells.number(columns.device);
    launch.stream = cells.number(columns.stream);
    launch.step = cells.number(columns.step);
    launch.kernel = cells.intern(kernel);
    launch.shape = cells.intern(cells.asWritten(columns.shapes));
    launch.dtype = cells.intern(cells.text(columns.dtypes));
    launch.block = cells.intern(cells.text(columns.blocks));
    launch.values
        = internValues(cells.strings(), {instanceColumn.parse(name), coreKindColumn.parse(core)}, columns.needs);
    launch.kind = kindOfOperator(name, type, core);

    row.script.figures.kernel = type.empty() ? cells.intern(cells.asWritten(columns.type)) : launch.kernel;
    row.script.figures.microseconds = scriptMicroseconds(cells.text(columns.duration), duration);
    if (isScriptCollective(type)) {
        row.script.startMicroseconds = scriptMicroseconds(cells.text(columns.start), row.start);
    }
    if (!launch.duration) {
        cells.count(noDuration);
    }
    if (!row.start) {
        cells.count(noStart);
    }
}

std::optional<Row> readRow(const CsvRow& cells, const Columns& columns)
{
    const std::string_view type = cells.text(columns.type);
    const std::string_view kernel = type.empty() ? withoutInstanceNumbers(cells.text(columns.name)) : type;
    std::optional<Row> row;
    if (kernel.empty()) {
        cells.count(namelessRow);
    } else if (cells.text(columns.start).empty() && isSumLabel(kernel)) {
        cells.count(sumRow);
    } else {
        static constexpr Row blank;
        fillRow(row.emplace(blank), cells, columns, kernel);
    }
    return row;
}

void setStarts(Source& source, const BlockVector<Maybe<Nanoseconds>>& starts)
{
    source.origin = originOfTimes(starts);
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
            source.signposts.push_back({.name = source.strings.intern(fmt::format("{}{}", stepPrefix, *launch.step)),
                .begin = {index, index, launch.start},
                .step = launch.step,
                .isRange = true});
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
    std::map<NpuTrack, TrackId> tracks;
    auto track = tracks.end();
    for (Launch& launch : source.launches.whole()) {
        if (!launch.start) {
            continue;
        }
        if (track == tracks.end() || track->first.number != launch.stream || track->first.device != launch.device) {
            const NpuTrack key{.device = launch.device, .number = launch.stream};
            track = tracks.try_emplace(key, static_cast<TrackId>(tracks.size())).first;
        }
        addLaunchSlice(source, launch, track->second);
    }
    buildTracks(source, tracks, threads);
}

Source read(PeekStream& in, const ReadOptions& options)
{
    if (isMemoryTable(in)) {
        return readMemoryTable(in, options);
    }
    const CsvHeader header = CsvHeader::recognised(in, isKernelHeader);
    const Columns columns{header, options.needs};
    Source source{.format = isOpSummary(header) ? formatNames::ascendOpSummary : formatNames::ascendKernelDetails,
        .launchColumns = ascendColumns};
    source.attachments.edit<ScriptLaunches>();
    ShapeKeyCache shapeKeys;
    ScriptRules scriptRules;
    BlockVector<Maybe<Nanoseconds>> starts;

    CsvChunker chunker(in, header, std::array{columns.duration, columns.start, columns.wait}, options);
    readCsvRows(
        chunker, options.threads, source, [&](const CsvRow& cells) { return readRow(cells, columns); },
        [&](Row& row, const PerString<StringId>& newIds) {
            row.script.figures.translateStrings(newIds);
            setShapeKeys(row, source.strings, shapeKeys);
            source.launches.add(row.launch);
            scriptRules.apply(row.script, source);
            starts.add(row.start);
        });
    setStarts(source, starts);
    sortLaunchesByIssueTime(source);
    sortByStep(source);
    parallelFor(options.threads, 2,
        [&](std::size_t task) { task == 0 ? addTracks(source, options.threads) : addStepSignposts(source); });
    return source;
}

} // namespace

Format format()
{
    return {.title = "Ascend kernel_details.csv, op_summary CSV, trace_view.json and databases",
        .howToRecord = "torch_npu.profiler.profile(record_shapes=True, …) or msprof",
        .recognises = [](PeekStream& in) { return CsvHeader::find(in, isKernelHeader) || isMemoryTable(in); },
        .read = read,
        .relate = relateProfileFiles,
        .relatesEventsOf = [](const Source& source) { return source.format.starts_with("ascend-"); },
        .isSideFile = isProfilerSideFile,
        .readDatabase = readProfileDatabase};
}

} // namespace kernlane::ascend

#include "parsers/formats/ttmetal/ttmetal_reader.h"

#include "model/base/text.h"
#include "model/trace/origin.h"
#include "model/vendors/tenstorrent/tenstorrent_data.h"
#include "parsers/formats/ttmetal/chip_timeline.h"
#include "parsers/kinds/kind_rules.h"
#include "parsers/text/csv_reader.h"

#include <fmt/core.h>

namespace kernlane::ttmetal {
namespace {

constexpr std::string_view durationColumn = "DEVICE KERNEL DURATION [ns]";

constexpr NoticeKind untimedRow{
    Severity::Warning, "device rows with no kernel time, which are not counted as launches"};
constexpr NoticeKind namelessRow{Severity::Warning, "rows with no OP CODE or OP TYPE, skipped"};
constexpr NoticeKind hostRow{Severity::Note, "host ops, which are not launches"};
constexpr NoticeKind longerThanFirmware{
    Severity::Warning, "kernels longer than their firmware span, a sign of a broken capture, counted as written"};

struct InputColumns {
    std::array<CsvColumn, 4> dimensions;
    CsvColumn dtype;
};

std::vector<InputColumns> findInputs(const CsvHeader& header)
{
    std::vector<InputColumns> inputs;
    // An input takes seven columns, so this leaves room for some having been deleted.
    for (std::size_t number = 0; number < header.names().size() / 4; ++number) {
        const auto dimension = [&](char axis) {
            const std::string name = fmt::format("INPUT_{}_{}", number, axis);
            return header.column({name + "_PAD[LOGICAL]", name});
        };
        const InputColumns input{{dimension('W'), dimension('Z'), dimension('Y'), dimension('X')},
            header.column({fmt::format("INPUT_{}_DATATYPE", number)})};
        if (input.dimensions.back()) {
            inputs.push_back(input);
        }
    }
    return inputs;
}

struct Columns {
    const CsvHeader& header;
    const Needs& needs;
    CsvColumn name = header.column({"OP CODE"});
    CsvColumn type = header.column({"OP TYPE"});
    CsvColumn duration
        = header.require(durationColumn, "Record again with the device profiler on: python -m tracy -r.");
    CsvColumn device = header.column({"DEVICE ID"});
    CsvColumn hostStart = header.column({"HOST START TS"});
    CsvColumn firmwareStart = header.column({"DEVICE FW START CYCLE"});
    CsvColumn firmwareEnd = header.column({"DEVICE FW END CYCLE"});
    CsvColumn firmwareDuration = header.column({"DEVICE FW DURATION [ns]"});
    CsvColumn latency = header.column({"OP TO OP LATENCY [ns]"});
    CsvColumn cores = header.column({"CORE COUNT"});
    CsvColumn fidelity = header.column({"MATH FIDELITY"});
    CsvColumn architecture = header.column({"DEVICE ARCH"});
    std::vector<InputColumns> inputs = findInputs(header);
};

struct Row {
    enum class Type : std::uint8_t { Launch, Untimed, Signpost };

    Type type = Type::Launch;
    Launch launch;
    ChipTiming timing;
    StringId architecture{};
};

void readShapesAndSettings(const CsvRow& row, const Columns& columns, Launch& launch)
{
    std::string logical;
    std::string padded;
    std::string dtypes;
    for (const InputColumns& input : columns.inputs) {
        if (std::ranges::all_of(input.dimensions, [&](CsvColumn column) { return row.text(column).empty(); })) {
            continue;
        }
        for (const CsvColumn column : input.dimensions) {
            // "32[27]" is padded 32 and logical 27.
            const std::string_view cell = row.text(column);
            const std::size_t bracket = cell.ends_with(']') ? cell.find('[') : std::string_view::npos;
            padded.append(cell.substr(0, bracket)) += ',';
            logical.append(
                bracket == std::string_view::npos ? cell : cell.substr(bracket + 1, cell.size() - bracket - 2))
                += ',';
        }
        logical.back() = ';';
        padded.back() = ';';
        dtypes.append(row.text(input.dtype)) += ';';
    }
    const auto finished = [](std::string_view list) {
        return list.substr(0, list.find_first_not_of(';') == std::string_view::npos ? 0 : list.size() - 1);
    };
    launch.shape = row.intern(finished(logical));
    launch.dtype = row.intern(finished(dtypes));
    launch.values = internValues(row.strings(),
        {paddedShapeColumn.parse(finished(padded)), coreCountColumn.parse(row.text(columns.cores)),
            fidelityColumn.parse(row.text(columns.fidelity))},
        columns.needs);
}

/// The ops that tt-perf-report averages over chips. That tool matches only these words, so fused ops count too.
bool isAveraged(std::string_view name)
{
    return contains(name, "AllGather") || contains(name, "ReduceScatter") || contains(name, "AllReduce");
}

Maybe<Picoseconds> nanosecondsIn(Maybe<std::int64_t> count) { return plausibleDuration(asNanoseconds(count)); }

std::optional<Row> readRow(const CsvRow& cells, const Columns& columns)
{
    const std::string_view name = cells.text(columns.name);
    const std::string_view type = cells.text(columns.type);
    if (name.empty() || type.empty()) {
        cells.count(namelessRow);
        return std::nullopt;
    }
    if (equalIgnoringCase(type, "signpost")) {
        return Row{.type = Row::Type::Signpost, .launch = {.kernel = cells.intern(name)}};
    }
    if (!equalIgnoringCase(type, "tt_dnn_device")) {
        cells.count(hostRow);
        return std::nullopt;
    }

    Row row{.launch = {.duration = nanosecondsIn(cells.number(columns.duration)),
                .issued = nanosecondsIn(cells.clockReading(columns.hostStart)),
                .device = cells.number(columns.device),
                .kernel = cells.intern(name),
                .isAveragedOverChips = isAveraged(name)}};
    if (!row.launch.duration) {
        cells.count(untimedRow);
        row.type = Row::Type::Untimed;
        return row;
    }
    readShapesAndSettings(cells, columns, row.launch);
    row.architecture = cells.intern(cells.text(columns.architecture));
    row.timing = {cells.clockReading(columns.firmwareStart), cells.clockReading(columns.firmwareEnd),
        nanosecondsIn(cells.number(columns.firmwareDuration)), nanosecondsIn(cells.number(columns.latency))};
    if (row.timing.firmwareDuration && row.launch.duration > row.timing.firmwareDuration) {
        cells.count(longerThanFirmware);
    }
    return row;
}

bool isOpsHeader(const CsvHeader& header) { return header.has("OP CODE") && header.has("OP TYPE"); }

Source read(PeekStream& in, const ReadOptions& options)
{
    const CsvHeader header = CsvHeader::recognised(in, isOpsHeader);
    const Columns columns{header, options.needs};
    Source source{.format = formatNames::ttOpsCsv, .launchColumns = tenstorrentColumns, .isMesh = true};
    BlockVector<ChipTiming> timings;

    CsvChunker chunker(in, header,
        std::array{columns.duration, columns.hostStart, columns.firmwareStart, columns.firmwareEnd,
            columns.firmwareDuration, columns.latency},
        options);
    readCsvRows(
        chunker, options.threads, source, [&](const CsvRow& cells) { return readRow(cells, columns); },
        [&](const Row& row, const PerString<StringId>& newIds) {
            const Launch& launch = row.launch;
            const SignpostEdge edge{*launch.line, static_cast<LaunchIndex>(source.launches.size())};
            if (row.type == Row::Type::Signpost) {
                source.signposts.push_back(
                    {.name = launch.kernel, .begin = edge, .end = edge, .record = launch.record});
            } else if (row.type == Row::Type::Untimed) {
                source.attachments.edit<UntimedOps>().ops.push_back(
                    {edge.order, edge.nextLaunch, launch.kernel, launch.device, launch.issued});
            } else {
                source.launches.add(launch);
                timings.add(row.timing);
                if (source.deviceModel.empty()) {
                    source.deviceModel = source.strings[newIds[row.architecture]];
                }
            }
        });
    KindRules::Matcher kinds(tenstorrentKindRules(), source.strings);
    for (Launch& launch : source.launches.whole()) {
        launch.kind = kinds.kindOf(launch).value_or(LaunchKind::Compute);
    }
    numberSignposts(source);
    layOutChips(source, timings, options.threads);
    return source;
}

} // namespace

Format format()
{
    return {.title = "Tenstorrent tt-metal ops_perf_results CSV",
        .howToRecord = "python -m tracy -r -m pytest TEST",
        .recognises = [](PeekStream& in) { return CsvHeader::find(in, isOpsHeader).has_value(); },
        .read = read};
}

} // namespace kernlane::ttmetal

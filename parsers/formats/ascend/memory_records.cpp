#include "parsers/formats/ascend/memory_records.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/trace/formats.h"
#include "model/trace/lanes.h"
#include "model/trace/memory_events.h"
#include "model/trace/origin.h"
#include "parsers/text/csv_reader.h"

#include <fmt/core.h>

#include <cmath>

namespace kernlane::ascend {
namespace {

bool isMemoryHeader(const CsvHeader& header)
{
    return (header.has("Component") && header.has("Timestamp(us)") && header.has("Total Allocated(MB)"))
        || (header.has("Size(KB)") && header.has("Allocation Time(us)") && header.has("Release Time(us)"));
}

} // namespace

void addMemoryRecords(Source& source, const std::vector<MemoryRecord>& records)
{
    const auto track = static_cast<TrackId>(source.tracks.size());
    std::vector<SliceId> added;
    const auto add = [&](Maybe<Nanoseconds> when, const MemoryRecord& record, int sign) {
        const Maybe<Picoseconds> time = sinceOrigin(source.origin, when);
        if (!time) {
            return;
        }
        const std::string figures = record.bytes ? fmt::format(R"("Bytes":{},"Addr":{},"Op":{})", sign * *record.bytes,
                                                       &record - records.data(), jsonString(record.op))
                                                 : fmt::format(R"("Total Allocated":{},"Total Reserved":{})",
                                                       record.allocated.valueOr(-1), record.reserved.valueOr(-1));
        Slice slice{.start = *time,
            .name = source.strings.intern(memoryEventName),
            .record = source.records.add(fmt::format(R"({{"Device Id":{},{}}})", record.device.valueOr(0), figures)),
            .form = SliceForm::Instant};
        slice.track = track % mostTracks;
        added.push_back(source.slices.add(slice));
        source.span = std::max(source.span, time);
    };
    for (const MemoryRecord& record : records) {
        add(record.time, record, 1);
        add(record.bytes ? record.freed : std::nullopt, record, -1);
    }
    source.records.seal();
    source.eventCount += added.size();
    if (!added.empty()) {
        requireRoomForTrack(track);
        source.tracks.push_back({"Allocations", stackedInLanes(source, added)});
        source.trackGroups.push_back({"Allocator", false, {track}});
        addMemoryTracks(source, memoryTracksOf(source));
    }
}

bool isMemoryTable(PeekStream& in) { return CsvHeader::find(in, isMemoryHeader).has_value(); }

Source readMemoryTable(PeekStream& in, const ReadOptions& options)
{
    const CsvHeader header = CsvHeader::recognised(in, isMemoryHeader);
    const CsvColumn component = header.column({"Component"});
    const CsvColumn name = header.column({"Name"});
    const CsvColumn device = header.column({"Device Type"});
    const std::array numbers{header.column({"Timestamp(us)", "Allocation Time(us)"}),
        header.column({"Release Time(us)"}), header.column({"Total Allocated(MB)"}),
        header.column({"Total Reserved(MB)"}), header.column({"Size(KB)"})};
    Source source{.format = formatNames::ascendMemory};
    std::vector<MemoryRecord> records;
    const auto readRow = [&](const CsvRow& row, std::uint32_t /*line*/, RecordId /*record*/) {
        // The file's KB and MB are powers of two.
        const auto bytesIn = [&](CsvColumn column, double unit) {
            const Maybe<std::int64_t> billionths = unlessNegative(row.number(column, 9));
            return billionths ? std::llround(static_cast<double>(*billionths) / 1e9 * unit) : Maybe<std::int64_t>();
        };
        const std::string_view npu = row.text(device);
        if (!component || equalIgnoringCase(row.text(component), allAllocators)) {
            records.push_back(
                {asNanoseconds(row.clockReading(numbers[0], 3)), asNanoseconds(row.clockReading(numbers[1], 3)),
                    parseInteger(npu.substr(npu.find(':') + 1)), bytesIn(numbers[2], 0x1p20),
                    bytesIn(numbers[3], 0x1p20), bytesIn(numbers[4], 0x1p10), std::string(row.text(name))});
        }
    };
    CsvChunker chunker(in, header, numbers, options);
    for (CsvChunker::Chunk chunk; chunker.fetch(chunk);) {
        const CsvBatch batch = chunker.parse(chunk, readRow);
        source.diagnostics.append(batch.diagnostics);
        source.isCutShort = source.isCutShort || batch.isCutShort;
    }
    std::vector<Maybe<Nanoseconds>> times;
    for (const MemoryRecord& record : records) {
        times.insert(times.end(), {record.time, record.freed});
    }
    source.origin = originOfTimes(times);
    addMemoryRecords(source, records);
    return source;
}

} // namespace kernlane::ascend

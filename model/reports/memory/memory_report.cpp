#include "model/reports/memory/memory_report.h"

#include "model/base/text.h"
#include "model/reports/asked_once.h"
#include "model/reports/host_events_needed.h"
#include "model/reports/report.h"
#include "model/scope/code_paths.h"
#include "model/table/table_builder.h"
#include "model/trace/memory_events.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr auto memoryGroupings = std::to_array<Choice>(
    {{"device", "", MemoryBy::Device}, {"op", "", MemoryBy::Op}, {"module", "", MemoryBy::Module}});
constexpr Param memoryBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Give a row to each device, or list what is allocated at its peak by op or by module",
    .choices = memoryGroupings,
    .defaultValue = "device"};

template <class Row>
void addDeviceColumns(TableBuilder<Row>& table, const Trace& trace, const DeviceMemory* (*memoryOf)(const Row&))
{
    table.add("rank", "Rank", ColumnType::Identifier, "The rank that the file records",
        [&trace, memoryOf](const Row& row) { return toCell(trace.processes()[memoryOf(row)->process].rank); });
    table.add("device", "Device", ColumnType::Identifier, "Empty for the host's memory",
        [memoryOf](const Row& row) { return toCell(memoryOf(row)->device); });
    table.labelEmptyCells("host");
}

/// The baseline's device of the same rank and number, or its only one.
const DeviceMemory* counterpartOf(const DeviceMemory& memory, const MemoryUse& use, const MemoryUse& base)
{
    std::vector<const DeviceMemory*> alike;
    for (const DeviceMemory& each : base.devices) {
        if (static_cast<bool>(each.device) == static_cast<bool>(memory.device)
            && base.trace->processes()[each.process].rank == use.trace->processes()[memory.process].rank) {
            alike.push_back(&each);
        }
    }
    const auto same = std::ranges::find(alike, memory.device, &DeviceMemory::device);
    const DeviceMemory* only = alike.size() == 1 ? alike.front() : nullptr;
    return same != alike.end() ? *same : only;
}

Table deviceMemoryTable(const MemoryUsePtr& use, const MemoryUsePtr& base)
{
    using enum ColumnType;
    using Row = DeviceMemory;
    TableBuilder table(use, use->devices);
    addDeviceColumns<Row>(table, *use->trace, [](const Row& row) { return &row; });
    table.add("peak_bytes", "Peak bytes", Quantity, "The most bytes that are allocated at once",
        [](const Row& row) { return row.peak.allocated; });
    table.add("peak_ns", "Peak at", Timestamp, "When the peak is first reached, on the host",
        [](const Row& row) { return row.peak.time; });
    table.add("reserved_bytes", "Reserved", Quantity, "The most bytes that the allocator holds, in use or not",
        &Row::mostReserved);
    table.add("start_bytes", "At the start", Quantity, "The bytes allocated before the first event in scope",
        [](const Row& row) { return row.startBytes; });
    table.add("end_bytes", "At the end", Quantity, "The bytes allocated after the last event in scope",
        [](const Row& row) { return row.samples.back().allocated; });
    table.add("growth_bytes", "Growth a step", Quantity,
        "The mean rise, if each step ends with more than the one before", &Row::growthPerStep);
    for (const bool isDelta : base ? std::vector{false, true} : std::vector<bool>()) {
        table.add(isDelta ? "peak_delta_bytes" : "base_peak_bytes", isDelta ? "Change" : "Peak in A", Quantity,
            isDelta ? "The peak minus the baseline's" : "The baseline's peak", [use, base, isDelta](const Row& row) {
                const DeviceMemory* other = counterpartOf(row, *use, *base);
                return other == nullptr
                    ? Cell()
                    : Cell(isDelta ? row.peak.allocated - other->peak.allocated : other->peak.allocated);
            });
    }
    return table.take();
}

struct PeakHolder {
    const DeviceMemory* memory = nullptr;
    std::string name;
    Maybe<std::int64_t> blocks;
    std::int64_t bytes = 0;
};

/// The innermost op is mostly aten::empty, so a block goes by the outermost.
std::string holderOf(const Trace& trace, const LiveBlock& block, MemoryBy by, const std::stop_token& stop)
{
    const CallStacks& stacks = callStacksOf(trace, stop)[block.event.source];
    const EventStacks& event
        = std::ranges::lower_bound(stacks.ofAllocations, block.event.slice, {}, &std::pair<SliceId, EventStacks>::first)
              ->second;
    if (by == MemoryBy::Module) {
        const CodePaths& paths = codePathsOf(trace, CodeView::Module, stop);
        return paths.pathOf(paths.nodeOf(block.event.source, event));
    }
    std::string_view op = "(no op)";
    for (Maybe<std::uint32_t> frame = event.ops; frame; frame = stacks.frames[*frame].parent) {
        op = stacks.frames[*frame].kind == FrameKind::Op ? stacks.names[stacks.frames[*frame].name] : op;
    }
    return block.op.empty() ? std::string(op) : block.op;
}

Table peakHolderTable(const MemoryUsePtr& use, MemoryBy by, const std::stop_token& stop)
{
    std::vector<PeakHolder> rows;
    for (const DeviceMemory& memory : use->devices) {
        std::map<std::string, PeakHolder> holders;
        std::int64_t earlier = memory.peak.allocated;
        for (const LiveBlock& block : memory.liveBlocks) {
            const std::string name = holderOf(*use->trace, block, by, stop);
            PeakHolder& holder = holders.try_emplace(name, PeakHolder{&memory, name, 0}).first->second;
            holder.blocks = *holder.blocks + 1;
            holder.bytes += block.bytes;
            earlier -= block.bytes;
        }
        const auto first = std::ssize(rows);
        rows.insert(rows.end(), earlier > 0 ? 1 : 0, {&memory, "(before the recording)", {}, earlier});
        std::ranges::transform(holders, std::back_inserter(rows), [](auto& each) { return std::move(each.second); });
        std::ranges::stable_sort(rows.begin() + first, rows.end(), std::greater{}, &PeakHolder::bytes);
    }
    TableBuilder<PeakHolder> table(std::move(rows), use);
    addDeviceColumns<PeakHolder>(table, *use->trace, [](const PeakHolder& row) { return row.memory; });
    table.add(by == MemoryBy::Op ? "op" : "module", by == MemoryBy::Op ? "Op" : "Module",
        by == MemoryBy::Op ? ColumnType::Text : ColumnType::CodePath, "Where the blocks were allocated",
        &PeakHolder::name);
    table.add("blocks", "Blocks", ColumnType::Count, "The blocks that are allocated at the peak", &PeakHolder::blocks);
    table.add("bytes", "Bytes", ColumnType::Quantity, "Their size", [](const PeakHolder& row) { return row.bytes; });
    table.add("share_pct", "Share", ColumnType::Share, "Their share of the peak", [](const PeakHolder& row) {
        return 100 * static_cast<double>(row.bytes)
            / static_cast<double>(std::max<std::int64_t>(row.memory->peak.allocated, 1));
    });
    return table.take();
}

std::string placeOfMemory(const MemoryUse& use, const DeviceMemory& memory)
{
    const Maybe<std::int64_t> rank = use.trace->processes()[memory.process].rank;
    return (memory.device ? fmt::format("device {}", *memory.device) : "the host")
        + (rank && use.trace->ranks().size() > 1 ? fmt::format(" of rank {}", *rank) : "");
}

std::string whyNoMemory(const Trace& trace)
{
    for (const Source& source : trace.sources()) {
        for (std::uint32_t id = 0; id < source.strings.size(); ++id) {
            if (source.strings[StringId{id}] == memoryEventName
                || source.strings[StringId{id}] == outOfMemoryEventName) {
                return {};
            }
        }
    }
    return "This run has no memory events. PyTorch and torch_npu record them with profile_memory=True.";
}

ReportResult runMemory(const ReportInput& input)
{
    requireHostEvents(*input.run->trace);
    const MemoryBy by = input.params.choice<MemoryBy>(memoryBy).value_or(MemoryBy::Device);
    if ((by != MemoryBy::Device || input.audience == Audience::Screen) && whyNoMemory(*input.run->trace).empty()) {
        // Finding the stacks needs much memory for a moment, so it comes before the events are read and kept.
        callStacksOf(*input.run->trace, input.stop);
    }
    MemoryResults results{memoryUseOf(*input.run, input.stop)};
    const MemoryUsePtr base = input.baseline ? memoryUseOf(*input.baseline, input.stop) : nullptr;
    for (const MemoryBy each : {MemoryBy::Device, MemoryBy::Op, MemoryBy::Module}) {
        if (each == by || input.audience == Audience::Screen) {
            results.tables[each] = each == MemoryBy::Device ? deviceMemoryTable(results.use, base)
                                                            : peakHolderTable(results.use, each, input.stop);
        }
    }
    const MemoryUse& use = *results.use;
    ReportResult result{.table = results.tables.at(by),
        .findings = memoryFindings(use),
        .notices = use.diagnostics,
        .textIfEmpty = "No memory event is in scope",
        .keyColumns = {"rank", "device"},
        .data = results};
    if (const DeviceMemory* fullest = use.fullest()) {
        const std::string change = base ? peakChangeText(*base, use) : "";
        result.summary
            = fmt::format("The peak is {} on {}{}{}", bytesText(fullest->peak.allocated), placeOfMemory(use, *fullest),
                fullest->mostReserved > 0 ? fmt::format(", with {} reserved", bytesText(*fullest->mostReserved)) : "",
                change.empty() ? "" : ". " + change);
    }
    if (input.run->scope.filtersLaunches()) {
        result.notices.state(Severity::Note, "filters on launches do not apply to memory");
    }
    for (std::size_t index = 0; input.audience == Audience::Script && index < result.findings.size(); ++index) {
        result.notices.state(Severity::Note, result.findings[index].text);
    }
    return result;
}

} // namespace

std::vector<Finding> memoryFindings(const MemoryUse& use)
{
    std::vector<Finding> findings;
    if (!use.failures.empty()) {
        const FailedRequest& first = use.failures.front();
        findings.push_back(
            {fmt::format("The allocator runs out of memory {}{}",
                 use.failures.size() > 1 ? countText(use.failures.size()) + " times, first " : "",
                 first.bytes ? "in a request for " + bytesText(*first.bytes) : "in a request of unknown size"),
                TimeRange{first.time, first.time}});
    }
    const auto growing = std::ranges::max_element(use.devices, {}, &DeviceMemory::growthPerStep);
    if (growing != use.devices.end() && growing->growthPerStep) {
        findings.push_back({fmt::format("Memory on {} grows in every step, by {} a step. Something keeps tensors alive",
            placeOfMemory(use, *growing), bytesText(*growing->growthPerStep))});
    }
    return findings;
}

Report memoryReport()
{
    return {.name = "memory",
        .title = "Memory",
        .summary = "Give each device's peak of allocated memory, and what holds it",
        .example = "memory after.json.gz --by module",
        .question = Question::WhyIsItSlow,
        .runs = RunsTaken::OptionalBaseline,
        .params = {memoryBy},
        .whyNot = withHostEvents<askedOnce<whyNoMemory>>,
        .run = runMemory};
}

} // namespace kernlane

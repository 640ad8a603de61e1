#include "model/base/text.h"
#include "model/reports/efficiency/efficiency.h"
#include "model/table/table_builder.h"
#include "model/vendors/tenstorrent/op_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

using EfficiencyColumns = TableBuilder<EfficiencyRow>;

Cell wholeCell(std::optional<double> value)
{
    return value ? Cell(static_cast<std::int64_t>(std::llround(*value))) : Cell();
}

/// The cell is empty in a row that may hold calls of several shapes.
auto ofOneShape(const Efficiency& efficiency, auto cellOf)
{
    return [cellOf, isKnown = efficiency.by <= EfficiencyBy::Call](
               const EfficiencyRow& row) { return isKnown ? cellOf(*row.model) : Cell(); };
}

void addRooflineColumns(EfficiencyColumns& table)
{
    using enum ColumnType;
    using Row = EfficiencyRow;
    table.add("flops", "FLOPs", Quantity, "The floating-point operations of one call",
        [](const Row& row) { return wholeCell(row.flops.perCall()); });
    table.add("bytes", "Bytes", Quantity, "The bytes that one call must read and write",
        [](const Row& row) { return wholeCell(row.bytes.perCall()); });
    table.add("tflops", "TFLOP/s", Rate, "The FLOPs over the time", &Row::teraflops);
    table.add("gb_s", "GB/s", Rate, "The bytes over the time. A GB is 10^9 bytes", &Row::gigabytesPerSecond);
    table.add("bound", "Bound", Text,
        "What sets the floor: compute or memory. On Ascend, the busiest pipe if it is busy 70% of the time. On "
        "Tenstorrent, FLOP, DRAM or BOTH if that is at 65% of its peak, and else SLOW",
        &Row::bound);
    table.add("efficiency_pct", "Efficiency", Share, "The roofline's floor as a share of the time", &Row::percent);
    table.add("headroom_ns", "Headroom", Duration, "The time above the roofline's floor", &Row::headroom);
    table.add("compute_pct", "FLOP/s %", Rate, "The rate as a percentage of the compute peak",
        [](const Row& row) { return toCell(row.computeFloor.perPicosecond(100)); });
    table.add("memory_pct", "GB/s %", Rate, "The bandwidth as a percentage of the memory's peak",
        [](const Row& row) { return toCell(row.memoryFloor.perPicosecond(100)); });
}

void addSpreadColumns(EfficiencyColumns& table)
{
    using enum ColumnType;
    table.add("min_compute_pct", "Least of peak", Share, "The lowest share of the compute peak among the calls",
        &EfficiencyRow::leastComputePercent);
    table.add("mean_compute_pct", "Mean of peak", Share, "The plain mean of the calls' shares of the compute peak",
        [](const EfficiencyRow& row) { return toCell(row.computePercent.perCall()); });
    table.add("max_compute_pct", "Most of peak", Share, "The highest share of the compute peak among the calls",
        &EfficiencyRow::mostComputePercent);
}

void addTenstorrentColumns(EfficiencyColumns& table, const Efficiency& efficiency)
{
    using enum ColumnType;
    using Row = EfficiencyRow;
    table.add("layout", "Layout", Text, "The memory and layout of input 0", [by = efficiency.by](const Row& row) {
        return by != EfficiencyBy::Op && row.model->tenstorrent ? toCell(row.model->tenstorrent->layout) : Cell();
    });
    table.add("math_fidelity", "Fidelity", Text, "The math fidelity", ofOneShape(efficiency, [](const OpModel& model) {
        return model.tenstorrent ? toCell(model.tenstorrent->fidelity) : Cell();
    }));
    table.add("cores", "Cores", Count, "The cores that run the op", ofOneShape(efficiency, [](const OpModel& model) {
        return model.tenstorrent ? toCell(model.tenstorrent->cores) : Cell();
    }));
    table.add("gap_ns", "Gap before", SeparateDuration,
        "The sum of the calls' op-to-op latencies, without that of the first op in scope", &Row::gap);
    table.add("tt_category", "Category", Text, "The op's category in tt-perf-report",
        [](const Row& row) { return row.model->tenstorrent ? toCell(tenstorrentCategory(row.model->op)) : Cell(); });
    table.add("advice", "Advice", Text, "What to try for a matmul", &Row::advice);
}

void addPipeColumns(EfficiencyColumns& table, const Efficiency& efficiency)
{
    for (std::size_t pipe = 0; pipe < pipeNames.size(); ++pipe) {
        const std::string name(pipeNames.at(pipe));
        if (std::ranges::any_of(
                efficiency.rows, [&](const EfficiencyRow& row) { return row.pipes.at(pipe).calls > 0; })) {
            table.add(name + "_pct", (name.starts_with("mte") ? "MTE" + name.substr(3) : capitalised(name)) + " %",
                ColumnType::Rate, fmt::format("The percentage of the time in which the {} pipe is busy", name),
                [pipe](const EfficiencyRow& row) { return toCell(row.pipes.at(pipe).perPicosecond(100)); });
        }
    }
}

} // namespace

Table efficiencyTable(const EfficiencyPtr& efficiency)
{
    using enum ColumnType;
    using Row = EfficiencyRow;
    EfficiencyColumns table(efficiency, efficiency->rows);
    table.add("op", "Op", Text, "The outermost op that has a formula, or else the innermost op",
        [](const Row& row) { return toCell(row.model->op); });
    table.labelEmptyCells("no op");
    table.add("shape", "Shape", Shape, "Input dimensions, with a semicolon between inputs",
        ofOneShape(*efficiency, [](const OpModel& model) { return toCell(model.shape); }));
    table.add("dtype", "Type", Text, "The type of the first input",
        ofOneShape(*efficiency, [](const OpModel& model) { return toCell(model.dtype); }));
    table.add("calls", "Calls", Count, "The op's calls that launched anything", &Row::calls);
    table.add("launches", "Launches", Count, "All that the calls launched, copies and memsets included",
        [](const Row& row) { return toCell(row.launches.size()); });
    table.add("total_ns", "Total", Duration, "The sum of the launches' durations", &Row::total);
    addRooflineColumns(table);
    table.add("mkn", "M×K×N", Text, "The sizes of a matrix product, after its batch if it has one",
        ofOneShape(*efficiency, [](const OpModel& model) { return toCell(model.work.size); }));
    table.add("remark", "Remark", Text, "Why there are no figures, or what to know about them", &Row::remark);
    if (efficiency->by > EfficiencyBy::Call) {
        addSpreadColumns(table);
    } else if (efficiency->by == EfficiencyBy::Call) {
        table.add("line", "Line", Identifier, "The line of the call's first launch in a line-based file, from 0",
            [trace = efficiency->trace](const Row& row) {
                const Maybe<std::uint32_t> line = trace->field(row.launches.front().ref, &Launch::line);
                return line ? toCell(std::size_t{*line}) : Cell();
            });
    }
    if (std::ranges::any_of(efficiency->rows, [](const Row& row) { return row.model->tenstorrent.has_value(); })) {
        addTenstorrentColumns(table, *efficiency);
    }
    addPipeColumns(table, *efficiency);
    return table.take();
}

} // namespace kernlane

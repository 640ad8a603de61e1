#include "model/base/text.h"
#include "model/reports/sweep/sweep.h"
#include "model/table/kernel_labels.h"
#include "model/table/table_builder.h"
#include "model/trace/shape.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

/// `groupOf` gives the SweepRow of a table's row.
template <class Builder>
void addGroupColumns(Builder& table, const Sweep& sweep, const auto& groupOf)
{
    using enum ColumnType;
    if (std::ranges::any_of(sweep.rows, [](const SweepRow& row) { return !row.phase.empty(); })) {
        table.add("phase", "Phase", Text, "The phase of the like steps on which the row is compared",
            [groupOf](const auto& row) { return toCell(groupOf(row).phase); });
    }
    const GroupBy key = sweep.by == GroupBy::Shape ? GroupBy::Kernel : sweep.by;
    const std::string name(groupingName(groupsByOp(key) ? GroupBy::Op : key));
    const ColumnType unlessKernel = groupsByCode(key) ? CodePath : Text;
    table.add(name, capitalised(name), key == GroupBy::Kernel || key == GroupBy::Family ? KernelName : unlessKernel,
        "The group's name. A name in brackets at the top stands for the whole step",
        [groupOf](const auto& row) { return toCell(groupOf(row).name); });
    if (sweep.by == GroupBy::Shape || sweep.by == GroupBy::OpShape) {
        table.add("shape", "Shape", Shape, "Input dimensions, with a semicolon between inputs",
            [groupOf](const auto& row) { return toCell(groupOf(row).shape); });
    }
}

} // namespace

Table longSweepTable(const SweepPtr& sweep)
{
    using enum ColumnType;
    using Row = std::pair<const SweepRow*, std::uint32_t>;
    std::vector<Row> rows;
    rows.reserve(sweep->rows.size() * sweep->runs.size());
    for (const SweepRow& row : sweep->rows) {
        for (std::uint32_t run = 0; run < sweep->runs.size(); ++run) {
            rows.emplace_back(&row, run);
        }
    }
    TableBuilder<Row> table(std::move(rows), sweep);
    addGroupColumns(table, *sweep, [](const Row& row) -> const SweepRow& { return *row.first; });
    table.add(
        "run", "Run", Path, "The run's name", [sweep](const Row& row) { return toCell(sweep->runs[row.second]); });
    table.add("total_ns", "Total", Duration, "The group's time in the run: per step, if the baseline has steps",
        [](const Row& row) { return toCell(row.first->cells[row.second].time); });
    table.add("delta_pct", "Change", PercentChange, "The change against the first run",
        [](const Row& row) { return toCell(row.first->cells[row.second].percent); });
    table.add("verdict", "Verdict", Verdict, "As in a comparison with the first run, whose own verdict is baseline",
        [](const Row& row) {
            return toCell(row.second == 0 ? "baseline" : verdictName(row.first->cells[row.second].verdict));
        });
    table.add("changed_at", "Changed at", Path, "The first run at which the group changed for good",
        [sweep](const Row& row) { return row.first->onset ? toCell(sweep->runs[*row.first->onset]) : Cell(); });
    table.add("launches", "Launches", Quantity, "The group's launches in the run, on the same basis as its time",
        [](const Row& row) { return toCell(row.first->cells[row.second].launches); });
    return table.take();
}

Table wideSweepTable(const SweepPtr& sweep)
{
    TableBuilder builder(sweep, sweep->rows);
    addGroupColumns(builder, *sweep, std::identity());
    Table table = builder.take();
    const bool hasTimes = sweep->hasTimes();
    const std::vector<std::string> titles = shortRunNames(*sweep);
    for (std::uint32_t run = 0; run < sweep->runs.size(); ++run) {
        table.columns.push_back({.name = sweep->runs[run],
            .title = titles[run],
            .description
            = run == 0 ? "The baseline" : "The run's time, after its change against the baseline if that is real",
            .type = hasTimes ? ColumnType::Duration : ColumnType::Count,
            .cell =
                [sweep, run, hasTimes](std::size_t row) {
                    const SweepCell& cell = sweep->rows[row].cells[run];
                    return hasTimes ? toCell(cell.time) : toCell(cell.launches);
                },
            .change =
                [sweep, run](std::size_t row) {
                    const SweepCell& cell = sweep->rows[row].cells[run];
                    const bool hasWord = cell.verdict == Verdict::New || cell.verdict == Verdict::Gone
                        || cell.verdict == Verdict::Mixed;
                    return CellChange{cell.trend(), cell.percent, hasWord ? verdictName(cell.verdict) : "",
                        sweep->rows[row].onset == run};
                }});
    }
    return table;
}

std::vector<std::string> shortRunNames(const Sweep& sweep)
{
    const std::string_view first = sweep.runs.front();
    std::size_t ending = first.find_first_of("./", 1);
    const auto isShared = [&] {
        return std::ranges::all_of(sweep.runs, [&](std::string_view name) {
            return name.ends_with(first.substr(ending)) && name.size() > first.size() - ending;
        });
    };
    // The point of a name such as "v1.2" begins no ending.
    while (ending != std::string_view::npos
        && (!isShared() || (ending + 1 < first.size() && isDigit(first[ending + 1])))) {
        ending = first.find_first_of("./", ending + 1);
    }
    std::vector<std::string> names = sweep.runs;
    for (std::string& name : names) {
        name.resize(name.size() - (first.size() - std::min(ending, first.size())));
    }
    return names;
}

std::string labelOfSweepRow(const SweepRow& row, std::size_t width)
{
    const std::string name = row.isOverall ? row.name.substr(1, row.name.size() - 2)
                                           : elided(shortKernelName(split(row.name, ';').back()), width);
    return fmt::format("{}{}{}", row.phase.empty() ? "" : row.phase + ' ', name.empty() ? "(no op)" : name,
        row.shape.empty() ? "" : ' ' + elided(shapeText(row.shape), width / 2));
}

} // namespace kernlane

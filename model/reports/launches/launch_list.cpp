#include "model/reports/launches/launch_list.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/table/table_builder.h"
#include "model/trace/arguments.h"
#include "model/trace/column_access.h"

#include <set>

namespace kernlane {
namespace {

/// Adds each optional column that any Source has. `refOf` gives a row's LaunchRef or SliceRef.
void addOptionalColumns(auto& table, const Trace& trace, ColumnKeys Source::* columns, auto refOf)
{
    constexpr std::array types{ColumnType::Text, ColumnType::Count, ColumnType::Number};
    std::set<std::string_view> added;
    for (const Source& source : trace.sources()) {
        for (const ColumnKey& column : source.*columns) {
            const auto cellOf = [&trace, column, refOf](const auto& row) {
                return std::visit(
                    [](auto value) { return Cell(value); }, columnValue(trace, std::invoke(refOf, row), column));
            };
            if (added.insert(column.name).second) {
                table.add(column.name, column.title,
                    column.holdsShapes() ? ColumnType::Shape : types.at(static_cast<std::size_t>(column.type)),
                    column.description, cellOf);
            }
        }
    }
}

} // namespace

LaunchListPtr gatherLaunches(const Selection& selection, std::span<const std::uint32_t> rows,
    const std::function<const SelectedLaunches&(std::uint32_t row)>& launchesOf, const std::stop_token& stop)
{
    if (rows.size() == 1) {
        return std::make_shared<const LaunchList>(
            LaunchList{selection.trace, selection.allSteps, launchesOf(rows.front())});
    }
    std::vector<SelectedLaunch> all;
    for (const std::uint32_t row : rows) {
        throwIfStopped(stop);
        const SelectedLaunches& more = launchesOf(row);
        all.insert(all.end(), more.begin(), more.end());
    }
    sortMostlyOrdered(all, [&](const SelectedLaunch& launch) {
        throwIfStopped(stop);
        return launch.ref;
    });
    return std::make_shared<const LaunchList>(LaunchList{selection.trace, selection.allSteps, std::move(all)});
}

Maybe<Picoseconds> timeSinceIssue(const Trace& trace, LaunchRef ref)
{
    const Maybe<Picoseconds> start = trace.aligned(ref.source, trace.field(ref, &Launch::start));
    const Maybe<Picoseconds> issued = trace.issueTime(ref);
    return start && issued ? Maybe(*start - *issued) : std::nullopt;
}

Table launchTable(const LaunchListPtr& list)
{
    using enum ColumnType;
    const Trace* trace = list->trace.get();
    TableBuilder table(list, list->launches);
    const auto addText = [&](std::string_view name, std::string_view title, ColumnType type,
                             std::string_view description, StringId Launch::* field) {
        table.add(name, title, type, description,
            [trace, field](const SelectedLaunch& row) { return toCell(trace->text(row.ref, field)); });
    };
    const auto addNumber = [&](std::string_view name, std::string_view title, std::string_view description,
                               Maybe<std::int64_t> Launch::* field) {
        table.add(name, title, Identifier, description,
            [trace, field](const SelectedLaunch& row) { return toCell(trace->field(row.ref, field)); });
    };

    addText("kernel", "Kernel", KernelName, "The kernel's name", &Launch::kernel);
    table.add("launch", "#", Identifier, "The index among all launches of the kernel, from 0, whatever the scope",
        [trace](const SelectedLaunch& row) { return std::int64_t{trace->launchNumber(row.ref)}; });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [trace](const SelectedLaunch& row) { return toCell(trace->source(row.ref.source).rank); });
    addNumber("device", "Device", "The device's number in its file", &Launch::device);
    addNumber("stream", "Stream", "The stream that ran the launch", &Launch::stream);
    table.add("start_ns", "Start", Timestamp, "The start on the device, from the trace's start",
        [trace](const SelectedLaunch& row) {
            return toCell(trace->aligned(row.ref.source, trace->field(row.ref, &Launch::start)));
        });
    table.add("duration_ns", "Duration", Duration, "The launch's time on the device",
        [](const SelectedLaunch& row) { return toCell(row.duration); });
    addText("shape", "Shape", Shape, "Input dimensions, with a semicolon between inputs", &Launch::shape);
    addText("dtype", "Types", Shape, "Input types", &Launch::dtype);
    addText("op", "Op", Text, "The innermost host op around the call that issued the launch", &Launch::op);
    addText("grid", "Grid", Shape, "The launch grid", &Launch::grid);
    addText("block", "Block", Shape, "The block size, or on Ascend the number of cores", &Launch::block);
    table.add("line", "Line from 0", Identifier, "The record's line in a line-based file, from 0",
        [trace](const SelectedLaunch& row) {
            const Maybe<std::uint32_t> line = trace->field(row.ref, &Launch::line);
            return line ? Cell(std::int64_t{*line}) : Cell();
        });
    table.add("step", "Step", Identifier, "The step that issued the launch",
        [steps = list->steps.get()](const SelectedLaunch& row) { return toCell(steps->stepOf(row.ref)); });
    table.add("kind", "Kind", Text, "Compute, communication or memory",
        [trace](const SelectedLaunch& row) { return kindName(trace->field(row.ref, &Launch::kind)); });
    addText("hash", "Hash", Text, "The compiled kernel's hash", &Launch::hash);
    addOptionalColumns(table, *trace, &Source::launchColumns, &SelectedLaunch::ref);
    table.add("since_issue_ns", "Since issue", SeparateDuration, "From the host's call to the start on the device",
        [trace](const SelectedLaunch& row) { return toCell(timeSinceIssue(*trace, row.ref)); });
    return table.take();
}

void addSliceColumns(TableBuilder<SliceRef>& table, const Trace& trace)
{
    addOptionalColumns(table, trace, &Source::sliceColumns, std::identity());
}

Column argumentsColumn(const LaunchList& list)
{
    auto texts = std::make_shared<std::vector<std::string>>();
    const ArgumentReader arguments(*list.trace);
    for (const SelectedLaunch& selected : list.launches) {
        texts->emplace_back(arguments.of(selected.ref.source, list.trace->field(selected.ref, &Launch::record)).json());
    }
    return {"args", "Arguments", "Every field of the launch's record", ColumnType::Json,
        [texts](std::size_t row) { return toCell((*texts)[row]); }};
}

} // namespace kernlane

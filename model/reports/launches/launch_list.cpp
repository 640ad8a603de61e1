#include "model/reports/launches/launch_list.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/table/kernel_labels.h"
#include "model/table/table_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace kernlane {
namespace {

struct FoundKernel {
    std::string_view name;
    std::int64_t launchCount = 0;
};

FoundKernel findKernel(const Trace& trace, std::string_view wanted)
{
    std::map<std::string_view, std::int64_t> counts;
    for (const Source& source : trace.sources()) {
        PerString<std::int64_t*> known(source.strings);
        for (const Launch& launch : source.launches) {
            std::int64_t*& count = known[launch.kernel];
            count = count != nullptr ? count : &counts[source.strings[launch.kernel]];
            ++*count;
        }
    }
    if (const auto exact = counts.find(wanted); exact != counts.end()) {
        return {exact->first, exact->second};
    }
    std::vector<std::string_view> names;
    std::vector<FoundKernel> byShortName;
    for (const auto& [name, count] : counts) {
        names.push_back(name);
        if (shortKernelName(name) == wanted) {
            byShortName.push_back({name, count});
        }
    }
    if (byShortName.size() == 1) {
        return byShortName.front();
    }
    throw UsageError(fmt::format("no kernel \"{}\" in {}. {}", wanted, trace.name(),
        names.empty() ? "It has no launches." : fmt::format("The nearest are {}.", nearestNames(wanted, names))));
}

LaunchList launchesNamed(const Selection& selection, std::string_view name)
{
    return {selection.trace, selection.launches.where([&](const SelectedLaunch& launch) {
                return selection.trace->text(launch.ref, &Launch::kernel) == name;
            })};
}

Cell vendorCell(const Trace& trace, LaunchRef ref, const VendorColumn& column)
{
    const Source& source = trace.source(ref.source);
    const auto found = std::ranges::find(source.vendorColumns, column.name, &VendorColumn::name);
    if (found == source.vendorColumns.end()) {
        return {};
    }
    const std::string_view text
        = source.strings[trace.field(ref, &Launch::vendorValues).at(found - source.vendorColumns.begin())];
    return column.isNumber ? toCell(Maybe(parseScaled(text, 0))) : toCell(text);
}

void addVendorColumns(TableBuilder<SelectedLaunch, SelectedLaunches>& table, const Trace* trace)
{
    std::vector<std::string_view> added;
    for (const Source& source : trace->sources()) {
        for (const VendorColumn& column : source.vendorColumns) {
            if (std::ranges::count(added, column.name) > 0) {
                continue;
            }
            added.push_back(column.name);
            table.add(column.name, column.title, column.isNumber ? ColumnType::Count : ColumnType::Text,
                column.description,
                [trace, column](const SelectedLaunch& row) { return vendorCell(*trace, row.ref, column); });
        }
    }
}

} // namespace

LaunchListPtr gatherLaunches(TracePtr trace, std::span<const std::uint32_t> rows,
    const std::function<const SelectedLaunches&(std::uint32_t row)>& launchesOf)
{
    if (rows.size() == 1) {
        return std::make_shared<const LaunchList>(LaunchList{std::move(trace), launchesOf(rows.front())});
    }
    std::vector<SelectedLaunch> all;
    for (const std::uint32_t row : rows) {
        const SelectedLaunches& more = launchesOf(row);
        all.insert(all.end(), more.begin(), more.end());
    }
    if (!std::ranges::is_sorted(all, {}, &SelectedLaunch::ref)) {
        std::ranges::sort(all, {}, &SelectedLaunch::ref);
    }
    return std::make_shared<const LaunchList>(LaunchList{std::move(trace), std::move(all)});
}

LaunchList launchesOfKernel(const Selection& selection, std::string_view name)
{
    return launchesNamed(selection, findKernel(*selection.trace, name).name);
}

LaunchList numberedLaunch(const Selection& selection, std::string_view name, std::int64_t number)
{
    const FoundKernel kernel = findKernel(*selection.trace, name);
    if (number < 0 || number >= kernel.launchCount) {
        throw UsageError(
            fmt::format("no launch {} of \"{}\". Its launches are 0..{}.", number, name, kernel.launchCount - 1));
    }
    LaunchList list = launchesNamed(selection, kernel.name);
    std::vector<std::int64_t> inScope;
    list.launches = list.launches.where([&](const SelectedLaunch& launch) {
        return inScope.emplace_back(list.trace->launchNumber(launch.ref)) == number;
    });
    if (list.launches.empty()) {
        throw UsageError(fmt::format("launch {} of \"{}\" is outside the scope, which keeps {}.", number, name,
            inScope.empty() ? "none of its launches" : elided(numberRangesText(inScope), 200)));
    }
    return list;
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
    table.add("launch", "#", Identifier, "Its place among all launches of its kernel, from 0, whatever the scope",
        [trace](const SelectedLaunch& row) { return std::int64_t{trace->launchNumber(row.ref)}; });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [trace](const SelectedLaunch& row) { return toCell(trace->source(row.ref.source).rank); });
    addNumber("device", "Device", "The device's number in its file", &Launch::device);
    addNumber("stream", "Stream", "The stream that ran it", &Launch::stream);
    table.add("start_ns", "Start", Timestamp, "Its start on the device, from the trace's start",
        [trace](const SelectedLaunch& row) {
            return toCell(trace->aligned(row.ref.source, trace->field(row.ref, &Launch::start)));
        });
    table.add("duration_ns", "Duration", Duration, "Its time on the device",
        [](const SelectedLaunch& row) { return toCell(row.duration); });
    addText("shape", "Shape", Text, "Input dimensions, with a semicolon between inputs", &Launch::shape);
    addText("dtype", "Types", Text, "Input types", &Launch::dtype);
    addText("op", "Op", Text, "The innermost host op around the call that issued it", &Launch::op);
    addText("grid", "Grid", Text, "The launch grid", &Launch::grid);
    addText("block", "Block", Text, "The block size, or on Ascend the number of cores", &Launch::block);
    table.add("line", "Line", Identifier, "The record's line in a line-based file, from 0",
        [trace](const SelectedLaunch& row) {
            const Maybe<std::uint32_t> line = trace->field(row.ref, &Launch::line);
            return line ? Cell(std::int64_t{*line}) : Cell();
        });
    addNumber("step", "Step", "The step that issued it", &Launch::step);
    table.add("kind", "Kind", Text, "Compute, communication or memory",
        [trace](const SelectedLaunch& row) { return kindName(trace->field(row.ref, &Launch::kind)); });
    addText("hash", "Hash", Text, "The compiled kernel's hash", &Launch::hash);
    addVendorColumns(table, trace);
    // As a Duration it would share its unit with durations that are far shorter.
    table.add("since_issue_ns", "Since issue", Timestamp, "From the host's call to its start on the device",
        [trace](const SelectedLaunch& row) { return toCell(timeSinceIssue(*trace, row.ref)); });
    return table.take();
}

Column argumentsColumn(const LaunchList& list)
{
    auto texts = std::make_shared<std::vector<std::string>>();
    for (const SelectedLaunch& selected : list.launches) {
        const Maybe<RecordId> record = list.trace->field(selected.ref, &Launch::record);
        texts->push_back(record ? list.trace->source(selected.ref.source).records.json(*record) : "");
    }
    return {"args", "Arguments", "Every field of the launch's record", ColumnType::Json,
        [texts](std::size_t row) { return toCell((*texts)[row]); }};
}

} // namespace kernlane

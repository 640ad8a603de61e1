#include "model/reports/kernels/kernel_list.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/reports/kernels/categories.h"
#include "model/table/table_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

struct GroupTraits {
    /// The texts that the launches have in one field, the empty one included.
    std::set<std::string_view> texts;
    bool hasOneKind = true;
};

GroupTraits traitsOfGroup(const Trace& trace, const SelectedLaunches& launches, StringId Launch::* field)
{
    GroupTraits traits;
    const LaunchKind firstKind = trace.field(launches.front().ref, &Launch::kind);
    // A small cache of recent ids skips most insertions into the set.
    std::array<std::optional<std::pair<std::uint32_t, StringId>>, 64> seen;
    // The launches lie far apart in memory. A loop that only fetches lets the cache misses overlap.
    std::vector<std::tuple<std::uint32_t, StringId, LaunchKind>> fetched(launches.size());
    std::ranges::transform(launches, fetched.begin(), [&](const SelectedLaunch& launch) {
        return std::tuple(launch.ref.source, trace.field(launch.ref, field), trace.field(launch.ref, &Launch::kind));
    });
    for (const auto& [source, text, kind] : fetched) {
        const std::pair id(source, text);
        if (std::exchange(seen.at(static_cast<std::size_t>(text) % seen.size()), id) != id) {
            traits.texts.insert(trace.source(source).strings[text]);
        }
        traits.hasOneKind = traits.hasOneKind && kind == firstKind;
    }
    return traits;
}

/// A filter may drop any node of the graph, so this is the count of the most frequent one.
std::size_t replayCount(const Trace& trace, const SelectedLaunches& launches)
{
    std::map<Maybe<std::int64_t>, std::size_t> counts;
    std::size_t most = 0;
    for (const SelectedLaunch& launch : launches) {
        most = std::max(most, ++counts[graphNodeOf(trace.source(launch.ref.source), launch.ref.index)]);
    }
    return most;
}

KernelRow kernelRow(const Trace& trace, const GroupKey& key, SelectedLaunches launches, GroupBy by)
{
    KernelRow row{.key = key, .durations = statisticsOf(knownDurations(launches))};
    if (key.kernel.empty()) {
        const std::set<std::string_view> kernels = traitsOfGroup(trace, launches, &Launch::kernel).texts;
        row.key.kernel = kernels.size() == 1 ? *kernels.begin() : std::string_view();
    }
    if (!row.key.kernel.empty()) {
        row.hash = trace.text(launches.back().ref, &Launch::hash);
    }
    auto [texts, hasOneKind] = traitsOfGroup(trace, launches, by == GroupBy::Shape ? &Launch::dtype : &Launch::shape);
    if (hasOneKind) {
        row.key.kind = kindName(trace.field(launches.front().ref, &Launch::kind));
    }
    texts.erase("");
    if (by == GroupBy::Shape) {
        row.dtypes = fmt::format("{}", fmt::join(texts, " | "));
    } else {
        row.shapeCount = texts.size();
    }
    row.replays = key.graph.empty() ? 0 : replayCount(trace, launches);
    row.launches = std::move(launches);
    return row;
}

void addGroupColumns(TableBuilder<KernelRow>& table, const KernelList& list)
{
    using enum ColumnType;
    if (list.by == GroupBy::Op) {
        table.add("op", "Op", Text, "The innermost host op around the call that issued the launches",
            [](const KernelRow& row) { return toCell(row.key.op); });
    }
    if (list.by == GroupBy::Family) {
        table.add("family", "Family", KernelName, familyDescription,
            [](const KernelRow& row) { return toCell(row.key.family); });
    }
    if (list.by == GroupBy::Category || list.by == GroupBy::HloCategory) {
        table.add(groupingName(list.by), "Category", Text,
            list.by == GroupBy::Category ? categoryDescription : "The compiler's class of the ops",
            [](const KernelRow& row) { return toCell(row.key.category); });
    }
    if (list.by == GroupBy::Step) {
        table.add("step", "Step", Identifier, "The step that issued the launches",
            [](const KernelRow& row) { return toCell(row.key.step); });
    }
    if (list.by == GroupBy::Phase) {
        table.add("phase", "Phase", Text, "The phase of the serving steps that issued the launches",
            [](const KernelRow& row) { return toCell(row.key.phase); });
        table.labelEmptyCells("no phase");
    }
    if (list.by == GroupBy::Graph) {
        table.add("graph", "Graph", Text, "The graph that replayed the launches. It is empty for all other launches",
            [](const KernelRow& row) { return toCell(row.key.graph); });
        table.labelEmptyCells("in no graph");
        table.add("replays", "Replays", Count, "How often the graph ran",
            [](const KernelRow& row) { return row.replays > 0 ? toCell(row.replays) : Cell(); });
    }
    if (list.by == GroupBy::Rank || list.by == GroupBy::Device) {
        table.add("rank", "Rank", Identifier, "The rank that the file records",
            [](const KernelRow& row) { return toCell(row.key.rank); });
    }
    if (list.by == GroupBy::Device) {
        table.add("device", "Device", Identifier, "The device's number in its file",
            [](const KernelRow& row) { return toCell(row.key.device); });
    }
    table.add("kernel", "Kernel", KernelName, "The name that all launches of the row share",
        [](const KernelRow& row) { return toCell(row.key.kernel); });
    if (list.by == GroupBy::Shape) {
        const bool isByGrid = groupsByGrid(*list.trace);
        table.add("shape", isByGrid ? "Grid and block" : "Shape", Shape,
            isByGrid ? "Blocks in the grid and threads in a block, since the format records no shapes"
                     : "Input dimensions, with a semicolon between inputs",
            [](const KernelRow& row) { return toCell(row.key.shape); });
        table.add("dtype", "Types", Shape, "Input types, with a bar between lists if launches differ",
            [](const KernelRow& row) { return toCell(row.dtypes); });
    }
    table.add("kind", "Kind", Text, "Compute, communication or memory",
        [](const KernelRow& row) { return toCell(row.key.kind); });
}

} // namespace

KernelListPtr listKernels(const Selection& selection, GroupBy by, const std::stop_token& stop)
{
    KernelList list{selection.trace, by, totalDuration(selection.launches).valueOr({})};
    LaunchGroups groups = groupLaunches(selection, selection.launches, by, stop);
    // Rows are costly to move, so the groups are sorted first and the rows are built in that order.
    std::vector<std::tuple<Maybe<Picoseconds>, std::size_t, std::ptrdiff_t>> order(groups.size());
    const std::size_t tasks = std::min<std::size_t>(groups.size(), selection.launches.size() / 4096 + 1);
    const auto forEachGroup = [&](const auto& visit) {
        parallelFor(tasks > 1 ? availableThreads() : 1, tasks, [&](std::size_t task) {
            for (std::size_t index = groups.size() * task / tasks; index < groups.size() * (task + 1) / tasks;
                ++index) {
                throwIfStopped(stop);
                visit(index);
            }
        });
    };
    forEachGroup([&](std::size_t index) {
        const SelectedLaunches& launches = groups[index].second;
        order[index] = {totalDuration(launches), launches.size(), -static_cast<std::ptrdiff_t>(index)};
    });
    std::ranges::sort(order, std::greater{});
    list.rows.resize(groups.size());
    forEachGroup([&](std::size_t row) {
        auto& [key, launches] = groups[-std::get<2>(order[row])];
        list.rows[row] = kernelRow(*selection.trace, key, std::move(launches), by);
    });
    return std::make_shared<const KernelList>(std::move(list));
}

Table kernelTable(const KernelListPtr& list)
{
    using enum ColumnType;
    TableBuilder table(list, list->rows);
    const auto addStatistic = [&](std::string_view name, std::string_view title, std::string_view description,
                                  Maybe<Picoseconds> DurationStatistics::* field) {
        table.add(name, title, field == &DurationStatistics::total ? Duration : SeparateDuration, description,
            [field](const KernelRow& row) { return toCell(row.durations.*field); });
    };

    addGroupColumns(table, *list);
    table.add("launches", "Launches", Count, "Launches in scope",
        [](const KernelRow& row) { return toCell(row.launches.size()); });
    addStatistic("total_ns", "Total", "The sum of the launches' durations on the device", &DurationStatistics::total);
    table.add("share_pct", "Share", Share, "The total as a share of all kernel time in scope",
        [whole = list->total](const KernelRow& row) {
            return row.durations.total ? toCell(percentOf(*row.durations.total, whole)) : Cell();
        });
    addStatistic("mean_ns", "Mean", "The mean of the launches that have a duration", &DurationStatistics::mean);
    addStatistic("median_ns", "Median", "Half of the launches are shorter", &DurationStatistics::median);
    addStatistic("min_ns", "Min", "The shortest launch", &DurationStatistics::min);
    addStatistic("max_ns", "Max", "The longest launch", &DurationStatistics::max);
    addStatistic("p95_ns", "p95", "The 95th percentile, interpolated", &DurationStatistics::p95);
    addStatistic("stddev_ns", "Std dev", "The sample standard deviation", &DurationStatistics::stddev);
    table.add("hash", "Last hash", Text, "The compiled kernel's hash in the last launch, in formats that record one",
        [](const KernelRow& row) { return toCell(row.hash); });
    if (list->by != GroupBy::Shape) {
        table.add("shapes", "Shapes", Count, "Distinct input shapes",
            [](const KernelRow& row) { return row.shapeCount > 0 ? toCell(row.shapeCount) : Cell(); });
    }
    if (list->by == GroupBy::Device) {
        table.add("source", "File", Text, "The file that records the device",
            [](const KernelRow& row) { return toCell(row.key.source); });
    }
    return table.take();
}

} // namespace kernlane

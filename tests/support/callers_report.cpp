// The example of docs/adding-a-report.md.
#include "model/base/errors.h"
#include "model/reports/report.h"
#include "model/table/table_builder.h"
#include "model/trace/arguments.h"

namespace kernlane {
namespace {

constexpr Param callerDepth{.name = "depth",
    .type = Param::Type::Integer,
    .help = "How many levels of callers to list",
    .label = "Depth",
    .defaultValue = "3"};

struct Caller {
    std::string_view name;
    std::size_t depth = 0;
    std::vector<SelectedLaunch> launches;
    Maybe<std::int64_t> bytes;
};

ReportResult runCallers(const ReportInput& input)
{
    const Trace& trace = *input.run->trace;
    const ArgumentReader arguments(trace);
    // The keys are call paths, outermost event first, so the map is in depth-first order.
    std::map<std::vector<std::string_view>, Caller> callers;
    for (const SelectedLaunch& launch : input.run->launches) {
        throwIfStopped(input.stop);
        const Source& source = trace.source(launch.ref.source);
        std::vector<std::string_view> path;
        for (const SliceId id : trace.parents(launch.ref.source).stackOf(trace.launch(launch.ref).callSlice)) {
            path.insert(path.begin(), source.strings[source.slices[id].name]);
        }
        path.resize(std::clamp<std::int64_t>(input.params.integer(callerDepth).value_or(0), 0, std::ssize(path)));
        const Maybe<std::int64_t> bytes = arguments.of(launch.ref)["bytes"].integer();
        for (; !path.empty(); path.pop_back()) {
            Caller& caller = callers.try_emplace(path, Caller{path.back(), path.size() - 1}).first->second;
            caller.launches.push_back(launch);
            caller.bytes = bytes ? caller.bytes.valueOr(0) + *bytes : caller.bytes;
        }
    }

    const auto rows = std::views::values(callers);
    TableBuilder<Caller> table({rows.begin(), rows.end()}, input.run);
    table.add("caller", "Caller", ColumnType::Text, "The host event", [](const Caller& row) { return row.name; });
    table.add("depth", "Depth", ColumnType::Depth, "0 for a root", [](const Caller& row) { return toCell(row.depth); });
    table.add("total_ns", "Total", ColumnType::Duration, "The time of the launches that it issued",
        [](const Caller& row) { return toCell(totalDuration(row.launches)); });
    table.add("bytes", "Bytes", ColumnType::Count, "What those launches copied",
        [](const Caller& row) { return toCell(row.bytes); });
    return {.table = table.take(), .summary = summaryOf(*input.run)};
}

} // namespace

Report callersReport()
{
    return {.name = "callers",
        .title = "Callers",
        .summary = "Total the launches by the host events that issued them",
        .example = "callers after.json.gz --depth 2",
        .params = {callerDepth},
        .needs = {.events = true, .allColumns = false},
        .run = runCallers};
}

} // namespace kernlane

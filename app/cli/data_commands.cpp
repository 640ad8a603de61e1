#include "app/cli/subcommands.h"
#include "model/export/scope_export.h"
#include "model/sql/examples.h"
#include "model/sql/query.h"
#include "model/sql/schema.h"
#include "parsers/loading/output_guard.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

constexpr Param sqlQuery{
    .name = "QUERY", .help = "Run this one statement, written in SQLite's dialect", .isRequired = true};

void runSql(Invocation& invocation)
{
    const ReportInput input = invocation.loadInput();
    const std::string query = input.params.text(sqlQuery).value_or("");
    const ReportResult result = invocation.whileShowingTime([&] {
        ReportResult answer;
        answer.table
            = runQuery(sqlOrNamedQuery(query), {input.run, input.baseline, input.baseline ? input.run : nullptr},
                input.stop, &answer.notices, input.threads);
        return answer;
    });
    invocation.printNotices(result.notices.notices());
    invocation.write(result);
}

constexpr Param exportFile{.name = "output",
    .help = "Write to this .sqlite, .json or .json.gz file, which is replaced only if the write succeeds",
    .valueName = "FILE",
    .isRequired = true};

constexpr Param exportLaunchesOnly{.name = "launches-only",
    .type = Param::Type::Switch,
    .help = "Write a small .launches file, which holds what kernels, steps, collectives and compare need"};

void runExport(Invocation& invocation)
{
    const std::string& path = invocation.options().output;
    const bool isLaunchFile = invocation.options().params.isOn(exportLaunchesOnly);
    (isLaunchFile ? checkLaunchFileName : checkExportName)(path);
    const ReportInput input = invocation.loadInput();
    invocation.checkStrictness();
    refuseToReplaceTrace(path, invocation.inputs(), Output::Export);
    invocation.showProgress(path, [&](const ExportJob::OnProgress& onProgress) {
        (isLaunchFile ? exportLaunches : exportScope)(
            input.run, path, invocation.inputs(), {input.stop, onProgress, input.threads});
    });
    invocation.printNote(fmt::format("wrote {}: {}", path, summaryOf(*input.run)));
}

} // namespace

void addDataSubcommands(std::vector<Subcommand>& all)
{
    std::vector<std::string_view> tables;
    std::ranges::transform(dataTables(), std::back_inserter(tables), &DataTable::name);
    all.push_back({.name = "sql",
        .summary = "Run a read-only SQL query on the scope of a trace",
        .notes = fmt::format("The tables are {}.\n"
                             "Each report is a table too, such as kernels or \"kernels --by shape\".\n"
                             "`PRAGMA table_info(launches)` lists a table's columns.\n"
                             "With --baseline, a.launches are the baseline's launches and b.launches are TRACE's.\n\n",
            fmt::join(tables, ", ")),
        .examples = {"sql 'SELECT kernel, max(duration_ns) FROM launches GROUP BY kernel' after.json.gz"},
        .runs = RunsTaken::OptionalBaseline,
        .params = {sqlQuery},
        .run = runSql});
    all.push_back({.name = "export",
        .summary = "Write the scope of a trace as SQLite or Chrome JSON, which opens again as a trace",
        .examples
        = {"export after.json.gz --steps 3 -o step3.json.gz", "export after.json.gz --launches-only -o after.launches"},
        .printsTable = false,
        .params = {exportFile, exportLaunchesOnly},
        .run = runExport});
}

} // namespace kernlane

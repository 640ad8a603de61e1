#include "app/cli/subcommands.h"

#include "model/base/text.h"
#include "model/export/scope_export.h"
#include "model/sql/database_export.h"
#include "model/sql/query.h"
#include "model/vendors/ascend/shape_comparison.h"
#include "model/vendors/tpu/llo_instructions.h"
#include "parsers/loading/output_guard.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

void runReport(Invocation& invocation, const Report& report)
{
    const ReportInput input = invocation.loadInput(report.needs);
    const ReportResult result = report.run(input);
    invocation.printNotices(result.notices.notices());
    const std::string whyNot = report.whyNot(*input.run->trace);
    if (!whyNot.empty() && !result.summary.starts_with(whyNot)) {
        invocation.printNote(whyNot);
    } else if (result.table.rowCount == 0 && !result.summary.empty() && input.audience != Audience::Screen) {
        invocation.printNote(result.summary);
    }
    invocation.write(result);
}

Subcommand subcommandOf(const Report& report)
{
    Subcommand command{.name = report.name,
        .summary = report.summary,
        .examples = {report.example},
        .runs = report.runs,
        .takesScope = report.takesScope,
        .params = report.params,
        .run = [&report](Invocation& invocation) { runReport(invocation, report); }};
    if (report.name == "compare") {
        addGateTo(command, report);
    }
    return command;
}

constexpr Param sqlQuery{
    .name = "QUERY", .help = "Run this one statement, written in SQLite's dialect", .isRequired = true};

void runSql(Invocation& invocation)
{
    const ReportInput input = invocation.loadInput();
    const std::string query = input.params.text(sqlQuery).value_or("");
    ReportResult result;
    result.table = runQuery(
        sqlOrNamedQuery(query), {input.run, input.baseline, input.baseline ? input.run : nullptr}, {}, &result.notices);
    invocation.printNotices(result.notices.notices());
    invocation.write(result);
}

constexpr Param exportFile{.name = "output",
    .help = "Write to this .sqlite, .json or .json.gz file, which is replaced only if the write succeeds",
    .valueName = "FILE",
    .isRequired = true};

void runExport(Invocation& invocation)
{
    const std::string& path = invocation.options().output;
    checkExportName(path);
    const SelectionPtr selection = invocation.loadInput().run;
    invocation.checkStrictness();
    refuseToReplaceTrace(path, invocation.inputs(), Output::Export);
    exportScope(selection, path, invocation.inputs());
    invocation.printNote(fmt::format("wrote {}: {}", path, summaryOf(*selection)));
}

constexpr Param simulationFile{
    .name = "tc-trace", .help = "Read the simulation from this Chrome trace", .valueName = "FILE", .isRequired = true};
constexpr Param profileFile{.name = "prof-trace",
    .help = "Read the profile from this kernel CSV file",
    .valueName = "FILE",
    .isRequired = true};
constexpr Param shapesFile{
    .name = "output", .help = "Write the CSV to this file (default: the standard output)", .valueName = "FILE"};

void runShapeCompare(Invocation& invocation)
{
    const Options& options = invocation.options();
    const TracePtr simulation = invocation.load({options.params.text(simulationFile).value_or("")});
    const TracePtr profile = invocation.load({options.params.text(profileFile).value_or("")});
    const std::vector<ShapeComparisonRow> rows = compareShapes(*simulation, *profile);
    invocation.writeTo(options.output, [&](std::ostream& out) { writeShapeComparison(out, rows); });
    if (invocation.writesFile()) {
        // The vendor's script prints exactly this line, and other scripts look for the line.
        invocation.printLine(fmt::format("Generated {} per-shape comparison rows → {}", rows.size(), options.output));
    }
}

constexpr Param lloDatabase{.name = "db_path",
    .help = "Use this SQLite file. Tables other than llo_events are not changed",
    .valueName = "DB",
    .isRequired = true};
constexpr Param lloQuery{.name = "query",
    .help = "Run this SQL, or the named query instruction_mix, top_pallas_primitives or longest_events",
    .valueName = "SQL",
    .isRequired = true};

void runLloLoad(Invocation& invocation)
{
    const ReportInput input = invocation.loadInput();
    const std::string path = input.params.text(lloDatabase).value_or("");
    if (const std::string whyNot = whyNoLlo(*input.run->trace); !whyNot.empty()) {
        invocation.printNote(whyNot);
    }
    invocation.checkStrictness();
    refuseToReplaceTrace(path, invocation.inputs(), Output::Export);
    const std::size_t rows = writeLloDatabase(input.run, path, invocation.inputs());
    invocation.printLine(fmt::format("Loaded {} into llo_events of {}", counted(rows, "row", "rows"), path));
}

void runLloQuery(Invocation& invocation)
{
    const Params& params = invocation.options().params;
    const std::filesystem::path path = params.text(lloDatabase).value_or("");
    invocation.addInput(path);
    invocation.write({runQuery(sqlOrNamedQuery(params.text(lloQuery).value_or("")), path)});
}

} // namespace

std::vector<Subcommand> subcommands()
{
    std::vector<Subcommand> all;
    std::ranges::transform(reports(), std::back_inserter(all), subcommandOf);
    // llo-load and llo-query mirror XProf's tools.
    constexpr std::string_view loadExample = "llo-load host.xplane.pb --db_path llo.db";
    all.push_back({.name = "llo-load",
        .summary = "Fill the table llo_events of a SQLite file",
        .examples = {loadExample},
        .printsTable = false,
        .params = {lloDatabase},
        .run = runLloLoad});
    all.push_back({.name = "llo-query",
        .summary = "Query a file that llo-load filled",
        .examples = {loadExample, "llo-query --db_path llo.db --query instruction_mix"},
        .runs = RunsTaken::None,
        .takesScope = false,
        .params = {lloDatabase, lloQuery},
        .run = runLloQuery});
    all.push_back({.name = "shape-compare",
        .summary = "Compare a TensorCast simulation with an Ascend profile, as Ascend's script does",
        .examples = {"shape-compare --tc-trace simulation.json --prof-trace kernel_details.csv --output shapes.csv"},
        .runs = RunsTaken::None,
        .takesScope = false,
        .printsTable = false,
        .params = {simulationFile, profileFile, shapesFile},
        .run = runShapeCompare});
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
        .examples = {"export after.json.gz --steps 3 -o step3.json.gz"},
        .printsTable = false,
        .params = {exportFile},
        .run = runExport});
    return all;
}

} // namespace kernlane

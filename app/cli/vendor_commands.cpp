#include "app/cli/subcommands.h"
#include "model/base/text.h"
#include "model/sql/examples.h"
#include "model/sql/query.h"
#include "model/vendors/ascend/shape_comparison.h"
#include "model/vendors/tpu/llo_report.h"
#include "parsers/loading/output_guard.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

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
    checkOutputEnding(options.output, {".csv"});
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
    invocation.write(invocation.whileShowingTime(
        [&] { return ReportResult{runQuery(sqlOrNamedQuery(params.text(lloQuery).value_or("")), path)}; }));
}

} // namespace

void addVendorSubcommands(std::vector<Subcommand>& all)
{
    // llo-load and llo-query mirror XProf's tools.
    constexpr std::string_view loadExample = "llo-load host.xplane.pb --db_path llo.db";
    all.push_back({.name = "llo-load",
        .summary = "Fill the table llo_events of a SQLite file",
        .examples = {loadExample},
        .question = Question::Vendors,
        .printsTable = false,
        .params = {lloDatabase},
        .run = runLloLoad});
    all.push_back({.name = "llo-query",
        .summary = "Query a file that llo-load filled",
        .examples = {loadExample, "llo-query --db_path llo.db --query instruction_mix"},
        .question = Question::Vendors,
        .runs = RunsTaken::None,
        .takesScope = false,
        .params = {lloDatabase, lloQuery},
        .run = runLloQuery});
    all.push_back({.name = "shape-compare",
        .summary = "Compare a TensorCast simulation with an Ascend profile, as Ascend's script does",
        .examples = {"shape-compare --tc-trace simulation.json --prof-trace kernel_details.csv --output shapes.csv"},
        .question = Question::Vendors,
        .runs = RunsTaken::None,
        .takesScope = false,
        .printsTable = false,
        .params = {simulationFile, profileFile, shapesFile},
        .run = runShapeCompare});
}

} // namespace kernlane

#include "app/cli/grammar.h"

#include "app/cli/commands.h"
#include "parsers/kinds/kind_rules.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

CLI::Option* limitTo(CLI::Option* option, const std::vector<std::string>& choices)
{
    return option->check(CLI::Validator(CLI::IsMember(choices)).description(""))
        ->type_name(fmt::format("{}", fmt::join(choices, "|")));
}

/// A flag that takes one of `values`, by the name that the model gives it.
template <class Target, class Enum>
void addChoice(CLI::App& command, const char* flag, Target& target, std::string_view (*nameOf)(Enum),
    const std::vector<Enum>& values, const char* help)
{
    std::vector<std::string> names;
    std::ranges::transform(values, std::back_inserter(names), [&](Enum value) { return std::string(nameOf(value)); });
    const auto choose = [&target, names, values](const std::string& name) {
        target = values.at(std::ranges::find(names, name) - names.begin());
    };
    limitTo(command.add_option_function<std::string>(flag, choose, help), names);
}

/// `side` is "", "base-" or "cand-". The flags of one side are left out of the help, which explains them once.
void addScopeFlags(CLI::App& command, ScopeFlags& flags, const std::string& side = "")
{
    const std::string group = side.empty() ? "Scope" : "";
    const auto add = [&](const char* name, std::optional<std::string>& value, const char* type, const char* help) {
        command
            .add_option_function<std::string>(
                "--" + side + name, [&value](const std::string& text) { value = text; }, help)
            ->type_name(type)
            ->group(group);
    };
    add("start", flags.start, "NAME[@N]", "Keep what was issued from this signpost on (@0 first, @-1 last, @all)");
    add("stop", flags.stop, "NAME[@N]", "Keep what was issued before this signpost");
    command.add_flag("--" + side + "signposts", flags.usesSignposts, "Short for --start start --stop stop")
        ->group(group);
    add("within", flags.within, "NAME[@N]", "Keep what was issued inside the ranges of this name");
    add("steps", flags.steps, "A[..B]", "Keep these steps, by the trace's own numbers");
    add("range", flags.range, "FROM..TO", "Keep what starts on the device in this range, such as 1.5ms..2s");
    add("rank", flags.ranks, "R,...", "Keep these ranks");
    add("device", flags.devices, "D,...", "Keep these devices");
    add("kind", flags.kinds, "K,...", "Keep these kinds: compute, communication, memory");
    add("filter", flags.filter, "TEXT", "Keep kernels whose name contains TEXT; /.../ is a regular expression");
    command
        .add_flag(
            "--" + side + "merge-devices", flags.mergesDevices, "One launch for each op across the chips of a mesh")
        ->group(group);
    command.add_flag("--" + side + "no-autotune", flags.noAutotune, "Leave out the trials of Triton's autotuner")
        ->group(group);
}

void addSideFlags(CLI::App& command, Options& options)
{
    command.footer("Each scope flag also exists for one side: --base-start, --cand-steps and so on.\n\n");
    addScopeFlags(command, options.baseScope, "base-");
    addScopeFlags(command, options.candidateScope, "cand-");
}

void addLoadFlags(CLI::App& command, Options& options)
{
    constexpr unsigned mostThreads = 1024;
    command.add_option("--threads", options.threads, "The most threads to use (default: every core)")
        ->check(CLI::Range(1U, mostThreads).description(""))
        ->type_name("N");
    command
        .add_option_function<std::string>(
            "--max-memory", [&options](const std::string& size) { options.maxMemory = parseMemory(size); },
            "End a load that takes the program past this, such as 8G (default: 3/4 of what is free)")
        ->type_name("SIZE");
    command.add_flag("--strict", options.isStrict, "Exit with 3 if any data was skipped, damaged or repaired");
    command
        .add_option("--launches-from", options.launchesFrom,
            "Count the slices of this category or track as launches (repeatable)")
        ->allow_extra_args(false)
        ->type_name("TEXT");
    command
        .add_option_function<std::string>(
            "--rules",
            [&options](const std::string& path) {
                options.kindRules = std::make_shared<const KindRules>(readKindRules(path));
                options.rulesFile = std::filesystem::absolute(path).lexically_normal();
            },
            "A file of rules that make kernels compute, communication or memory")
        ->type_name("FILE");
}

void addOutputFlags(CLI::App& command, Options& options)
{
    limitTo(command.add_option("--format", options.format, "Default: what the ending of -o says, else table"),
        {"table", "csv", "json", "md"})
        ->group("Output");
    command.add_option("-o,--output", options.output, "Write to this file, whole or not at all")
        ->type_name("FILE")
        ->group("Output");
    command.add_option("--top", options.top, "Keep the first N rows")
        ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""))
        ->type_name("N")
        ->group("Output");
    command.add_option("--sort", options.sort, "Sort by this column; a leading - for descending")
        ->type_name("[-]COLUMN")
        ->group("Output");
}

CLI::Option* addTraces(CLI::App& command, Options& options)
{
    return command.add_option("TRACE", options.traces, "Files, folders or archives; together they make one run")
        ->type_name("");
}

/// What the subcommands that print a table of a run's scope all take.
void addTableFlags(CLI::App& command, Options& options)
{
    addTraces(command, options)->required();
    addOutputFlags(command, options);
    addScopeFlags(command, options.scope);
}

void defineInfo(CLI::App& command, Options& options)
{
    addTraces(command, options)->required();
    addOutputFlags(command, options);
}

void defineKernels(CLI::App& command, Options& options)
{
    using enum GroupBy;
    addTableFlags(command, options);
    addChoice(command, "--by", options.groupBy, groupingName, {Kernel, Shape, Family, Op, Kind, Device, Rank, Step},
        "What a row is (default: kernel)");
}

void defineLaunches(CLI::App& command, Options& options)
{
    addTableFlags(command, options);
    CLI::Option* kernel = command.add_option("--kernel", options.kernel, "Only this kernel")->type_name("NAME");
    command.add_option("--launch", options.launch, "Only its N-th launch, from 0, with its arguments")
        ->type_name("N")
        ->needs(kernel);
}

void defineCompare(CLI::App& command, Options& options)
{
    using enum GroupBy;
    const auto addRun = [&](const char* name, std::vector<std::string>& paths, const char* help) {
        command.add_option(name, paths, help)->required()->expected(1)->allow_extra_args(false)->type_name("");
    };
    addRun("BASELINE", options.baselines, "The run to compare against");
    addRun("CANDIDATE", options.traces, "The run in question");
    addChoice(command, "--by", options.groupBy, groupingName, {Shape, OpShape, Kernel, Family, Op, Kind},
        "What is matched (default: the first of these but kind that pairs 90% of the time)");
    addChoice(command, "--per", options.per, perName, {Per::Auto, Per::Total, Per::Step, Per::Launch},
        "What figures are divided by (default: step if both sides have steps)");
    command
        .add_option("--threshold", options.threshold,
            fmt::format(
                "A change of at most this many percent is `same` (default: {})", CompareOptions().thresholdPercent))
        ->type_name("PCT");
    CLI::Option* gate = command
                            .add_option("--fail-above", options.failAbove,
                                "Exit with 1 if step time, compute time or a row that matters is slower by more than "
                                "this, beyond noise; "
                                "with 4 if that cannot be judged")
                            ->type_name("PCT");
    command.add_option("--gate-on", options.gateOn, "Judge only these: step, compute, rows (default: all)")
        ->type_name("WHAT,...")
        ->needs(gate);
    command.add_option("--summary", options.summary, "Also write the verdicts to this file, as JSON")
        ->type_name("FILE");
    addOutputFlags(command, options);
    addScopeFlags(command, options.scope);
    addSideFlags(command, options);
}

void defineSteps(CLI::App& command, Options& options)
{
    using enum BreakdownBy;
    addTableFlags(command, options);
    addChoice(command, "--by", options.breakdownBy, breakdownName, {Step, Rank, Device},
        "What a row is (default: step, of each rank)");
}

void defineOps(CLI::App& command, Options& options)
{
    using enum OpGrouping;
    addTableFlags(command, options);
    addChoice(
        command, "--by", options.opGrouping, opGroupingName, {Test, Op, Cause, Model}, "What a row is (default: test)");
    command.add_flag("--failed", options.keepsFailedOnly, "Only the tests that failed");
    command.add_option("--baseline", options.baselines, "Tell what changed since this report")
        ->type_name("REPORT")
        ->allow_extra_args(false);
}

void defineShapeCompare(CLI::App& command, Options& options)
{
    command.add_option("--tc-trace", options.simulation, "The simulator's Chrome trace")->required()->type_name("FILE");
    command.add_option("--prof-trace", options.profile, "The profile's kernel CSV")->required()->type_name("FILE");
    command.add_option("-o,--output", options.output, "The CSV to write (default: the standard output)")
        ->type_name("FILE");
}

void defineLlo(CLI::App& command, Options& options)
{
    addTableFlags(command, options);
    addChoice(command, "--by", options.lloGrouping, lloGroupingName,
        {LloGrouping::Unit, LloGrouping::Opcode, LloGrouping::Bundle, LloGrouping::Launch},
        "What a row is (default: unit)");
}

void defineLloLoad(CLI::App& command, Options& options)
{
    addTraces(command, options)->required();
    command.add_option("--db_path", options.database, "The file; its other tables are kept")
        ->required()
        ->type_name("DB");
    addScopeFlags(command, options.scope);
}

void defineLloQuery(CLI::App& command, Options& options)
{
    command.add_option("--db_path", options.database, "The file, which is only read")->required()->type_name("DB");
    command.add_option("--query", options.query, "SQL, or instruction_mix, top_pallas_primitives or longest_events")
        ->required()
        ->type_name("SQL");
    addOutputFlags(command, options);
}

void defineSql(CLI::App& command, Options& options)
{
    command.footer(
        "The tables are launches, events, signposts, tracks, sources, counters, flows, op_tests and llo_events.\n"
        "`PRAGMA table_info(launches)` lists the columns of one.\n\n");
    command.add_option("QUERY", options.query, "One statement, in SQLite's dialect")->required()->type_name("");
    addTableFlags(command, options);
    command
        .add_option("--baseline", options.baselines,
            "A second run: its tables are a.launches and so on, and TRACE's b.launches")
        ->type_name("TRACE")
        ->allow_extra_args(false);
}

void defineExport(CLI::App& command, Options& options)
{
    addTraces(command, options)->required();
    command.add_option("-o,--output", options.output, "A .sqlite, .json or .json.gz, written whole or not at all")
        ->required()
        ->type_name("FILE");
    addScopeFlags(command, options.scope);
}

void defineOpen(CLI::App& command, Options& options)
{
    addTraces(command, options)->description("Files, folders or archives, opened as if dropped on the window");
    command.add_option("--against", options.baselines, "Compare with this baseline")
        ->type_name("BASELINE")
        ->allow_extra_args(false);
    command.add_flag("--demo", options.opensDemo, "Open the built-in before/after example");
    limitTo(command.add_option("--view", options.view, "The tab to show"), {viewNames.begin(), viewNames.end()});
    command.add_option("--screenshot", options.screenshot, "Save the window as a PNG once loaded, and exit")
        ->type_name("FILE");
    command.add_option("--size", options.size, "The window's size, such as 1366x768")->type_name("WxH");
    addScopeFlags(command, options.scope);
    addSideFlags(command, options);
}

struct Definition {
    const char* name;
    const char* summary;
    void (*define)(CLI::App&, Options&);
    void (*run)(Invocation&);
    /// Commands that run on the files which packaging/CMakeLists.txt installs as examples.
    std::vector<std::string_view> example;
};

std::vector<Definition> definitions()
{
    constexpr std::string_view lloLoad = "llo-load host.xplane.pb --db_path llo.db";
    return {
        {"info", "List the files of a trace and what they hold", defineInfo, runInfo, {"info after.json.gz"}},
        {"signposts", "List the markers that a scope can be cut to", addTableFlags, runSignposts,
            {"signposts after.json.gz"}},
        {"kernels", "Total the launches, largest first", defineKernels, runKernels,
            {"kernels after.json.gz --steps 3..5 --by shape --top 20"}},
        {"launches", "List the launches in issue order", defineLaunches, runLaunches,
            {"launches after.json.gz --kernel fused_adam --launch 0 --format json"}},
        {"compare", "Compare two runs, largest change first", defineCompare, runCompare,
            {"compare before.json.gz after.json.gz --signposts --top 20"}},
        {"steps", "Give each step's elapsed, busy and idle time, and what fills it", defineSteps, runSteps,
            {"steps after.json.gz --steps 3..5"}},
        {"gaps", "List the longest idle gaps, with what the host was doing", addTableFlags, runGaps,
            {"gaps after.json.gz --top 10"}},
        {"ops", "List the tests of op-by-op reports", defineOps, runOps, {"ops op-report.json --by op"}},
        {"shape-compare", "Set a TensorCast simulation against an Ascend profile, as Ascend's script does",
            defineShapeCompare, runShapeCompare,
            {"shape-compare --tc-trace simulation.json --prof-trace kernel_details.csv --output shapes.csv"}},
        {"llo", "Total the low-level instructions of a TPU profile", defineLlo, runLlo,
            {"llo host.xplane.pb --by launch"}},
        {"llo-load", "Fill the table llo_events of a SQLite file", defineLloLoad, runLloLoad, {lloLoad}},
        {"llo-query", "Query a file that llo-load filled", defineLloQuery, runLloQuery,
            {lloLoad, "llo-query --db_path llo.db --query instruction_mix"}},
        {"sql", "Run a read-only SQL query on the scope of a trace", defineSql, runSql,
            {"sql 'SELECT kernel, max(duration_ns) FROM launches GROUP BY kernel' after.json.gz"}},
        {"export", "Write the scope of a trace as SQLite or Chrome JSON, which opens again as a trace", defineExport,
            runExport, {"export after.json.gz --steps 3 -o step3.json.gz"}},
        {"open", "Open the window; this is the default", defineOpen, nullptr,
            {"open after.json.gz --against before.json.gz --steps 3..5"}},
    };
}

} // namespace

std::vector<Subcommand> defineGrammar(CLI::App& app, Options& options)
{
    app.name("kernlane");
    app.description("A trace viewer for ML accelerators.");
    app.set_version_flag("--version", "kernlane " KERNLANE_VERSION);
    app.require_subcommand(1);

    std::vector<Subcommand> subcommands;
    for (const Definition& definition : definitions()) {
        CLI::App& command = *app.add_subcommand(definition.name, definition.summary);
        addLoadFlags(command, options);
        definition.define(command, options);
        command.footer(fmt::format(
            "{}Example:\n  kernlane {}", command.get_footer(), fmt::join(definition.example, "\n  kernlane ")));
        subcommands.push_back({&command, definition.run});
    }
    // Last, or the subcommands would inherit it.
    app.footer("`kernlane SUBCOMMAND --help` lists its flags, with an example. The examples' files are in\n"
               "share/kernlane/examples where kernlane is installed, and in examples/ where it was built.");
    return subcommands;
}

} // namespace kernlane

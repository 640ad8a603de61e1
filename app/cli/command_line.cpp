#include "app/cli/command_line.h"

#include "app/cli/commands.h"
#include "model/errors.h"
#include "model/text.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <unistd.h>

#include <iostream>

namespace kernlane {
namespace {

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
}

void addSideFlags(CLI::App& command, Options& options)
{
    addScopeFlags(command, options.baseScope, "base-");
    addScopeFlags(command, options.candidateScope, "cand-");
}

void addLoadFlags(CLI::App& command, Options& options)
{
    constexpr unsigned mostThreads = 1024;
    command.add_option("--threads", options.threads, "The most threads to use (default: every core)")
        ->check(CLI::Range(1U, mostThreads).description(""))
        ->type_name("N");
    command.add_flag("--strict", options.isStrict, "Exit with 3 if any data was skipped, damaged or mended");
}

CLI::App& addCommand(CLI::App& app, Options& options, const char* name, const char* summary, const char* example)
{
    CLI::App& command = *app.add_subcommand(name, summary);
    command.footer(fmt::format("Example:\n  kernlane {} {}", name, example));
    addLoadFlags(command, options);
    return command;
}

CLI::App& addTableCommand(CLI::App& app, Options& options, const char* name, const char* summary, const char* example)
{
    CLI::App& command = addCommand(app, options, name, summary, example);
    command.add_option("--format", options.format, "Default: what the ending of -o says, else table")
        ->check(CLI::IsMember({"table", "csv", "json", "md"}))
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
    return command;
}

CLI::Option* addTraces(CLI::App& command, Options& options)
{
    return command.add_option("TRACE", options.traces, "Files, folders or archives; together they make one run")
        ->type_name("");
}

struct Subcommand {
    const CLI::App* parser = nullptr;
    void (*run)(Invocation&) = nullptr;
};

std::vector<Subcommand> addTableCommands(CLI::App& app, Options& options)
{
    CLI::App& info = addTableCommand(app, options, "info", "List the files of a trace and what they hold", "run.zip");
    addTraces(info, options)->required();

    CLI::App& signposts
        = addTableCommand(app, options, "signposts", "List the markers that a scope can be cut to", "trace.json.gz");
    addTraces(signposts, options)->required();
    addScopeFlags(signposts, options.scope);

    CLI::App& kernels = addTableCommand(
        app, options, "kernels", "Total the launches, largest first", "trace.json.gz --steps 3..5 --by shape --top 20");
    addTraces(kernels, options)->required();
    kernels.add_option("--by", options.by, "What a row is (default: kernel)")
        ->check(CLI::IsMember({"kernel", "shape", "family", "op", "kind", "device", "rank", "step"}));
    addScopeFlags(kernels, options.scope);

    CLI::App& launches = addTableCommand(app, options, "launches", "List the launches in issue order",
        "ops.csv --kernel Matmul --launch 0 --format json");
    addTraces(launches, options)->required();
    CLI::Option* kernel = launches.add_option("--kernel", options.kernel, "Only this kernel")->type_name("NAME");
    launches.add_option("--launch", options.launch, "Only its N-th launch, from 0, with its arguments")
        ->type_name("N")
        ->needs(kernel);
    addScopeFlags(launches, options.scope);

    CLI::App& compare = addTableCommand(app, options, "compare", "Compare two runs, largest change first",
        "before.json.gz after.json.gz --within forward --top 20");
    compare.footer(
        "Each scope flag also exists for one side: --base-start, --cand-steps and so on.\n\n" + compare.get_footer());
    compare.add_option("BASELINE", options.baselines, "The run to compare against")
        ->required()
        ->expected(1)
        ->allow_extra_args(false)
        ->type_name("");
    compare.add_option("CANDIDATE", options.traces, "The run in question")
        ->required()
        ->expected(1)
        ->allow_extra_args(false)
        ->type_name("");
    compare.add_option("--by", options.by, "What is matched (default: shape if both sides have shapes, else kernel)")
        ->check(CLI::IsMember({"shape", "kernel", "family", "op", "kind"}));
    compare.add_option("--per", options.per, "What figures are divided by (default: step if both sides have steps)")
        ->check(CLI::IsMember({"auto", "total", "step", "launch"}));
    compare
        .add_option("--threshold", options.threshold, "A change of at most this many percent is `same` (default: 2)")
        ->type_name("PCT");
    compare
        .add_option("--fail-above", options.failAbove,
            "Exit with 1 if the total, or a row with 1% of the baseline's time, is slower by more than this, beyond "
            "noise")
        ->type_name("PCT");
    addScopeFlags(compare, options.scope);
    addSideFlags(compare, options);

    return {{&info, runInfo}, {&signposts, runSignposts}, {&kernels, runKernels}, {&launches, runLaunches},
        {&compare, runCompare}};
}

std::vector<Subcommand> addTimeCommands(CLI::App& app, Options& options)
{
    CLI::App& steps = addTableCommand(app, options, "steps",
        "Split each step into compute, communication, memory and idle time", "ranks/ --steps 3..5");
    addTraces(steps, options)->required();
    steps.add_option("--by", options.by, "What a row is (default: step, of each rank)")
        ->check(CLI::IsMember({"step", "rank", "device"}));
    addScopeFlags(steps, options.scope);

    CLI::App& gaps = addTableCommand(
        app, options, "gaps", "List the longest idle gaps, with what the host was doing", "trace.json.gz --top 10");
    addTraces(gaps, options)->required();
    addScopeFlags(gaps, options.scope);
    return {{&steps, runSteps}, {&gaps, runGaps}};
}

Subcommand addOpsCommand(CLI::App& app, Options& options)
{
    CLI::App& ops = addTableCommand(
        app, options, "ops", "List the tests of op-by-op reports", "reports.zip --by cause --baseline yesterday.zip");
    addTraces(ops, options)->required();
    ops.add_option("--by", options.by, "What a row is (default: test)")
        ->check(CLI::IsMember({"test", "op", "cause", "model"}));
    ops.add_flag("--failed", options.keepsFailedOnly, "Only the tests that failed");
    ops.add_option("--baseline", options.baselines, "Tell what changed since this report")
        ->type_name("REPORT")
        ->allow_extra_args(false);
    addScopeFlags(ops, options.scope);
    return {&ops, runOps};
}

Subcommand addShapeCompareCommand(CLI::App& app, Options& options)
{
    CLI::App& command = addCommand(app, options, "shape-compare",
        "Set a TensorCast simulation against an Ascend profile, as Ascend's script does",
        "--tc-trace trace.json --prof-trace kernel_details.csv --output shapes.csv");
    command.add_option("--tc-trace", options.simulation, "The simulator's Chrome trace")->required()->type_name("FILE");
    command.add_option("--prof-trace", options.profile, "The profile's kernel CSV")->required()->type_name("FILE");
    command.add_option("-o,--output", options.output, "The CSV to write (default: the standard output)")
        ->type_name("FILE");
    return {&command, runShapeCompare};
}

std::vector<Subcommand> addLloCommands(CLI::App& app, Options& options)
{
    CLI::App& llo = addTableCommand(
        app, options, "llo", "Total the low-level instructions of a TPU profile", "host.xplane.pb --by launch");
    addTraces(llo, options)->required();
    llo.add_option("--by", options.by, "What a row is (default: unit)")
        ->check(CLI::IsMember({"unit", "opcode", "bundle", "launch"}));
    addScopeFlags(llo, options.scope);

    CLI::App& load = addCommand(
        app, options, "llo-load", "Fill the table llo_events of a SQLite file", "host.xplane.pb --db_path llo.db");
    addTraces(load, options)->required();
    load.add_option("--db_path", options.database, "The file; its other tables are kept")->required()->type_name("DB");
    addScopeFlags(load, options.scope);

    CLI::App& query = addTableCommand(
        app, options, "llo-query", "Query a file that llo-load filled", "--db_path llo.db --query instruction_mix");
    query.add_option("--db_path", options.database, "The file, which is only read")->required()->type_name("DB");
    query.add_option("--query", options.query, "SQL, or instruction_mix, top_pallas_primitives or longest_events")
        ->required()
        ->type_name("SQL");
    return {{&llo, runLlo}, {&load, runLloLoad}, {&query, runLloQuery}};
}

std::vector<Subcommand> addSqlCommands(CLI::App& app, Options& options)
{
    CLI::App& sql = addTableCommand(app, options, "sql", "Run a read-only SQL query on the scope of a trace",
        "'SELECT kernel, max(duration_ns) FROM launches GROUP BY kernel' trace.json.gz");
    sql.footer(
        "The tables are launches, events, signposts, tracks, sources, counters, flows, op_tests and llo_events.\n"
        "`PRAGMA table_info(launches)` lists the columns of one.\n\n"
        + sql.get_footer());
    sql.add_option("QUERY", options.query, "One statement, in SQLite's dialect")->required()->type_name("");
    addTraces(sql, options)->required();
    sql.add_option(
           "--baseline", options.baselines, "A second run: its tables are a.launches and so on, and TRACE's b.launches")
        ->type_name("TRACE")
        ->allow_extra_args(false);
    addScopeFlags(sql, options.scope);

    CLI::App& exporting = addCommand(app, options, "export",
        "Write the scope of a trace as SQLite or Chrome JSON, which opens again as a trace",
        "trace.json.gz --steps 3 -o step3.json.gz");
    addTraces(exporting, options)->required();
    exporting.add_option("-o,--output", options.output, "A .sqlite, .json or .json.gz, written whole or not at all")
        ->required()
        ->type_name("FILE");
    addScopeFlags(exporting, options.scope);
    return {{&sql, runSql}, {&exporting, runExport}};
}

void addOpenCommand(CLI::App& app, Options& options)
{
    CLI::App& open = *app.add_subcommand("open", "Open the window; this is the default");
    open.footer("Example:\n  kernlane open after.json.gz --against before.json.gz --steps 3..5");
    addTraces(open, options)->description("Files, folders or archives, opened as if dropped on the window");
    open.add_option("--against", options.baselines, "Compare with this baseline")
        ->type_name("BASELINE")
        ->allow_extra_args(false);
    open.add_flag("--demo", options.opensDemo, "Open the built-in before/after example");
    open.add_option("--view", options.view, "The tab to show")
        ->check(CLI::IsMember(std::vector<std::string>(viewNames.begin(), viewNames.end())));
    open.add_option("--screenshot", options.screenshot, "Save the window as a PNG once loaded, and exit")
        ->type_name("FILE");
    open.add_option("--size", options.size, "The window's size, such as 1366x768")->type_name("WxH");
    addLoadFlags(open, options);
    addScopeFlags(open, options.scope);
    addSideFlags(open, options);
}

/// `kernlane trace.json` is short for `kernlane open trace.json`.
void defaultToOpen(const CLI::App& app, std::vector<std::string>& arguments)
{
    std::vector<std::string_view> names;
    for (const CLI::App* command : app.get_subcommands({})) {
        names.emplace_back(command->get_name());
    }
    const std::string first = arguments.empty() ? "" : arguments.front();
    if (std::ranges::count(names, first) > 0 || first == "-h" || first == "--help" || first == "--version") {
        return;
    }
    std::error_code ignored;
    if (!first.empty() && first.find_first_of("./") == std::string::npos && !first.starts_with('-')
        && !std::filesystem::exists(first, ignored)) {
        throw UsageError(fmt::format(
            "\"{}\" is neither a subcommand nor a file. The subcommands are {}.", first, nearestNames(first, names)));
    }
    // Flags may stand before the subcommand.
    const auto named = first.starts_with('-') ? std::ranges::find_first_of(arguments, names) : arguments.end();
    if (named != arguments.end()) {
        std::rotate(arguments.begin(), named, std::next(named));
    } else {
        arguments.insert(arguments.begin(), "open");
    }
}

ExitCode parseAndRun(std::vector<std::string> arguments, const Console& console, const WindowOpener& openWindow)
{
    CLI::App app("A trace viewer for ML accelerators.", "kernlane");
    app.set_version_flag("--version", "kernlane " KERNLANE_VERSION);
    app.require_subcommand(1);
    Options options;
    std::vector<Subcommand> subcommands = addTableCommands(app, options);
    std::ranges::copy(addTimeCommands(app, options), std::back_inserter(subcommands));
    subcommands.push_back(addOpsCommand(app, options));
    subcommands.push_back(addShapeCompareCommand(app, options));
    std::ranges::copy(addLloCommands(app, options), std::back_inserter(subcommands));
    std::ranges::copy(addSqlCommands(app, options), std::back_inserter(subcommands));
    addOpenCommand(app, options);
    app.footer("`kernlane SUBCOMMAND --help` lists its flags.");

    defaultToOpen(app, arguments);
    const std::string name = arguments.front();
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        app.exit(request, console.out, console.err);
        return ExitCode::Done;
    } catch (const CLI::ParseError& error) {
        throw UsageError(fmt::format("{}. See `kernlane {} --help`.", error.what(), name));
    }

    for (const Subcommand& subcommand : subcommands) {
        if (subcommand.parser->parsed()) {
            Invocation invocation(options, console);
            subcommand.run(invocation);
            return invocation.exitCode();
        }
    }
    return openWindow(openRequestOf(options));
}

} // namespace

Console standardConsole()
{
    const char* const noColour = std::getenv("NO_COLOR"); // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    const bool wantsColour = noColour == nullptr || *noColour == '\0';
    return {std::cout, std::cerr, wantsColour && isatty(STDOUT_FILENO) != 0, isatty(STDERR_FILENO) != 0};
}

ExitCode runCommandLine(std::vector<std::string> arguments, const Console& console, const WindowOpener& openWindow)
{
    const auto fail = [&](std::string_view message, ExitCode code) {
        console.err << "kernlane: " << printable(message) << '\n';
        return code;
    };
    try {
        return parseAndRun(std::move(arguments), console, openWindow);
    } catch (const UsageError& error) {
        return fail(error.what(), ExitCode::Usage);
    } catch (const std::bad_alloc&) {
        return fail("there is not enough memory. Narrow the scope or close other programs.", ExitCode::InputOrOutput);
    } catch (const std::exception& error) {
        return fail(error.what(), ExitCode::InputOrOutput);
    }
}

} // namespace kernlane

#include "app/cli/command_line.h"

#include "app/cli/grammar.h"
#include "app/cli/subcommands.h"
#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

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
    // Flags may come before the subcommand.
    const auto named = first.starts_with('-') ? std::ranges::find_first_of(arguments, names) : arguments.end();
    if (named != arguments.end()) {
        std::rotate(arguments.begin(), named, std::next(named));
    } else {
        arguments.insert(arguments.begin(), "open");
    }
}

OpenRequest openRequestOf(const Options& options)
{
    if (!options.baselines.empty() && options.traces.empty()) {
        throw UsageError("--against needs a trace to compare: kernlane open CANDIDATE --against BASELINE.");
    }
    OpenRequest request = options.window;
    request.paths = {options.traces.begin(), options.traces.end()};
    request.baselinePaths = {options.baselines.begin(), options.baselines.end()};
    request.scope = options.scopeWith(options.candidateFilters);
    request.baselineScope = options.scopeWith(options.baseFilters);
    request.load = options.load;
    request.choices = options.choices;
    return request;
}

ExitCode parseAndRun(std::vector<std::string> arguments, const Console& console, const WindowOpener& openWindow)
{
    CLI::App app;
    Options options;
    defineGrammar(app, options);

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

    for (const Subcommand& subcommand : subcommands()) {
        if (app.got_subcommand(std::string(subcommand.name))) {
            // An existing file may be a trace, which is the graver error and is known only after the load.
            if (std::error_code ignored; subcommand.printsTable && !std::filesystem::exists(options.output, ignored)) {
                checkEndingOfTable(options.output);
            }
            const std::shared_ptr<void> limit = limitThreads(options.load.threads);
            Invocation invocation(options, console);
            subcommand.run(invocation);
            return invocation.exitCode();
        }
    }
    return openWindow(openRequestOf(options));
}

} // namespace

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

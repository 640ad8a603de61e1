#include "app/cli/grammar.h"

#include "app/cli/subcommands.h"
#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/scope/filters.h"
#include "parsers/kinds/kind_rules.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace kernlane {
namespace {

/// Accepts "500M", "1.5GB" or "2GiB", all in powers of 1,024.
std::uint64_t parseMemory(std::string_view text)
{
    constexpr std::array<std::string_view, 4> units{"k", "m", "g", "t"};
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string unit = lowered(trimmed(text.substr(digits)));
    double bytes = parseReal(text.substr(0, digits)).value_or(0);
    for (const std::string_view letter : units) {
        bytes *= 1024;
        const bool isUnit = unit.starts_with(letter) && std::string_view("ib").ends_with(unit.substr(1));
        if (isUnit && bytes >= 1 && bytes < 0x1p63) {
            return static_cast<std::uint64_t>(bytes);
        }
    }
    throw UsageError(fmt::format("--max-memory takes a size such as 500M or 1.5G, and not \"{}\".", text));
}

std::pair<int, int> parseWindowSize(std::string_view text)
{
    const std::vector<std::string_view> sides = split(text, 'x');
    const std::int64_t width = parseInteger(sides.front()).value_or(0);
    const std::int64_t height = parseInteger(sides.back()).value_or(0);
    constexpr std::int64_t longestSide = 16'384;
    if (sides.size() != 2 || std::min(width, height) < 1 || std::max(width, height) > longestSide) {
        throw UsageError(fmt::format("\"{}\" is not a size in pixels, such as 1366x768.", text));
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

CLI::Option* limitTo(CLI::Option* option, const std::vector<std::string>& choices)
{
    return option->check(CLI::Validator(CLI::IsMember(choices)).description(""))
        ->type_name(fmt::format("{}", fmt::join(choices, "|")));
}

/// A flag with no `valueName` is a switch, which stores an empty text.
CLI::Option* addFlag(CLI::App& command, const std::string& flag, const std::string& valueName, const std::string& help,
    const std::function<void(const std::string&)>& store)
{
    if (valueName.empty() && flag.starts_with('-')) {
        return command.add_flag_callback(flag, [store] { store(""); }, help);
    }
    return command.add_option_function<std::string>(flag, store, help)->type_name(valueName);
}

/// `side` is "", "base-" or "cand-". The help hides the prefixed flags, and explains the prefixes in its footer.
void addScopeFlags(CLI::App& command, FilterTexts& texts, const std::string& side = "")
{
    const std::string group = side.empty() ? "Scope" : "";
    for (const ScopeFilter& filter : scopeFilters()) {
        const std::string flag = fmt::format("--{}{}", side, filter.name);
        const auto store = [&texts, &filter](const std::string& text) { texts[filter.name] = text; };
        addFlag(command, flag, std::string(filter.valueName), std::string(filter.help), store)->group(group);
    }
    const auto useSignposts = [&texts] { texts.insert({{"start", "start"}, {"stop", "stop"}}); };
    command
        .add_flag_callback("--" + side + "signposts", useSignposts,
            "Keep what lies between the signposts named start and stop, like --start start --stop stop")
        ->group(group);
}

void addSideFlags(CLI::App& command, Options& options)
{
    command.footer("To apply a scope flag to only one run, prefix it with base- or cand-, as in --base-start or "
                   "--cand-steps.\n\n");
    addScopeFlags(command, options.baseFilters, "base-");
    addScopeFlags(command, options.candidateFilters, "cand-");
}

void addLoadFlags(CLI::App& command, Options& options)
{
    constexpr unsigned maxThreads = 1024;
    command.add_option("--threads", options.load.threads, "Use at most N threads (default: one for each core)")
        ->check(CLI::Range(1U, maxThreads).description(""))
        ->type_name("N");
    addFlag(command, "--max-memory", "SIZE",
        "Stop loading if the program needs more memory than SIZE, such as 8G (default: 3/4 of the free memory)",
        [&options](const std::string& size) { options.load.maxMemory = parseMemory(size); });
    command.add_flag(
        "--strict", options.load.isStrict, "Exit with code 3 if any data was skipped, damaged or repaired");
    command
        .add_option("--launches-from", options.choices.launchesFrom,
            "Count the slices of this category or track as launches (repeatable)")
        ->allow_extra_args(false)
        ->type_name("TEXT");
    command
        .add_option_function<std::vector<std::string>>(
            "--capture",
            [&options](const std::vector<std::string>& paths) {
                for (const std::string& path : paths) {
                    if (path.empty()) {
                        throw UsageError("--capture needs a path, and the one given is empty.");
                    }
                    options.choices.captures.push_back(std::filesystem::absolute(path).lexically_normal());
                }
            },
            "Take the ops of kernels that a CUDA or HIP graph replays from this capture trace or folder (repeatable)")
        ->allow_extra_args(false)
        ->type_name("PATH");
    addFlag(command, "--rules", "FILE", "Classify kernels as compute, communication or memory by the rules in FILE",
        [&options](const std::string& path) {
            options.kindRules = std::make_shared<const KindRules>(readKindRules(path));
            options.choices.rulesFile = std::filesystem::absolute(path).lexically_normal();
        });
}

void addOutputFlags(CLI::App& command, Options& options)
{
    std::vector<std::string> formats{"table", "csv", "json", "md"};
    formats.insert(formats.end(), command.get_name() == "tree" ? 1 : 0, "folded");
    limitTo(command.add_option("--format", options.format,
                "Write in this format (default: chosen by the extension of -o, or else table)"),
        formats)
        ->group("Output");
    command.add_option("-o,--output", options.output, "Write to FILE, which is replaced only if the write succeeds")
        ->type_name("FILE")
        ->group("Output");
    command.add_option("--top", options.top, "Keep only the first N rows")
        ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""))
        ->type_name("N")
        ->group("Output");
    command.add_option("--sort", options.sort, "Sort by COLUMN. Put - before the name for descending order")
        ->type_name("[-]COLUMN")
        ->group("Output");
}

CLI::Option* addTraces(CLI::App& command, Options& options)
{
    return command.add_option("TRACE", options.traces, "Read these files, folders or archives together as one run")
        ->type_name("");
}

void addParam(CLI::App& command, Options& options, const Param& param)
{
    const bool isOutput = param.name == "output";
    const bool isOperand = std::isupper(param.name.front()) != 0;
    const std::string flag = fmt::format("{}{}{}", isOutput ? "-o," : "", isOperand ? "" : "--", param.name);
    const std::string help = param.defaultValue.empty()
        ? std::string(param.help)
        : fmt::format("{} (default: {})", param.help, param.defaultValue);
    const auto store = [&options, param, isOutput](const std::string& text) {
        options.params.set(param, text);
        options.output = isOutput ? text : options.output;
    };
    CLI::Option* option = addFlag(command, flag, valueSyntax(param), help, store)->required(param.isRequired);
    if (!param.needs.empty()) {
        option->needs("--" + std::string(param.needs));
    }
}

void addRuns(CLI::App& command, Options& options, const Subcommand& subcommand)
{
    const RunsTaken runs = subcommand.runs;
    if (runs == RunsTaken::Pair) {
        const auto addRun = [&](const char* name, std::vector<std::string>& paths, const char* help) {
            command.add_option(name, paths, help)->required()->expected(1)->allow_extra_args(false)->type_name("");
        };
        addRun("BASELINE", options.baselines, "Compare against this file, folder or archive");
        addRun("CANDIDATE", options.traces, "Look for changes in this file, folder or archive");
        addSideFlags(command, options);
    } else if (runs == RunsTaken::Series) {
        command
            .add_option(
                "RUN", options.traces, "Read each file, folder or archive as one run. The first is the baseline")
            ->required()
            ->type_name("");
    } else if (runs != RunsTaken::None) {
        addTraces(command, options)->required();
    }
    if (runs == RunsTaken::OptionalBaseline) {
        command
            .add_option(std::string(subcommand.baselineFlag), options.baselines,
                "Load TRACE as a second run to compare against")
            ->type_name("TRACE")
            ->allow_extra_args(false);
    }
}

std::string questionText(Question question)
{
    constexpr std::array texts{"What should I look at first", "Where does the time go",
        "Why is it slow, and how fast could it be", "What changed between runs",
        "What is in the file, and how do I get it out", "What does one vendor's format add"};
    return texts.at(static_cast<std::size_t>(question));
}

/// Ends each heading of the subcommands with a question mark, where CLI11 puts a colon.
class HelpFormatter : public CLI::Formatter {
public:
    std::string make_subcommands(const CLI::App* app, CLI::AppFormatMode mode) const override
    {
        return boost::replace_all_copy(CLI::Formatter::make_subcommands(app, mode), ":\n", "?\n");
    }
};

void addExamples(CLI::App& command, const std::vector<std::string_view>& examples)
{
    command.footer(
        fmt::format("{}Example:\n  kernlane {}", command.get_footer(), fmt::join(examples, "\n  kernlane ")));
}

void addSubcommand(CLI::App& app, Options& options, const Subcommand& subcommand)
{
    CLI::App& command = *app.add_subcommand(std::string(subcommand.name), std::string(subcommand.summary));
    command.group(questionText(subcommand.question));
    command.footer(subcommand.notes);
    addLoadFlags(command, options);
    for (const Param& param : subcommand.params) {
        addParam(command, options, param);
    }
    addRuns(command, options, subcommand);
    if (subcommand.printsTable) {
        addOutputFlags(command, options);
    }
    if (subcommand.takesScope) {
        addScopeFlags(command, options.filters);
    }
    addExamples(command, subcommand.examples);
}

void addOpen(CLI::App& app, Options& options)
{
    CLI::App& command = *app.add_subcommand("open", "Open the window. This is the default subcommand");
    command.group(questionText(Question::WhatFirst));
    OpenRequest& window = options.window;
    addLoadFlags(command, options);
    addTraces(command, options)
        ->description("Open these files, folders or archives as if they were dropped on the window");
    command.add_option("--against", options.baselines, "Compare the traces with this baseline")
        ->type_name("BASELINE")
        ->allow_extra_args(false);
    command.add_flag("--demo", window.opensDemo, "Open the built-in before/after example");
    limitTo(command.add_option(
                "--example", window.example, "Open the built-in example of two LLM serving runs, or of four ranks"),
        {"serving", "ranks"});
    const std::vector<std::string_view> pages = pageNames();
    limitTo(command.add_option("--view", window.page, "Show this tab first"), {pages.begin(), pages.end()});
    addFlag(command, "--screenshot", "FILE", "Save the window as a PNG file once the traces are loaded, and exit",
        [&window](const std::string& path) { window.screenshot = path; });
    addFlag(command, "--size", "WxH", "Set the window's size in pixels, such as 1366x768",
        [&window](const std::string& size) { window.size = parseWindowSize(size); });
    addScopeFlags(command, options.filters);
    addSideFlags(command, options);
    addExamples(command, {"open after.json.gz --against before.json.gz --steps 3..5"});
}

} // namespace

void defineGrammar(CLI::App& app, Options& options)
{
    app.name("kernlane");
    app.description("A trace viewer for ML accelerators.");
    app.set_version_flag("--version", "kernlane " KERNLANE_VERSION);
    app.require_subcommand(1);
    addOpen(app, options);
    for (const Subcommand& subcommand : subcommands()) {
        addSubcommand(app, options, subcommand);
    }
    // The formatter and the footer are set last, because subcommands that are added later would inherit them.
    app.formatter(std::make_shared<HelpFormatter>());
    app.get_formatter()->column_width(18);
    app.footer(
        "`kernlane SUBCOMMAND --help` lists a subcommand's flags and gives an example. The example files are in\n"
        "share/kernlane/examples of an installation, and in examples/ of a build folder.");
}

} // namespace kernlane

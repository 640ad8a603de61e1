#include "app/cli/reference/syntax.h"

#include "app/cli/grammar.h"
#include "model/base/text.h"

namespace kernlane {
namespace {

FlagSyntax flagSyntax(const CLI::Option& option)
{
    FlagSyntax flag{.value = option.get_items_expected_max() > 0 ? option.get_type_name() : "",
        .help = option.get_description(),
        .group = option.get_group(),
        .isRequired = option.get_required()};
    for (const std::string& name : option.get_snames()) {
        flag.names.push_back("-" + name);
    }
    for (const std::string& name : option.get_lnames()) {
        flag.names.push_back("--" + name);
    }
    return flag;
}

OperandSyntax operandSyntax(const CLI::Option& option)
{
    const std::string usage = option.get_name() + (option.get_expected_max() > 1 ? "..." : "");
    return {option.get_required() ? usage : "[" + usage + "]", option.get_description()};
}

CommandSyntax commandSyntax(const CLI::App& parser)
{
    CommandSyntax command{
        .name = parser.get_name(), .summary = parser.get_description(), .footer = parser.get_footer()};
    for (const CLI::Option* option : parser.get_options()) {
        if (option->get_positional()) {
            command.operands.push_back(operandSyntax(*option));
        } else {
            command.flags.push_back(flagSyntax(*option));
        }
    }
    return command;
}

} // namespace

std::vector<std::string_view> FlagSyntax::choices() const
{
    return contains(value, "|") ? split(value, '|') : std::vector<std::string_view>();
}

bool FlagSyntax::takesPath() const
{
    constexpr std::array<std::string_view, 5> paths{"FILE", "DB", "TRACE", "REPORT", "BASELINE"};
    return std::ranges::count(paths, value) > 0;
}

ProgramSyntax programSyntax()
{
    CLI::App app;
    Options options;
    const std::vector<Subcommand> subcommands = defineGrammar(app, options);
    ProgramSyntax syntax{.version = app.version(), .program = commandSyntax(app)};
    for (const Subcommand& subcommand : subcommands) {
        syntax.subcommands.push_back(commandSyntax(*subcommand.parser));
    }
    return syntax;
}

} // namespace kernlane

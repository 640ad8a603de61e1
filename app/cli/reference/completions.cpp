#include "app/cli/reference/completions.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace kernlane {
namespace {

constexpr std::string_view bashTemplate = R"sh(# bash completion for kernlane. An empty reply falls back on paths.
_kernlane() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD - 1]}} subcommand='' word words=''
    # bash cuts --by=shape into three words.
    [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD - 2]}}
    [[ $current == = ]] && current=''
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case $word in {namesAsPattern}) subcommand=$word; break ;; esac
    done

    case "${{subcommand:-open}} $flag" in
{valueCases}    *)
        if [[ $current == -* ]]; then
            case ${{subcommand:-open}} in
{flagCases}            esac
            ((COMP_CWORD == 1)) && words+=' --version'
        elif ((COMP_CWORD == 1)); then
            words='{names}'
        fi
        ;;
    esac
    read -r -d '' -a COMPREPLY < <(compgen -W "$words" -- "$current")
    return 0
}}
complete -o default -F _kernlane kernlane
)sh";

constexpr std::string_view zshTemplate = R"sh(#compdef kernlane

local subcommand=open
local -a subcommands=(
{summaries})

if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _alternative 'subcommands:subcommand:{{_describe subcommand subcommands}}' 'files:trace:_files'
    return
elif ((CURRENT > 2)) && [[ $words[2] == ({namesAsPattern}) ]]; then
    subcommand=$words[2]
    shift words
    ((CURRENT--))
fi

case $subcommand in
{cases}esac
)sh";

std::string subcommandNames(const ProgramSyntax& syntax, std::string_view separator)
{
    std::vector<std::string_view> names;
    names.reserve(syntax.subcommands.size());
    for (const CommandSyntax& command : syntax.subcommands) {
        names.emplace_back(command.name);
    }
    return fmt::format("{}", fmt::join(names, separator));
}

std::string bashValueAction(const FlagSyntax& flag)
{
    if (flag.takesPath()) {
        return "";
    }
    return flag.choices().empty() ? "compopt +o default" : fmt::format("words='{}'", fmt::join(flag.choices(), " "));
}

/// For a field of a specification, inside single quotes.
std::string zshField(std::string text)
{
    for (const std::string special : {"\\", "[", "]", ":"}) {
        boost::replace_all(text, special, "\\" + special);
    }
    boost::replace_all(text, "'", "'\\''");
    return text;
}

std::string zshSpecification(const FlagSyntax& flag, const std::string& name)
{
    if (flag.value.empty()) {
        return fmt::format("'{}[{}]'", name, zshField(flag.help));
    }
    std::string action = flag.takesPath() ? "_files" : " ";
    if (!flag.choices().empty()) {
        action = fmt::format("({})", fmt::join(flag.choices(), " "));
    }
    return fmt::format("'{}{}[{}]:{}:{}'", name, name.starts_with("--") ? "=" : "+", zshField(flag.help),
        zshField(flag.value), action);
}

} // namespace

std::string bashCompletion(const ProgramSyntax& syntax)
{
    std::string valueCases;
    std::string flagCases;
    for (const CommandSyntax& command : syntax.subcommands) {
        std::vector<std::string_view> names;
        for (const FlagSyntax& flag : command.flags) {
            for (const std::string& name : flag.names) {
                names.emplace_back(name);
                if (!flag.value.empty()) {
                    valueCases += fmt::format("    '{} {}') {} ;;\n", command.name, name, bashValueAction(flag));
                }
            }
        }
        flagCases += fmt::format("            {}) words='{}' ;;\n", command.name, fmt::join(names, " "));
    }
    return fmt::format(bashTemplate, fmt::arg("names", subcommandNames(syntax, " ")),
        fmt::arg("namesAsPattern", subcommandNames(syntax, "|")), fmt::arg("valueCases", valueCases),
        fmt::arg("flagCases", flagCases));
}

std::string zshCompletion(const ProgramSyntax& syntax)
{
    std::string summaries;
    std::string cases;
    for (const CommandSyntax& command : syntax.subcommands) {
        summaries += fmt::format("    '{}:{}'\n", command.name, zshField(command.summary));
        cases += fmt::format("{})\n    _arguments", command.name);
        for (const FlagSyntax& flag : command.flags) {
            for (const std::string& name : flag.names) {
                cases += " \\\n        " + zshSpecification(flag, name);
            }
        }
        cases += command.operands.empty() ? "\n    ;;\n" : " \\\n        '*:trace:_files'\n    ;;\n";
    }
    return fmt::format(zshTemplate, fmt::arg("summaries", summaries),
        fmt::arg("namesAsPattern", subcommandNames(syntax, "|")), fmt::arg("cases", cases));
}

} // namespace kernlane

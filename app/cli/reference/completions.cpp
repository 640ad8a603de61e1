#include "app/cli/reference/reference.h"
#include "model/base/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace kernlane {
namespace {

constexpr std::string_view bashTemplate
    = R"sh(# bash completion for kernlane. If there is no match, bash completes paths.
_kernlane() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD - 1]}} subcommand='' word words=''
    # bash splits --by=shape into three words.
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

std::string subcommandNames(const CLI::App& app, std::string_view separator)
{
    std::vector<std::string> names;
    std::ranges::transform(app.get_subcommands({}), std::back_inserter(names), &CLI::App::get_name);
    return fmt::format("{}", fmt::join(names, separator));
}

bool isPathValue(std::string_view value)
{
    return value == "FILE" || value == "DB" || value == "TRACE" || value == "BASELINE";
}

std::string bashValueAction(const std::string& value)
{
    if (contains(value, "|")) {
        return fmt::format("words='{}'", fmt::join(split(value, '|'), " "));
    }
    return isPathValue(value) ? "" : "compopt +o default";
}

/// Escapes text for one field of a single-quoted specification for zsh's `_arguments`.
std::string zshField(std::string text)
{
    for (const std::string special : {"\\", "[", "]", ":"}) {
        boost::replace_all(text, special, "\\" + special);
    }
    boost::replace_all(text, "'", "'\\''");
    return text;
}

std::string zshSpecification(const CLI::Option& flag, const std::string& name)
{
    const std::string help = zshField(flag.get_description());
    const std::string value = flagValueName(flag);
    if (value.empty()) {
        return fmt::format("'{}[{}]'", name, help);
    }
    std::string action = isPathValue(value) ? "_files" : " ";
    if (contains(value, "|")) {
        action = fmt::format("({})", fmt::join(split(value, '|'), " "));
    }
    return fmt::format("'{}{}[{}]:{}:{}'", name, name.starts_with("--") ? "=" : "+", help, zshField(value), action);
}

} // namespace

std::string bashCompletion(const CLI::App& app)
{
    std::string valueCases;
    std::string flagCases;
    for (const CLI::App* command : app.get_subcommands({})) {
        std::vector<std::string> names;
        for (const CLI::Option* flag : flagsIn(*command)) {
            for (const std::string& name : flagNames(*flag)) {
                names.push_back(name);
                if (const std::string value = flagValueName(*flag); !value.empty()) {
                    valueCases
                        += fmt::format("    '{} {}') {} ;;\n", command->get_name(), name, bashValueAction(value));
                }
            }
        }
        flagCases += fmt::format("            {}) words='{}' ;;\n", command->get_name(), fmt::join(names, " "));
    }
    return fmt::format(bashTemplate, fmt::arg("names", subcommandNames(app, " ")),
        fmt::arg("namesAsPattern", subcommandNames(app, "|")), fmt::arg("valueCases", valueCases),
        fmt::arg("flagCases", flagCases));
}

std::string zshCompletion(const CLI::App& app)
{
    std::string summaries;
    std::string cases;
    for (const CLI::App* command : app.get_subcommands({})) {
        summaries += fmt::format("    '{}:{}'\n", command->get_name(), zshField(command->get_description()));
        cases += fmt::format("{})\n    _arguments", command->get_name());
        for (const CLI::Option* flag : flagsIn(*command)) {
            for (const std::string& name : flagNames(*flag)) {
                cases += " \\\n        " + zshSpecification(*flag, name);
            }
        }
        cases += operandsIn(*command).empty() ? "\n    ;;\n" : " \\\n        '*:trace:_files'\n    ;;\n";
    }
    return fmt::format(zshTemplate, fmt::arg("summaries", summaries),
        fmt::arg("namesAsPattern", subcommandNames(app, "|")), fmt::arg("cases", cases));
}

} // namespace kernlane

#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

namespace kernlane {

// The man page and the completions are generated from the parser itself, so they always agree with the program.

/// Returns kernlane(1), in roff.
std::string manPage(const CLI::App& app);
/// The completion scripts complete subcommands, flags, the choices of a flag, and paths.
std::string bashCompletion(const CLI::App& app);
std::string zshCompletion(const CLI::App& app);

inline std::vector<const CLI::Option*> flagsIn(const CLI::App& command)
{
    return command.get_options([](const CLI::Option* option) { return !option->get_positional(); });
}

inline std::vector<const CLI::Option*> operandsIn(const CLI::App& command)
{
    return command.get_options(&CLI::Option::get_positional);
}

/// The flag's names with their dashes, the short name first.
inline std::vector<std::string> flagNames(const CLI::Option& flag)
{
    std::vector<std::string> names;
    for (const std::string& name : flag.get_snames()) {
        names.push_back("-" + name);
    }
    for (const std::string& name : flag.get_lnames()) {
        names.push_back("--" + name);
    }
    return names;
}

/// The placeholder for the flag's value, such as "FILE" or "csv|json". It is empty for a switch.
inline std::string flagValueName(const CLI::Option& flag)
{
    return flag.get_items_expected_max() > 0 ? flag.get_type_name() : "";
}

} // namespace kernlane

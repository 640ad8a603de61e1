#pragma once

#include <string>
#include <vector>

namespace kernlane {

struct FlagSyntax {
    /// With their dashes, the short one first.
    std::vector<std::string> names;
    /// What stands for its value, such as "FILE" or "csv|json". Empty if it takes none.
    std::string value;
    std::string help;
    /// The heading under which the help lists it. Empty if the help leaves it out.
    std::string group;
    bool isRequired = false;

    /// Empty unless the value is one of a few words.
    [[nodiscard]] std::vector<std::string_view> choices() const;
    [[nodiscard]] bool takesPath() const;
};

struct OperandSyntax {
    /// Such as "QUERY" or "[TRACE...]".
    std::string usage;
    std::string help;
};

struct CommandSyntax {
    std::string name;
    std::string summary;
    std::vector<OperandSyntax> operands;
    std::vector<FlagSyntax> flags;
    /// Sentences, and commands on indented lines.
    std::string footer;
};

struct ProgramSyntax {
    /// With the program's name.
    std::string version;
    CommandSyntax program;
    std::vector<CommandSyntax> subcommands;
};

/// Read from the parser itself, so that what is written from it cannot drift.
ProgramSyntax programSyntax();

} // namespace kernlane

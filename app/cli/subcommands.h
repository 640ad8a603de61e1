#pragma once

#include "app/cli/invocation.h"

namespace kernlane {

/// What a subcommand takes and does. Most are made from a Report; the others write files or run SQL.
struct Subcommand {
    std::string_view name;
    std::string_view summary;
    /// The help prints these notes after the flags.
    std::string notes;
    std::vector<std::string_view> examples;
    Question question = Question::WhatIsInTheFile;
    RunsTaken runs = RunsTaken::One;
    bool takesScope = true;
    /// Whether the subcommand takes --format, -o, --top and --sort.
    bool printsTable = true;
    /// The flag with which a subcommand that takes an optional baseline is given one.
    std::string_view baselineFlag = "--baseline";
    /// A parameter whose name is in capitals is an operand.
    std::vector<Param> params;
    std::function<void(Invocation&)> run;
};

/// Every subcommand but `open`, in the order of their questions.
std::vector<Subcommand> subcommands();

/// Adds `report`, which writes the HTML page.
void addShareSubcommand(std::vector<Subcommand>& all);
/// Adds `sql` and `export`.
void addDataSubcommands(std::vector<Subcommand>& all);
/// Adds the subcommands that stand in for a vendor's own tools.
void addVendorSubcommands(std::vector<Subcommand>& all);
/// Adds the regression gate, the Markdown report and the JSON summary to the `compare` subcommand.
void addGateTo(Subcommand& compare, const Report& report);

} // namespace kernlane

#pragma once

#include "app/cli/invocation.h"

#include <CLI/CLI.hpp>

namespace kernlane {

struct Subcommand {
    const CLI::App* parser = nullptr;
    /// Null for `open`, which is the window's to run.
    void (*run)(Invocation&) = nullptr;
};

/// Gives `app` every subcommand and flag, which fill `options`. The help, the man page and the shell completions are
/// all made from these definitions.
std::vector<Subcommand> defineGrammar(CLI::App& app, Options& options);

} // namespace kernlane

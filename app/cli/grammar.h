#pragma once

#include "app/cli/options.h"

#include <CLI/CLI.hpp>

namespace kernlane {

/// Adds every subcommand and flag to `app`, and parsing then fills `options`. The help, the man page and the shell
/// completions are all generated from `app`.
void defineGrammar(CLI::App& app, Options& options);

} // namespace kernlane

#pragma once

#include "app/cli/console.h"
#include "app/open_request.h"

#include <functional>

namespace kernlane {

using WindowOpener = std::function<ExitCode(const OpenRequest&)>;

/// Runs the subcommand that `arguments` name, which lack the program's name. With none, it opens the window. Every
/// failure ends in a message and an exit code.
ExitCode runCommandLine(std::vector<std::string> arguments, const Console& console, const WindowOpener& openWindow);

} // namespace kernlane

#pragma once

#include "app/cli/console.h"
#include "app/open_request.h"

#include <functional>

namespace kernlane {

using WindowOpener = std::function<ExitCode(const OpenRequest&)>;

/// Runs the subcommand that `arguments` name, or opens the window if they name none. `arguments` do not include the
/// program's name. Every failure ends in a message and an exit code.
ExitCode runCommandLine(std::vector<std::string> arguments, const Console& console, const WindowOpener& openWindow);

} // namespace kernlane

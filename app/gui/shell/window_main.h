#pragma once

#include "app/open_request.h"

namespace kernlane {

/// Shows the window until it is closed, or until the screenshot is saved. Throws UsageError if there is no display.
/// For a screenshot it also throws if a trace or its scope is at fault, as the other subcommands do.
ExitCode runWindow(const OpenRequest& request);

} // namespace kernlane

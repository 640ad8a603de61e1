#pragma once

#include "app/open_request.h"

namespace kernlane {

/// Shows the window until it is closed, or until the screenshot is saved. Throws UsageError if there is no display.
/// A screenshot also throws for an unreadable trace or an invalid scope, as the other subcommands do.
ExitCode runWindow(const OpenRequest& request);

} // namespace kernlane

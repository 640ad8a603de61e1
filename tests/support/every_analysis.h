#pragma once

#include "parsers/loading/loader.h"

namespace kernlane::test {

/// Runs the analyses of the subcommands and the window on the loaded files, and discards the results. Only errors that
/// have a message for the user are caught.
void runEveryAnalysis(LoadResult& loaded);

} // namespace kernlane::test

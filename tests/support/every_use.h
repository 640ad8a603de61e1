#pragma once

#include "parsers/loading/loader.h"

namespace kernlane::test {

/// Does with the loaded files what the subcommands and the window do, and drops the results. Only errors that have a
/// message for the user are caught.
void putToEveryUse(LoadResult& loaded);

} // namespace kernlane::test

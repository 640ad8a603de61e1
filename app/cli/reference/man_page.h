#pragma once

#include "app/cli/reference/syntax.h"

namespace kernlane {

/// kernlane(1), in roff.
std::string manPage(const ProgramSyntax& syntax);

} // namespace kernlane

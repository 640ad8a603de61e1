#pragma once

#include "app/cli/reference/syntax.h"

namespace kernlane {

// Each completes subcommands, their flags, the words that a flag takes, and paths.

std::string bashCompletion(const ProgramSyntax& syntax);
std::string zshCompletion(const ProgramSyntax& syntax);

} // namespace kernlane

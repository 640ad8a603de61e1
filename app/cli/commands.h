#pragma once

#include "app/cli/invocation.h"

namespace kernlane {

// The subcommands that need no window. Each throws on failure.

void runInfo(Invocation& invocation);
void runSignposts(Invocation& invocation);
void runKernels(Invocation& invocation);
void runLaunches(Invocation& invocation);
void runCompare(Invocation& invocation);
void runSteps(Invocation& invocation);
void runGaps(Invocation& invocation);
void runOps(Invocation& invocation);
void runLlo(Invocation& invocation);
void runLloLoad(Invocation& invocation);
void runLloQuery(Invocation& invocation);
void runSql(Invocation& invocation);
void runExport(Invocation& invocation);
void runShapeCompare(Invocation& invocation);

} // namespace kernlane

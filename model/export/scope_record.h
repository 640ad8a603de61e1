#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// What an export must record for one Source so that it opens with the selection's steps and gaps. Nothing if the
/// Source is an older export, which does not tell when the launches that it lacks ran.
std::optional<ExportedScope> recordScope(const Selection& selection, std::uint32_t source);

/// The steps of the Source's process that are in scope, or that a gap or a signpost in scope can lie in.
std::vector<const StepTime*> stepsAroundScope(const Selection& selection, std::uint32_t source);

} // namespace kernlane

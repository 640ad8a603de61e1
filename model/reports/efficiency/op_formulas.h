#pragma once

#include "model/reports/efficiency/op_inputs.h"
#include "model/reports/efficiency/op_model.h"

namespace kernlane {

/// Gives the work of one call of a PyTorch op, or throws NoFigure. Its bytes are not a number if a type is unknown.
using Formula = Work (*)(const OpInputs& in);

/// Null if the op has no formula.
Formula formulaOf(std::string_view op);

} // namespace kernlane

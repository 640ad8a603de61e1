#pragma once

#include "model/reports/compare/compared_side.h"
#include "model/reports/kernels/grouping.h"
#include "views/table/table_recipe.h"

namespace kernlane {

TableRecipe kernelsRecipe(const SelectionPtr& selection, GroupBy by);
/// The SQL condition for the launches in the steps that a comparison takes from this side.
QString stepsCondition(const ComparedSide& side);
/// Of the launches of these rows of a kernel list or a comparison. `stepsKept` is empty, or a `stepsCondition`.
TableRecipe launchesRecipe(const SelectionPtr& selection, GroupBy by, const std::vector<const SelectedLaunches*>& rows,
    const QString& stepsKept = {});

} // namespace kernlane

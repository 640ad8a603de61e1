#pragma once

#include "model/analysis/grouping.h"
#include "views/table/table_recipe.h"

namespace kernlane {

TableRecipe kernelsRecipe(const SelectionPtr& selection, GroupBy by);
/// Of the launches of these rows of a kernel list or a comparison.
TableRecipe launchesRecipe(const SelectionPtr& selection, GroupBy by, const std::vector<const SelectedLaunches*>& rows,
    bool keepsStepsOnly = false);

} // namespace kernlane

#pragma once

#include "model/analysis/grouping.h"
#include "views/table/table_recipe.h"

namespace kernlane {

class RunSet;
struct Arrangement;

TableRecipe kernelsRecipe(const SelectionPtr& selection, GroupBy by);
/// Of the launches of these rows of a kernel list or a comparison.
TableRecipe launchesRecipe(const SelectionPtr& selection, GroupBy by, const std::vector<const SelectedLaunches*>& rows,
    bool keepsStepsOnly = false);

/// A line for a POSIX shell. Throws UsageError, with the reason, if there is none for this table.
QString commandFor(const TableRecipe& recipe, const Arrangement& arrangement, const RunSet& runs);
/// Markdown that names each run's files and scope.
QString sourcesInMarkdown(const TableRecipe& recipe);

} // namespace kernlane

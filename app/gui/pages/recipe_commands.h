#pragma once

#include "views/table/table_recipe.h"

namespace kernlane {

class RunSet;
struct Arrangement;

/// Joined if the value could be taken for a flag.
QStringList flagWith(const QString& flag, const QString& value);

/// A line for a POSIX shell. Throws UsageError, with the reason, if there is none for this table.
QString commandFor(const TableRecipe& recipe, const Arrangement& arrangement, const RunSet& runs);
/// Markdown that names each run's files and scope.
QString sourcesInMarkdown(const TableRecipe& recipe);

} // namespace kernlane

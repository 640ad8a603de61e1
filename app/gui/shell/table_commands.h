#pragma once

#include "views/table/table_origin.h"

#include <QString>

namespace kernlane {

class RunSet;
class TablePanel;

/// A shell command that prints the panel's table. Throws UsageError, with the reason, if there is no such command.
QString commandFor(const TablePanel& panel, const RunSet& runs);
/// A query that returns the table, or an empty text if there is none.
QString queryFor(const TablePanel& panel);
/// Markdown that names each run's files and scope.
QString sourcesInMarkdown(const TableOrigin& origin);

} // namespace kernlane

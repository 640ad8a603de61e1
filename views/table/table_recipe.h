#pragma once

#include "model/scope/selection.h"

#include <QStringList>

namespace kernlane {

/// How to get a table outside of its panel.
struct TableRecipe {
    /// The subcommand, and what stands between it and the paths. Empty if no subcommand gives the table.
    QStringList subcommand;
    /// Those that are no part of the scope.
    QStringList flags;
    /// A query for the same rows, if there is one.
    QString sql;
    SelectionPtr selection;
    /// Null unless the table is about two runs.
    SelectionPtr baseline;
    /// The command lists rows that the table leaves out.
    bool hasMoreRows = false;
};

} // namespace kernlane

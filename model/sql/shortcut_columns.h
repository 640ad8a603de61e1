#pragma once

#include "model/sql/schema.h"
#include "model/sql/shortcuts.h"

namespace kernlane {

/// Gives one of the selection's `sqlTables` the hidden columns of those shortcuts whose expressions apply to it.
void addShortcutColumns(
    SqlTable& table, const SelectionPtr& selection, std::span<const Shortcut> shortcuts, unsigned threads);

} // namespace kernlane

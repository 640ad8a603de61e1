#pragma once

#include <QPoint>

namespace kernlane {

class TablePanel;

// The context menus of a table. Each position is in the pixels of that viewport.

void showHeaderMenu(TablePanel& panel, QPoint position);
/// It has the panel's own actions too.
void showRowMenu(TablePanel& panel, QPoint position);
/// Asks for the condition that this column's cells must meet.
void askForFilter(TablePanel& panel, std::size_t column);

} // namespace kernlane

#pragma once

class QMainWindow;

namespace kernlane {

// Both dialogs list the menu bar's actions, so they always agree with the menus.

void showCommandPalette(QMainWindow& window);
void showShortcutSheet(QMainWindow& window);

} // namespace kernlane

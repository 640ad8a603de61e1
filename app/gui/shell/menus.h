#pragma once

namespace kernlane {

class MainWindow;

/// Fills the menu bar. The menus list every action of the window, with its shortcut.
void addMenus(MainWindow& window);

} // namespace kernlane

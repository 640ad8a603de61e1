#pragma once

namespace kernlane {

class MainWindow;

/// Fills the menu bar. Every action of the window is there, with its key.
void addMenus(MainWindow& window);

} // namespace kernlane

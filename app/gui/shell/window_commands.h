#pragma once

namespace kernlane {

class MainWindow;

// What the menus do beyond a single call. Each acts on the table or chart that has the keyboard, or else on the tab's
// first, and says in the status bar how it went.

void copyAsMarkdown(MainWindow& window);
void copyAsCommand(MainWindow& window);
void openAsSql(MainWindow& window);
void copyChartData(MainWindow& window);
void savePicture(MainWindow& window);
/// `direction` is -1 or 1.
void focusNextPane(MainWindow& window, int direction);
void showContextMenu(MainWindow& window);

} // namespace kernlane

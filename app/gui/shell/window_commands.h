#pragma once

namespace kernlane {

class MainWindow;

// These are the menu commands that take more than one call. A command acts on the focused table or chart, or else on
// the page's main one, and reports the outcome in the status bar.

void copyAsMarkdown(MainWindow& window);
void copyAsCommand(MainWindow& window);
void openAsSql(MainWindow& window);
void copyChartData(MainWindow& window);
void savePicture(MainWindow& window);
/// `direction` is -1 or 1.
void focusNextPane(MainWindow& window, int direction);
void showContextMenu(MainWindow& window);

} // namespace kernlane

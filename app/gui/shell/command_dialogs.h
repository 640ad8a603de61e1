#pragma once

class QMainWindow;

namespace kernlane {

// Both read the menu bar, so that they cannot fall out of step with it.

/// Asks for a few words of a command, and runs it.
void showCommandPalette(QMainWindow& window);
void showShortcutSheet(QMainWindow& window);

} // namespace kernlane

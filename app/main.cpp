#include "app/cli/command_line.h"
#include "app/gui/window_main.h"

#include <iostream>

int main(int argc, char** argv)
{
    std::ios::sync_with_stdio(false);
    // Only `runWindow` makes a QApplication, so the other subcommands need no display.
    return static_cast<int>(
        kernlane::runCommandLine({argv + 1, argv + argc}, kernlane::standardConsole(), kernlane::runWindow));
}

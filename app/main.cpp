#include "app/allocation.h"
#include "app/cli/command_line.h"
#include "model/base/errors.h"
#include "model/files/removed_on_signal.h"

#ifdef KERNLANE_WINDOW
#include "app/gui/shell/window_main.h"
#endif

#include <csignal>
#include <cstdlib>
#include <iostream>

#include <unistd.h>

namespace {

void cleanUpAndExit(int number)
{
    kernlane::removeTemporaryFiles();
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
}

void handleSignals()
{
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, or in a background job, the signal is ignored and must stay ignored.
        if (std::signal(number, cleanUpAndExit) == SIG_IGN) {
            static_cast<void>(std::signal(number, SIG_IGN));
        }
    }
    // A write past `ulimit -f` then fails as on a full disk, with a message.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    // CI runners and service managers start programs with SIGPIPE ignored, and `| head` would end in an error.
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
}

kernlane::Console standardConsole()
{
    const char* const noColour = std::getenv("NO_COLOR"); // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    const bool wantsColour = noColour == nullptr || *noColour == '\0';
    const bool outIsTerminal = isatty(STDOUT_FILENO) != 0;
    return {std::cout, std::cerr, wantsColour && outIsTerminal, isatty(STDERR_FILENO) != 0, outIsTerminal};
}

kernlane::ExitCode openWindow([[maybe_unused]] const kernlane::OpenRequest& request)
{
#ifdef KERNLANE_WINDOW
    // Only runWindow creates a QApplication, so the other subcommands need no display.
    return kernlane::runWindow(request);
#else
    throw kernlane::UsageError("this build has no window. `kernlane --help` lists the subcommands that print tables.");
#endif
}

} // namespace

int main(int argc, char** argv)
{
    kernlane::tuneAllocation();
    handleSignals();
    std::ios::sync_with_stdio(false);
    return static_cast<int>(kernlane::runCommandLine({argv + 1, argv + argc}, standardConsole(), openWindow));
}

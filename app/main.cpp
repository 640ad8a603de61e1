#include "app/cli/command_line.h"
#include "model/base/errors.h"
#include "model/files/removed_on_signal.h"

#ifdef KERNLANE_WINDOW
#include "app/gui/shell/window_main.h"
#endif

#include <csignal>
#include <iostream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

/// Left to itself, glibc soon keeps freed blocks in the arena of the thread that made them, where the later stages of
/// a load cannot reuse them. That adds two fifths to the peak.
void returnFreedBlocksToTheSystem()
{
#ifdef __GLIBC__
    constexpr int smallestBlock = 1024 * 1024;
    mallopt(M_MMAP_THRESHOLD, smallestBlock); // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    // With less, the buffers of every chunk would be given back and fetched again.
    mallopt(M_TRIM_THRESHOLD, 4 * smallestBlock); // NOLINT(concurrency-mt-unsafe)
#endif
}

void endTidily(int number)
{
    kernlane::removeBeforeDying();
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
}

void endTidilyOn(int number)
{
    // Under nohup, or as a background job, it is meant to go on.
    if (std::signal(number, endTidily) == SIG_IGN) {
        static_cast<void>(std::signal(number, SIG_IGN));
    }
}

void handleSignals()
{
    endTidilyOn(SIGINT);
    endTidilyOn(SIGTERM);
#ifndef _WIN32
    endTidilyOn(SIGHUP);
    // A write past `ulimit -f` then fails as on a full disk, with a message.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    // CI runners and service managers start programs with it ignored, and `| head` would end in an error.
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
#endif
}

kernlane::ExitCode openWindow([[maybe_unused]] const kernlane::OpenRequest& request)
{
#ifdef KERNLANE_WINDOW
    // Only this makes a QApplication, so the other subcommands need no display.
    return kernlane::runWindow(request);
#else
    throw kernlane::UsageError("this build has no window. `kernlane --help` lists the subcommands that print tables.");
#endif
}

} // namespace

int main(int argc, char** argv)
{
    returnFreedBlocksToTheSystem();
    handleSignals();
    std::ios::sync_with_stdio(false);
    return static_cast<int>(kernlane::runCommandLine({argv + 1, argv + argc}, kernlane::standardConsole(), openWindow));
}

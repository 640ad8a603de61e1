#include "app/cli/console.h"

#include <cstdio>
#include <cstdlib>
#include <iostream>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace kernlane {

Console standardConsole()
{
    const char* const noColour = std::getenv("NO_COLOR"); // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    const bool wantsColour = noColour == nullptr || *noColour == '\0';
    const bool outIsTerminal = isatty(fileno(stdout)) != 0;
    return {std::cout, std::cerr, wantsColour && outIsTerminal, isatty(fileno(stderr)) != 0, outIsTerminal};
}

} // namespace kernlane

#pragma once

#include <ostream>

namespace kernlane {

/// Results go to `out`; notices, progress and errors to `err`.
struct Console {
    std::ostream& out;
    std::ostream& err;
    bool outHasColour = false;
    bool errIsTerminal = false;
    bool outIsTerminal = false;
};

/// The process's own streams.
Console standardConsole();

} // namespace kernlane

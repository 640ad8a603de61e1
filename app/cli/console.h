#pragma once

#include <ostream>

namespace kernlane {

/// Results go to `out`. Notices, progress and errors go to `err`.
struct Console {
    std::ostream& out;
    std::ostream& err;
    bool outHasColour = false;
    bool errIsTerminal = false;
    bool outIsTerminal = false;
};

} // namespace kernlane

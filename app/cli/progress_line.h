#pragma once

#include "parsers/loading/loader.h"

#include <chrono>
#include <ostream>

namespace kernlane {

/// One line that redraws itself, and is gone when the load ends. A quick load shows nothing.
class ProgressLine {
public:
    explicit ProgressLine(std::ostream& out)
        : m_out(out)
    {
    }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void show(const LoadProgress& progress);

private:
    using Clock = std::chrono::steady_clock;

    std::ostream& m_out;
    Clock::time_point m_nextDraw = Clock::now() + std::chrono::milliseconds(300);
    bool m_isShown = false;
};

} // namespace kernlane

#pragma once

#include "parsers/loading/loader.h"

#include <chrono>
#include <ostream>
#include <thread>

namespace kernlane {

/// Redraws one line of the terminal, and erases the line afterwards. Quick work shows nothing.
class ProgressLine {
public:
    explicit ProgressLine(std::ostream& out)
        : m_out(out)
    {
    }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void operator()(const LoadProgress& progress);
    void draw(std::string_view text);

private:
    using Clock = std::chrono::steady_clock;

    std::ostream& m_out;
    Clock::time_point m_nextDraw = Clock::now() + std::chrono::milliseconds(300);
    bool m_isShown = false;
};

/// For work of an unknown size: while it lives, a thread of its own shows a moving mark and the time so far.
class ElapsedTimeLine {
public:
    explicit ElapsedTimeLine(std::ostream& out);

private:
    std::jthread m_thread;
};

} // namespace kernlane

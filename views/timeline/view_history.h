#pragma once

#include "views/history.h"
#include "views/timeline/geometry.h"

#include <chrono>

namespace kernlane {

/// The views to go back and forward to. The steps of one gesture, such as the notches of a wheel, are one move.
class ViewHistory {
public:
    enum class Move : std::uint8_t { Jump, Zoom, Pan };

    /// Before a move away from `now`.
    void record(TimeRange now, Move move)
    {
        constexpr std::chrono::milliseconds pause(700);
        const auto time = std::chrono::steady_clock::now();
        if (move == Move::Jump || move != m_lastMove || time - m_lastTime > pause) {
            m_views.leave(now);
        }
        m_lastMove = move;
        m_lastTime = time;
    }

    /// Both give `now` if there is nowhere to go.
    TimeRange back(TimeRange now)
    {
        m_lastMove = Move::Jump;
        return m_views.back(now).value_or(now);
    }
    TimeRange forward(TimeRange now)
    {
        m_lastMove = Move::Jump;
        return m_views.forward(now).value_or(now);
    }

private:
    History<TimeRange> m_views;
    Move m_lastMove = Move::Jump;
    std::chrono::steady_clock::time_point m_lastTime;
};

} // namespace kernlane

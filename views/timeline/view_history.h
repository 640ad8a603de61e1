#pragma once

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
        constexpr std::size_t kept = 200;
        const auto time = std::chrono::steady_clock::now();
        if (move == Move::Jump || move != m_lastMove || time - m_lastTime > pause) {
            m_back.erase(m_back.begin(), m_back.begin() + (m_back.size() == kept ? 1 : 0));
            m_back.push_back(now);
        }
        m_forward.clear();
        m_lastMove = move;
        m_lastTime = time;
    }

    /// Both give `now` if there is nowhere to go.
    TimeRange back(TimeRange now) { return travel(m_back, m_forward, now); }
    TimeRange forward(TimeRange now) { return travel(m_forward, m_back, now); }

private:
    TimeRange travel(std::vector<TimeRange>& from, std::vector<TimeRange>& to, TimeRange now)
    {
        m_lastMove = Move::Jump;
        if (from.empty()) {
            return now;
        }
        to.push_back(now);
        const TimeRange next = from.back();
        from.pop_back();
        return next;
    }

    std::vector<TimeRange> m_back;
    std::vector<TimeRange> m_forward;
    Move m_lastMove = Move::Jump;
    std::chrono::steady_clock::time_point m_lastTime;
};

} // namespace kernlane

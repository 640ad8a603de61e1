#pragma once

#include <optional>
#include <vector>

namespace kernlane {

/// The places to go back and forward to.
template <class Place>
class History {
public:
    void leave(Place place)
    {
        constexpr std::size_t kept = 200;
        m_back.erase(m_back.begin(), m_back.begin() + (m_back.size() == kept ? 1 : 0));
        m_back.push_back(std::move(place));
        m_forward.clear();
    }
    /// Nothing if there is nowhere to go.
    std::optional<Place> back(Place now) { return travel(m_back, m_forward, std::move(now)); }
    std::optional<Place> forward(Place now) { return travel(m_forward, m_back, std::move(now)); }

private:
    static std::optional<Place> travel(std::vector<Place>& from, std::vector<Place>& to, Place now)
    {
        if (from.empty()) {
            return std::nullopt;
        }
        to.push_back(std::move(now));
        Place next = std::move(from.back());
        from.pop_back();
        return next;
    }

    std::vector<Place> m_back;
    std::vector<Place> m_forward;
};

} // namespace kernlane

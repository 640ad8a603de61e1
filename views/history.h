#pragma once

#include <optional>
#include <vector>

namespace kernlane {

/// The places to go back and forward to.
template <class FilePosition>
class History {
public:
    void leave(FilePosition place)
    {
        constexpr std::size_t kept = 200;
        m_back.erase(m_back.begin(), m_back.begin() + (m_back.size() == kept ? 1 : 0));
        m_back.push_back(std::move(place));
        m_forward.clear();
    }
    /// Nothing if there is nowhere to go.
    std::optional<FilePosition> back(FilePosition now) { return travel(m_back, m_forward, std::move(now)); }
    std::optional<FilePosition> forward(FilePosition now) { return travel(m_forward, m_back, std::move(now)); }

private:
    static std::optional<FilePosition> travel(
        std::vector<FilePosition>& from, std::vector<FilePosition>& to, FilePosition now)
    {
        if (from.empty()) {
            return std::nullopt;
        }
        to.push_back(std::move(now));
        FilePosition next = std::move(from.back());
        from.pop_back();
        return next;
    }

    std::vector<FilePosition> m_back;
    std::vector<FilePosition> m_forward;
};

} // namespace kernlane

#pragma once

#include <optional>
#include <vector>

namespace kernlane {

/// A browser's back and forward lists.
template <class Entry>
class History {
public:
    /// Records the current entry, before a move away from it.
    void leave(Entry current)
    {
        constexpr std::size_t kept = 200;
        m_back.erase(m_back.begin(), m_back.begin() + (m_back.size() == kept ? 1 : 0));
        m_back.push_back(std::move(current));
        m_forward.clear();
    }
    /// Both return nothing if there is nowhere to go.
    std::optional<Entry> back(Entry current) { return travel(m_back, m_forward, std::move(current)); }
    std::optional<Entry> forward(Entry current) { return travel(m_forward, m_back, std::move(current)); }

private:
    static std::optional<Entry> travel(std::vector<Entry>& from, std::vector<Entry>& to, Entry current)
    {
        if (from.empty()) {
            return std::nullopt;
        }
        to.push_back(std::move(current));
        Entry next = std::move(from.back());
        from.pop_back();
        return next;
    }

    std::vector<Entry> m_back;
    std::vector<Entry> m_forward;
};

} // namespace kernlane

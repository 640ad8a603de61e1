#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace kernlane::xspace {

/// A protobuf map with integer keys. Profilers count ids up from 0, so that nearly every lookup needs no hashing.
template <class Value>
class ById {
public:
    using Entry = std::pair<std::int64_t, Value>;

    ById() = default;
    /// Of entries with the same id, the last one counts.
    explicit ById(std::vector<Entry> entries)
        : m_entries(std::move(entries))
        , m_smallIds(4 * m_entries.size() + 256, m_entries.size())
    {
        for (std::size_t index = 0; index < m_entries.size(); ++index) {
            const auto id = static_cast<std::uint64_t>(m_entries[index].first);
            (id < m_smallIds.size() ? m_smallIds[id] : m_otherIds[id]) = index;
        }
    }

    [[nodiscard]] const std::vector<Entry>& entries() const { return m_entries; }

    /// The number of entries if none has this id.
    [[nodiscard]] std::size_t indexOf(std::int64_t id) const
    {
        if (static_cast<std::uint64_t>(id) < m_smallIds.size()) {
            return m_smallIds[id];
        }
        const auto found = m_otherIds.find(id);
        return found != m_otherIds.end() ? found->second : m_entries.size();
    }

    /// Null if no entry has this id.
    [[nodiscard]] const Value* find(std::int64_t id) const
    {
        const std::size_t index = indexOf(id);
        return index < m_entries.size() ? &m_entries[index].second : nullptr;
    }

private:
    std::vector<Entry> m_entries;
    std::vector<std::size_t> m_smallIds;
    std::unordered_map<std::uint64_t, std::size_t> m_otherIds;
};

} // namespace kernlane::xspace

#include "model/base/string_pool.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace kernlane {

StringPool::StringPool()
    : m_texts(1)
    , m_slots(256)
{
}

StringId StringPool::intern(std::string_view text)
{
    if (text.empty()) {
        return StringId::Empty;
    }
    const auto hash = static_cast<std::uint32_t>(XXH3_64bits(text.data(), text.size()));
    const std::size_t mask = m_slots.size() - 1;
    std::size_t index = hash & mask;
    for (; m_slots[index].id != StringId::Empty; index = (index + 1) & mask) {
        if (m_slots[index].hash == hash && (*this)[m_slots[index].id] == text) {
            return m_slots[index].id;
        }
    }
    const auto id = static_cast<StringId>(m_texts.size());
    m_texts.push_back(store(text));
    m_slots[index] = {hash, id};
    if (m_texts.size() * 2 > m_slots.size()) {
        growSlots();
    }
    return id;
}

std::string_view StringPool::store(std::string_view text)
{
    constexpr std::size_t blockBytes = 32'768;
    if (m_arena.empty() || m_arena.back().capacity() - m_arena.back().size() < text.size()) {
        m_arena.emplace_back().reserve(std::max(blockBytes, text.size()));
    }
    std::string& block = m_arena.back();
    block += text;
    return std::string_view(block).substr(block.size() - text.size());
}

void StringPool::growSlots()
{
    const std::vector<Slot> old = std::exchange(m_slots, std::vector<Slot>(m_slots.size() * 2));
    const std::size_t mask = m_slots.size() - 1;
    for (const Slot& slot : old) {
        if (slot.id == StringId::Empty) {
            continue;
        }
        std::size_t index = slot.hash & mask;
        while (m_slots[index].id != StringId::Empty) {
            index = (index + 1) & mask;
        }
        m_slots[index] = slot;
    }
}

PerString<StringId> internAll(const StringPool& from, StringPool& to)
{
    PerString<StringId> ids(from);
    for (std::uint32_t index = 1; index < from.size(); ++index) {
        ids[StringId{index}] = to.intern(from[StringId{index}]);
    }
    return ids;
}

} // namespace kernlane

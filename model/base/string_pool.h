#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

/// An id is valid only in the pool that issued it. Compare strings of different pools by their text.
enum class StringId : std::uint32_t { Empty = 0 }; // NOLINT(performance-enum-size): it has unnamed values.

/// Holds each distinct string once. Views of the strings stay valid while the pool lives, even if it is moved.
class StringPool {
public:
    StringPool();
    StringPool(StringPool&&) noexcept = default;
    StringPool& operator=(StringPool&&) noexcept = default;

    StringId intern(std::string_view text);
    std::string_view operator[](StringId id) const { return m_texts[static_cast<std::size_t>(id)]; }
    [[nodiscard]] std::size_t size() const { return m_texts.size(); }

private:
    struct Slot {
        std::uint32_t hash = 0;
        StringId id = StringId::Empty;
    };

    std::string_view store(std::string_view text);
    void growSlots();

    std::vector<std::string> m_arena;
    std::vector<std::string_view> m_texts;
    std::vector<Slot> m_slots;
};

/// One value for each string of a pool: a map with no hashing.
template <class T>
class PerString {
public:
    explicit PerString(const StringPool& pool)
        : m_values(pool.size())
    {
    }
    T& operator[](StringId id) { return m_values[static_cast<std::size_t>(id)]; }
    const T& operator[](StringId id) const { return m_values[static_cast<std::size_t>(id)]; }

private:
    std::vector<T> m_values;
};

/// Copies every string of `from` into `to`, and returns their ids there.
PerString<StringId> internAll(const StringPool& from, StringPool& to);

} // namespace kernlane

#pragma once

#include "model/trace/trace.h"

#include <iterator>
#include <memory>
#include <utility>

namespace kernlane {

struct SelectedLaunch {
    LaunchRef ref;
    /// The launch's duration, or the merged duration if the launch stands for an op on several chips.
    Maybe<Picoseconds> duration;
};

/// Launches by Source, then in issue order. A subset shares the list that it was taken from and costs 4 bytes a launch,
/// since the rows of a table of 64 ranks would otherwise hold several copies of every launch.
class SelectedLaunches {
public:
    class Iterator {
    public:
        // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
        using iterator_category = std::random_access_iterator_tag;
        using value_type = SelectedLaunch;
        using difference_type = std::ptrdiff_t;
        using pointer = const SelectedLaunch*;
        using reference = const SelectedLaunch&;
        // NOLINTEND(readability-identifier-naming)

        Iterator() = default;
        Iterator(const SelectedLaunch* list, const std::uint32_t* indices, std::ptrdiff_t index)
            : m_list(list)
            , m_indices(indices)
            , m_index(index)
        {
        }

        reference operator*() const { return m_list[m_indices != nullptr ? m_indices[m_index] : m_index]; }
        pointer operator->() const { return &**this; }
        reference operator[](std::ptrdiff_t distance) const { return *(*this + distance); }
        Iterator operator+(std::ptrdiff_t distance) const { return {m_list, m_indices, m_index + distance}; }
        Iterator operator-(std::ptrdiff_t distance) const { return *this + -distance; }
        std::ptrdiff_t operator-(const Iterator& other) const { return m_index - other.m_index; }
        friend Iterator operator+(std::ptrdiff_t distance, const Iterator& from) { return from + distance; }
        Iterator& operator+=(std::ptrdiff_t distance) { return *this = *this + distance; }
        Iterator& operator-=(std::ptrdiff_t distance) { return *this += -distance; }
        Iterator& operator++() { return *this += 1; }
        Iterator& operator--() { return *this -= 1; }
        Iterator operator++(int) { return std::exchange(*this, *this + 1); }
        Iterator operator--(int) { return std::exchange(*this, *this - 1); }
        bool operator==(const Iterator& other) const { return m_index == other.m_index; }
        auto operator<=>(const Iterator& other) const { return m_index <=> other.m_index; }

    private:
        const SelectedLaunch* m_list = nullptr;
        const std::uint32_t* m_indices = nullptr;
        std::ptrdiff_t m_index = 0;
    };

    SelectedLaunches() = default;
    SelectedLaunches(std::vector<SelectedLaunch> launches)
        : m_list(launches.empty() ? nullptr : std::make_shared<const std::vector<SelectedLaunch>>(std::move(launches)))
    {
    }

    [[nodiscard]] bool empty() const { return !m_list; }
    [[nodiscard]] std::size_t size() const { return m_list && m_indices.empty() ? m_list->size() : m_indices.size(); }
    [[nodiscard]] Iterator begin() const
    {
        return {m_list ? m_list->data() : nullptr, m_indices.empty() ? nullptr : m_indices.data(), 0};
    }
    [[nodiscard]] Iterator end() const { return begin() + static_cast<std::ptrdiff_t>(size()); }
    const SelectedLaunch& operator[](std::size_t index) const { return (*m_list)[listIndex(index)]; }
    [[nodiscard]] const SelectedLaunch& front() const { return (*this)[0]; }
    [[nodiscard]] const SelectedLaunch& back() const { return (*this)[size() - 1]; }

    [[nodiscard]] SelectedLaunches subset(std::vector<std::uint32_t> indices) const
    {
        SelectedLaunches result;
        result.m_list = indices.empty() ? nullptr : m_list;
        result.m_indices = std::move(indices);
        for (std::uint32_t& index : result.m_indices) {
            index = static_cast<std::uint32_t>(listIndex(index));
        }
        return result;
    }

    /// `isKept` is asked about each launch once, in order.
    template <class Predicate>
    [[nodiscard]] SelectedLaunches where(Predicate isKept) const
    {
        std::vector<std::uint32_t> indices;
        indices.reserve(size());
        for (std::uint32_t index = 0; const SelectedLaunch& launch : *this) {
            if (isKept(launch)) {
                indices.push_back(index);
            }
            ++index;
        }
        return indices.size() == size() ? *this : subset(std::move(indices));
    }

private:
    [[nodiscard]] std::size_t listIndex(std::size_t index) const
    {
        return m_indices.empty() ? index : m_indices[index];
    }

    /// Null if there are no launches.
    std::shared_ptr<const std::vector<SelectedLaunch>> m_list;
    /// Indices into the list. Empty for the whole list.
    std::vector<std::uint32_t> m_indices;
};

} // namespace kernlane

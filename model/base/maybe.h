#pragma once

#include "model/base/time.h"

#include <cassert>
#include <limits>
#include <optional>
#include <type_traits>

namespace kernlane {

/// An optional integer or time that takes no more room than its value, for records that exist by the million.
/// One extreme value stands for "unknown".
template <class T>
class Maybe {
public:
    constexpr Maybe() = default;
    constexpr Maybe(std::nullopt_t /*unknown*/) { }
    constexpr Maybe(T value)
        : m_value(value)
    {
    }
    constexpr Maybe(std::optional<T> value)
        : m_value(value.value_or(unknown()))
    {
    }

    constexpr explicit operator bool() const { return m_value != unknown(); }
    constexpr T operator*() const
    {
        assert(*this);
        return m_value;
    }
    [[nodiscard]] constexpr T valueOr(T fallback) const { return *this ? m_value : fallback; }

    auto operator<=>(const Maybe&) const = default;

private:
    static constexpr T unknown()
    {
        if constexpr (std::is_unsigned_v<T>) {
            return std::numeric_limits<T>::max();
        } else if constexpr (std::is_integral_v<T>) {
            return std::numeric_limits<T>::min();
        } else {
            return T::min();
        }
    }

    T m_value = unknown();
};

} // namespace kernlane

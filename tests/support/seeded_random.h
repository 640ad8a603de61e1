#pragma once

#include <cmath>
#include <numbers>
#include <random>

namespace kernlane::test {

/// Gives the same numbers with every standard library, which the standard's own distributions do not.
class SeededRandom {
public:
    explicit SeededRandom(std::uint64_t seed)
        : m_engine(seed)
    {
    }

    /// Returns a number strictly between 0 and 1.
    double uniform() { return (static_cast<double>(m_engine() >> 11U) + 0.5) * 0x1p-53; }
    /// Returns an integer from 0 to `most`, inclusive.
    int upTo(int most) { return static_cast<int>(uniform() * (most + 1)); }

    /// Uses the Box-Muller transform.
    double normal()
    {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

    /// Student's t with 3 degrees of freedom.
    double heavyTailed()
    {
        double squares = 0;
        for (int term = 0; term < 3; ++term) {
            squares += std::pow(normal(), 2);
        }
        return normal() / std::sqrt(squares / 3);
    }

private:
    std::mt19937_64 m_engine;
};

} // namespace kernlane::test

#pragma once

#include "model/base/maybe.h"

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kernlane::triton {

/// All that the reader takes from the line of a launch.
struct LaunchFacts {
    std::string kernel;
    std::string shape;
    std::string dtypes;
    std::string grid;
    std::string hash;
    /// These four are JSON, or empty.
    std::string warps;
    std::string stages;
    std::string process;
    std::string timestamp;
    /// The launch's settings, as lines of "name<tab>value".
    std::string signature;
    Maybe<std::int64_t> stream;
    Maybe<std::int64_t> occurrence;
    bool isTrial = false;
};

/// A launch's line is several kilobytes long, and mostly equals an earlier one apart from its addresses, its time and
/// its number. Comparing the two is much quicker than parsing. What has been learnt affects only speed.
class KnownLaunches {
public:
    /// Null unless the line is like a known one. The line is in text that is followed by `json::padding` zero bytes.
    /// The result lasts until the next call.
    const LaunchFacts* find(std::string_view line);
    /// `line` is valid JSON, and is padded as for `find`.
    void learn(std::string_view line, const LaunchFacts& facts);

private:
    enum class Meaning : std::uint8_t { None, Timestamp, Occurrence };

    /// A value that may differ.
    struct Gap {
        std::size_t begin = 0;
        std::size_t end = 0;
        Meaning meaning = Meaning::None;
    };

    struct Known {
        std::string line;
        std::vector<Gap> gaps;
        LaunchFacts facts;
    };

    static bool matches(Known& known, std::string_view line);

    /// By the length of the line, which the differing values seldom change.
    std::unordered_map<std::size_t, std::vector<Known>> m_known;
    std::size_t m_bytes = 0;
    /// Grows with each new line and shrinks with each known one.
    std::size_t m_misses = 0;
};

} // namespace kernlane::triton

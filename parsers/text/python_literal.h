#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

/// The part of Python's literals that profilers write into strings.
struct PythonLiteral {
    enum class Kind : std::uint8_t { Number, String, List, Tuple };

    Kind kind = Kind::Number;
    /// A number's digits or a string's content.
    std::string_view text;
    std::vector<PythonLiteral> items;

    [[nodiscard]] bool isSequence() const { return kind == Kind::List || kind == Kind::Tuple; }
};

/// The result refers to `text`.
std::optional<PythonLiteral> parsePythonLiteral(std::string_view text);

/// The shape key of Ascend's per-shape comparison script. It normalises less than `shapeKey`: "N/A" is kept, and a
/// single scalar gives the empty key.
std::string scriptShapeKey(std::string_view text);

} // namespace kernlane

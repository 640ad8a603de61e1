#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// A module or function, with the times of all rows at and below it.
struct CodeChange {
    std::string_view name;
    std::size_t depth = 0;
    Picoseconds base{};
    Picoseconds candidate{};
    /// The row of the launches that it issues itself, or else the first row below it.
    std::uint32_t row = 0;
};

/// The rows of a comparison by module or function as a tree, depth first. Empty for any other key.
std::vector<CodeChange> codeChangesOf(const Comparison& comparison);

/// The deepest module or function that has more than half of the change in kernel time, after its caller: "MLP ›
/// Linear". Empty if there is none.
std::string originInCode(const Comparison& comparison);

} // namespace kernlane

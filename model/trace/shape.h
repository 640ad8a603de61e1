#pragma once

#include <string>
#include <string_view>

namespace kernlane {

/// The one spelling of a list of tensors, so that shapes from different formats match: dimensions joined by "," and
/// tensors by ";". `[[4, 8], [], [8]]` and `"4,8;;8"` both give `4,8;;8`. An argument that is itself a list of tensors
/// keeps its brackets. Text that does not parse only loses its white space. The empty key means "unknown", so a
/// shape that was recorded but has no dimensions, such as one scalar, is `[]`.
std::string shapeKey(std::string_view text);

/// A shape, a list of types or a grid as people see it: `4,8;;8;;` becomes `4×8 · – · 8`.
std::string shapeText(std::string_view key);

/// A grid or block: `[64, 1, 1]` becomes `64,1,1`.
std::string dimensionList(std::string_view json);

} // namespace kernlane

#pragma once

#include "model/trace/trace.h"

namespace kernlane {

/// What a launch computes, in the terms that all vendors share.
enum class Category : std::uint8_t {
    Gemm,
    Attention,
    Convolution,
    Moe,
    Norm,
    Elementwise,
    Reduction,
    Layout,
    Communication,
    Other,
};

std::string_view categoryName(Category category);
inline constexpr std::string_view categoryDescription
    = "What the launches compute, judged by their op, or else by their kernel's name";

/// The optional columns that `categoryOf` reads.
const Needs& categoryNeeds();
/// It matches regular expressions, so ask once for each op and kernel.
Category categoryOf(const Source& source, LaunchIndex launch);

} // namespace kernlane

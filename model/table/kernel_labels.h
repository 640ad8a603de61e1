#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kernlane {

/// A kernel returns `void`, which a template may spell as `std::enable_if<…>::type`.
std::string_view withoutReturnType(std::string_view name);
/// A C++ signature, mangled or not, without its return type, namespaces and parameters. For a Python frame, its
/// label. Any other name is left as it is.
std::string shortKernelName(std::string_view name);

using KernelLabels = std::unordered_map<std::string_view, std::string>;

/// A label of about `width` characters at most for each name. Different names never get the same label: where the
/// beginnings are equal, a label skips to the words that differ.
KernelLabels distinctLabels(std::vector<std::string_view> names, std::size_t width);

} // namespace kernlane

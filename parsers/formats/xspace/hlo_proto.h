#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace kernlane::xspace {

/// Each instruction of a compiled program by its name, with its signature. Damage throws protozero::exception.
std::unordered_map<std::string, std::string> signaturesIn(std::string_view hloProto);

} // namespace kernlane::xspace

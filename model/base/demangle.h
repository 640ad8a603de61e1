#pragma once

#include <string_view>

namespace kernlane {

/// Turns `_ZN2at4fillILi4EEEvi` into `at::fill<4>`: the function without its return type and parameters. Any other name
/// is returned as it is. A demangled name is computed once, and its text lasts as long as the program.
std::string_view demangled(std::string_view name);

} // namespace kernlane

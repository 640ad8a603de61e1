#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kernlane {

struct JsonRewrite {
    /// Returns a string to replace a member's value, or nothing to keep it. `rest` is the JSON from that value on.
    std::function<std::optional<std::string>(std::string_view key, std::string_view rest)> member;
    /// Receives every other string value, unescaped, and returns its replacement.
    std::function<std::string(std::string_view text)> text;
};

/// Keeps every byte that the rules do not change, so numbers keep their digits. A string that holds JSON itself is
/// rewritten too, one level deep. The time is linear, whatever the nesting.
std::string rewriteJson(std::string_view json, const JsonRewrite& rules);

/// The content of the string that `json` starts with.
std::string leadingJsonString(std::string_view json);

} // namespace kernlane

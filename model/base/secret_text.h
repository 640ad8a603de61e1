#pragma once

#include <string>
#include <string_view>

namespace kernlane {

// Profilers record the environment that they ran in, access tokens included. Secrets are removed before any text
// is used, so that no table, export or copied text can hold one.

inline constexpr std::string_view removedMark = "[removed]";

/// Removes tokens of well-known forms, the values that follow names such as `token` or `password`, and printed
/// environments.
std::string withoutSecrets(std::string_view text);

/// Applies `withoutSecrets` to each string. Members that hold an environment, a command line or a secret lose their
/// values, and the frames of a Python stack lose their folders and source lines.
std::string recordWithoutSecrets(std::string json);

/// A fast filter that rejects nearly all texts. It must match every text that the two functions above could change.
bool mayHoldSecret(std::string_view text);
/// Whether a value with this key is a secret, an environment or a command line.
bool namesSecret(std::string_view key);

} // namespace kernlane

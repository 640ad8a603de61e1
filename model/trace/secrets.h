#pragma once

#include <string>
#include <string_view>

namespace kernlane {

// Profilers record the environment that they ran in, access tokens included. Secrets are removed before any text
// is used, so that no table, export or copied text can hold one.

struct Source;

inline constexpr std::string_view removedMark = "[removed]";

/// Removes tokens of well-known forms, the values that follow names such as `token` or `password`, and printed
/// environments.
std::string withoutSecrets(std::string_view text);

/// Applies `withoutSecrets` to each string. Members that hold an environment, a command line or a secret lose their
/// values, and the frames of a Python stack lose their folders and source lines.
std::string recordWithoutSecrets(std::string json);

/// Cleans the texts outside records and notices: event and track names, test messages, versions and launch settings.
void removeSecrets(Source& source);

} // namespace kernlane

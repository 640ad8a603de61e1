#pragma once

#include <string>
#include <string_view>

namespace kernlane {

// Profilers record the environment that they ran in, access tokens included. It is removed where text enters the model,
// so that no table, export or copied text can hold it.

struct Source;

inline constexpr std::string_view removedMark = "[removed]";

/// Removes tokens of well-known forms, the values that follow names such as `token` or `password`, and printed
/// environments.
std::string withoutSecrets(std::string_view text);

/// The same for each string of a record. Members that hold an environment, a command line or a secret lose their
/// values, and the frames of a Python stack lose their folders and source lines.
std::string recordWithoutSecrets(std::string json);

/// For the texts that a reader keeps outside records and notices: the names of tracks, the messages of tests and the
/// settings of launches.
void removeSecrets(Source& source);

} // namespace kernlane

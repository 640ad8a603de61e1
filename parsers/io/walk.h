#pragma once

#include "parsers/io/byte_stream.h"

#include <ctime>
#include <optional>
#include <stop_token>

namespace kernlane {

/// A file, folder or archive that the user named.
struct Input {
    std::filesystem::path path;
    /// If set, these bytes are read, and `path` is only a name.
    std::optional<std::string_view> bytes;

    /// The name that is shown to the user.
    [[nodiscard]] std::string name() const;
};

/// Calls back for each file within an Input, however it is compressed or archived.
struct Walker {
    using ProblemHandler = std::function<void(const std::string& name, const std::string& cause)>;
    /// Receives each file that is neither compressed nor an archive, with a name such as "ci.zip/a/b.json".
    std::function<void(const std::string& name, std::time_t modified, PeekStream& content)> onFile;
    /// Receives each file, folder or archive that cannot be read, or not to its end.
    ProblemHandler onFailure;
    /// Receives each link in an archive, and each pipe, socket or device in a folder.
    ProblemHandler onNoContent = [](const std::string& /*name*/, const std::string& /*cause*/) { };
    /// Receives the size of each read from disk.
    std::function<void(std::size_t bytes)> onRead = [](std::size_t /*bytes*/) { };
    /// Called before each file on disk is opened. The file is skipped if the result is false.
    std::function<bool(const std::filesystem::path&)> isWanted
        = [](const std::filesystem::path& /*path*/) { return true; };
    std::stop_token stop;

    void walk(const Input& input) const;
};

/// The bytes on disk, for a progress bar.
std::uint64_t sizeOnDisk(const Input& input);

} // namespace kernlane

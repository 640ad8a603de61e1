#pragma once

#include "model/base/diagnostics.h"

#include <span>

namespace kernlane {

/// A file that gave no trace.
struct Refusal {
    /// In the order in which they are reported.
    enum class Kind : std::uint8_t {
        /// It is in a format that a reader takes, or could not be read far enough to tell.
        DamagedTrace,
        /// More is known of it than that it is no trace.
        Explained,
        Empty,
        UnknownFormat,
        /// Litter, a side file or one of kernlane's own tables. Skipping it loses nothing.
        Expected,
    };

    std::string name;
    /// The cause and, if it helps, what to do.
    std::string message;
    Kind kind = Kind::DamagedTrace;
    /// The message of an Expected file may still be that its format is unknown.
    bool isUnknownFormat = false;
};

/// For an input that has traces too. Many warnings become one, and all Expected files make one note.
std::vector<Notice> noticesOfSkipped(const std::string& input, std::span<const Refusal> refusals);

/// For an input that has no trace.
std::string errorOfInput(const std::string& input, std::vector<Refusal> refusals);

} // namespace kernlane

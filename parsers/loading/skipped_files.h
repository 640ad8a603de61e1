#pragma once

#include "model/base/diagnostics.h"

#include <span>

namespace kernlane {

/// A file that gave no trace.
struct SkippedFile {
    /// Files are reported in this order.
    enum class Kind : std::uint8_t {
        /// A reader recognised the file, or too little of it could be read to identify it.
        DamagedTrace,
        /// The file is not a trace, and the message says what it is.
        Explained,
        Empty,
        UnknownFormat,
        /// A system file, a profiler's side file or kernlane's own output. Skipping it loses nothing.
        Expected,
    };

    std::string name;
    /// The cause and, if it helps, what to do.
    std::string message;
    Kind kind = Kind::DamagedTrace;
    /// Whether the message says "unknown format". This stays set if the kind later changes to Expected.
    bool isUnknownFormat = false;
};

/// The notices for an input that also has traces. Many warnings are merged, and all Expected files share one note.
std::vector<Notice> noticesOfSkipped(const std::string& input, std::span<const SkippedFile> skipped);

/// The error message for an input that has no trace.
std::string errorOfInput(const std::string& input, std::vector<SkippedFile> skipped);

} // namespace kernlane

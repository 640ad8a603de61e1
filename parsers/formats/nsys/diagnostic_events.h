#pragma once

#include "model/trace/source.h"
#include "parsers/sqlite/database_file.h"

/// The profiler's own log, in the table DIAGNOSTIC_EVENT.
namespace kernlane::nsys {

struct DiagnosticEvent {
    /// Ordered from the most to the least severe.
    enum class Meaning : std::uint8_t {
        /// CUDA events were dropped.
        Lost,
        /// Events may be missing. Nsight also logs this for helper processes that never used a GPU.
        PerhapsLost,
        /// An error, or NVTX events may be missing.
        Doubt,
        /// Any other warning.
        Remark,
    };

    Meaning meaning = Meaning::Remark;
    /// The message's first line, without words that could be paths, addresses or settings.
    std::string text;
    bool isAboutOneProcess = false;
    /// Empty if the process that logged the message has no events.
    std::string process;

    auto operator<=>(const DiagnosticEvent&) const = default;
};

/// The distinct warnings, errors and reports of losses, most severe first. `processes` is as in ExportedEvents.
std::vector<DiagnosticEvent> readDiagnosticEvents(
    DatabaseFile& file, const std::map<std::int64_t, std::string>& processes);

/// Adds the log's messages to the Sources as notices, and marks the Sources that lost events.
void reportDiagnosticEvents(const std::vector<DiagnosticEvent>& log, std::vector<Source>& sources);

} // namespace kernlane::nsys

#pragma once

#include "model/trace/source.h"
#include "parsers/sqlite/database_file.h"

/// The profiler's own log, in the table DIAGNOSTIC_EVENT.
namespace kernlane::nsys {

struct DiagnosticEvent {
    /// The gravest comes first.
    enum class Meaning : std::uint8_t {
        /// CUDA events were dropped.
        Lost,
        /// Some may be missing. Nsight also says so of helper processes that never used a GPU.
        PerhapsLost,
        /// An error, or NVTX events may be missing.
        Doubt,
        /// Any other warning.
        Remark,
    };

    Meaning meaning = Meaning::Remark;
    /// Its first line, without words that could be paths, addresses or settings.
    std::string text;
    bool isAboutOneProcess = false;
    /// Empty if that process has no events.
    std::string process;

    auto operator<=>(const DiagnosticEvent&) const = default;
};

/// The warnings, errors and reports of losses, each once and the gravest first. `processes` is as in ExportedEvents.
std::vector<DiagnosticEvent> readDiagnosticEvents(
    DatabaseFile& file, const std::map<std::int64_t, std::string>& processes);

/// Gives them to the Sources of the export as notices, and marks the Sources that lost events.
void reportDiagnosticEvents(const std::vector<DiagnosticEvent>& log, std::vector<Source>& sources);

} // namespace kernlane::nsys

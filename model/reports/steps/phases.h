#pragma once

#include "model/reports/highlights.h"
#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// The serving steps of one phase in one Process. The phase "idle" has no steps, and holds the wait for requests.
struct PhaseRow {
    std::uint32_t process = 0;
    std::string_view phase;
    /// The elapsed time of each step.
    std::vector<Picoseconds> times;
    Picoseconds elapsed{};
    std::optional<double> meanBatch;
    /// Unknown if any step's tokens are.
    std::optional<double> tokens;
    /// Of the elapsed time and the waits of the Process.
    std::optional<double> percent;
};

/// By Process, and then the largest share of the time first, with the waits last. Steps that are cut off are left out.
std::vector<PhaseRow> phasesOf(const Selection& selection);
Table phaseTable(const TracePtr& trace, std::vector<PhaseRow> rows);

/// The step time of each phase, over all ranks and recordings.
std::vector<KeyFigure> phaseFigures(const std::vector<PhaseRow>& rows);
/// Nothing if the server never waited.
std::optional<KeyFigure> requestWaitFigure(const std::vector<PhaseRow>& rows);

} // namespace kernlane

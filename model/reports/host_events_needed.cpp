#include "model/reports/host_events_needed.h"

#include "model/base/errors.h"
#include "model/trace/formats.h"
#include "model/trace/message_columns.h"

#include <algorithm>

namespace kernlane {

std::string whyNoHostEvents(const Trace& trace)
{
    // Only a launch file has the columns of messages, and its exports keep them.
    const auto isReduced = [](const Source& source) {
        return source.format == formatNames::launchFile
            || findColumn(source.launchColumns, collectiveColumn.name) != nullptr;
    };
    return std::ranges::any_of(trace.sources(), isReduced)
        ? "This needs the host's events and their arguments, which a launch file leaves out. Open a trace that it was "
          "made from."
        : "";
}

void requireHostEvents(const Trace& trace)
{
    if (const std::string reason = whyNoHostEvents(trace); !reason.empty()) {
        throw UsageError(reason);
    }
}

} // namespace kernlane

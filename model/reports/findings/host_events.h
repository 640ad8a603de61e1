#pragma once

#include "model/reports/critical_path/host_activity.h"

namespace kernlane {

/// What the host runs during some times. A name is empty if no event stands out.
struct HostEvents {
    struct Share {
        std::string name;
        double percent = 0;
    };

    /// The shortest of the events that cover half of the times, or else the one that covers most.
    Share innermost;
    /// The shortest annotation that covers half of the times.
    Share annotation;
    /// The op or runtime call that covers most.
    Share op;
};

/// Looks at `threads`, and if nothing stands out there, at all host threads of the Process.
HostEvents hostEventsDuring(const Trace& trace, const Process& process, std::span<const HostThread> threads,
    const Intervals& times, const std::stop_token& stop);

} // namespace kernlane

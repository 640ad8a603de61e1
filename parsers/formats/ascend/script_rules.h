#pragma once

#include "model/trace/source.h"

#include <map>

namespace kernlane::ascend {

/// A row as the vendor's per-shape comparison script reads it.
struct ScriptRow {
    /// The kernel is empty for a row with no type.
    ScriptLaunch figures;
    /// Needed only of a collective.
    double startMicroseconds = 0;
};

inline bool isScriptCollective(std::string_view type) { return type.starts_with("hcom_"); }

/// Decides which launches of a profile are set against a simulation. The profiler lists a collective twice, and adds
/// AICPU companions that the simulator does not have.
class ScriptRules {
public:
    /// For the launch that was last added to `source`. The rows come in file order.
    void apply(const ScriptRow& row, Source& source);

private:
    struct Collective {
        std::uint32_t scriptLaunch = 0;
        LaunchIndex longest = 0;
    };

    /// By start in whole microseconds, type and shape.
    std::map<std::tuple<double, StringId, StringId>, Collective> m_collectives;
};

} // namespace kernlane::ascend

#pragma once

#include "model/trace/source.h"
#include "model/vendors/ascend/ascend_data.h"

#include <map>

/// Classifies an NPU's tasks and decides which of them count, in the same way for every file of a profile.
namespace kernlane::ascend {

/// `hcom_allReduce__868_0_1` becomes `hcom_allReduce_`, the collective's type. The numbers differ from run to run.
/// Other names stay as they are.
std::string_view withoutInstanceNumbers(std::string_view name);

/// `core` is the operator's task type. Any of the three may be unknown.
LaunchKind kindOfOperator(std::string_view name, std::string_view type = {}, std::string_view core = {});

/// False for a profile of level 0, whose launches take the shapes of the host's ops.
bool hasOwnShapes(const Source& source);

/// Whether a task of a stream runs an operator. The others wait, signal, copy or serve a collective.
bool runsOperator(std::string_view name, std::string_view taskType);

/// Tallies the tasks that run no operator. The vendor's tables omit them, so they are drawn but are not launches.
class UncountedTasks {
public:
    void add(std::string_view name, Picoseconds duration);
    void report(Diagnostics& diagnostics) const;

private:
    std::size_t m_copies = 0;
    Picoseconds m_copyTime{};
    std::size_t m_others = 0;
};

/// A row as the vendor's per-shape comparison script reads it.
struct ScriptRow {
    /// The kernel is empty for a row with no type.
    ScriptLaunch figures;
    /// Needed only for a collective.
    double startMicroseconds = 0;
};

inline bool isScriptCollective(std::string_view type) { return type.starts_with("hcom_"); }

/// Decides which launches of a profile are compared with a simulation. The profiler lists a collective twice, and adds
/// AICPU companions that the simulator does not have.
class ScriptRules {
public:
    /// Applies to the launch that was last added to `source`. The rows must come in file order.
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

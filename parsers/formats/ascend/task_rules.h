#pragma once

#include "model/trace/source.h"

/// What the names of an NPU's tasks mean, in whichever file of a profile they stand.
namespace kernlane::ascend {

inline constexpr std::array<VendorColumn, 2> operatorColumns{{
    {"instance", "Instance", "The name of this instance of the operator"},
    {"core", "Core", "The kind of core that ran it"},
}};

/// `hcom_allReduce__868_0_1` becomes `hcom_allReduce_`, the collective's type. The numbers differ from run to run.
/// Other names stay as they are.
std::string_view withoutInstanceNumbers(std::string_view name);

/// `core` is the operator's task type. Any of the three may be unknown.
LaunchKind kindOfOperator(std::string_view name, std::string_view type = {}, std::string_view core = {});

/// False for a profile of level 0, whose launches take the shapes of the host's ops.
bool hasOwnShapes(const Source& source);

/// Whether a task of a stream runs an operator. The others wait, signal, copy or serve a collective.
bool runsOperator(std::string_view name, std::string_view taskType);

/// Tallies the tasks that run no operator. The vendor's tables leave them out, so they are drawn and not counted.
class UncountedTasks {
public:
    void add(std::string_view name, Picoseconds duration);
    void tell(Diagnostics& diagnostics) const;

private:
    std::size_t m_copies = 0;
    Picoseconds m_copyTime{};
    std::size_t m_others = 0;
};

} // namespace kernlane::ascend

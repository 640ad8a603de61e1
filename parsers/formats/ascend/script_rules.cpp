#include "parsers/formats/ascend/script_rules.h"

#include <cmath>

namespace kernlane::ascend {

void ScriptRules::apply(const ScriptRow& row, Source& source)
{
    const auto index = static_cast<LaunchIndex>(source.launches.size() - 1);
    const std::string_view type = source.strings[row.figures.kernel];
    if (type.empty() || type.ends_with("AicpuKernel")) {
        source.launches.whole()[index].hasNoCounterpart = true;
        return;
    }
    if (!isScriptCollective(type)) {
        source.scriptLaunches.add(row.figures);
        return;
    }
    // The start is cut after it has become a double, as in the script, so x.900 can fall into the next microsecond.
    const auto [entry, isNew]
        = m_collectives.try_emplace({std::trunc(row.startMicroseconds), row.figures.kernel, row.figures.shapeKey});
    Collective& collective = entry->second;
    if (isNew) {
        collective = {source.scriptLaunches.add({row.figures.kernel, row.figures.shapeKey}), index};
    }
    double& longest = source.scriptLaunches[collective.scriptLaunch].microseconds;
    const bool isLonger = row.figures.microseconds > longest;
    if (!isNew) {
        source.launches.whole()[isLonger ? collective.longest : index].hasNoCounterpart = true;
    }
    if (isLonger) {
        longest = row.figures.microseconds;
        collective.longest = index;
    }
}

} // namespace kernlane::ascend

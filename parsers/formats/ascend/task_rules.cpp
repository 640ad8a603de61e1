#include "parsers/formats/ascend/task_rules.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kernlane::ascend {
namespace {

/// The name prefixes of the runtime's and HCCL's own tasks.
constexpr std::array<std::string_view, 14> runtimeTaskStems{"CAPTURE_", "EVENT_", "LABEL_", "MEMCPY", "MEM_", "MODEL_",
    "NOTIFY_", "Notify ", "Notify_", "PROFILING_", "RDMA", "SDMA", "STREAM_", "Write Value"};

bool isCoreType(std::string_view taskType)
{
    return taskType.starts_with("AI_") || taskType.starts_with("MIX_") || taskType.starts_with("KERNEL_")
        || taskType == "DSA_SQE";
}

} // namespace

std::string_view withoutInstanceNumbers(std::string_view name)
{
    while (name.starts_with("hcom_") && isDigit(name.back())) {
        const std::size_t separator = name.find_last_not_of("0123456789");
        if (name[separator] != '_') {
            break;
        }
        name = name.substr(0, separator);
    }
    return name;
}

LaunchKind kindOfOperator(std::string_view name, std::string_view type, std::string_view core)
{
    // A collective that runs on an AI CPU or a vector core has a second entry there, with one of these endings.
    const auto isCompanion
        = [](std::string_view text) { return text.ends_with("AicpuKernel") || text.ends_with("AivKernel"); };
    const std::string_view kernel = type.empty() ? name : type;
    if (kernel.starts_with("hcom_") || isCompanion(name) || isCompanion(type) || equalIgnoringCase(core, "HCCL")
        || equalIgnoringCase(core, "communication")) {
        return LaunchKind::Communication;
    }
    return kernel.starts_with("MEMCPY") || contains(core, "DMA") ? LaunchKind::Memory : LaunchKind::Compute;
}

bool hasOwnShapes(const Source& source)
{
    return std::ranges::any_of(std::views::iota(std::size_t{0}, source.launches.size()),
        [&](std::size_t index) { return source.launches.field(index, &Launch::shape) != StringId::Empty; });
}

bool runsOperator(std::string_view name, std::string_view taskType)
{
    if (isCoreType(taskType)) {
        return true;
    }
    // A task with no operator is named after its type. Old versions give nearly every task the type "Other".
    return name != taskType && !taskType.ends_with("_SQE") && !name.ends_with("_SQE")
        && !equalIgnoringCase(taskType, "mstx")
        && std::ranges::none_of(runtimeTaskStems, [name](std::string_view stem) { return name.starts_with(stem); });
}

void UncountedTasks::add(std::string_view name, Picoseconds duration)
{
    if (name.starts_with("MEMCPY") || name.ends_with("DMA_SQE")) {
        ++m_copies;
        m_copyTime = std::min<Picoseconds>(m_copyTime + duration, longestSpan);
    } else {
        ++m_others;
    }
}

void UncountedTasks::report(Diagnostics& diagnostics) const
{
    if (m_copies > 0) {
        diagnostics.state(Severity::Note,
            fmt::format("copies, which are drawn but, as in kernel_details.csv, are not launches: {} ({})",
                countText(m_copies), durationText(m_copyTime)));
    }
    if (m_others > 0) {
        diagnostics.state(Severity::Note,
            "waits, signals and the inner tasks of collectives, which are drawn but are not launches: "
                + countText(m_others));
    }
}

void ScriptRules::apply(const ScriptRow& row, Source& source)
{
    const auto index = static_cast<LaunchIndex>(source.launches.size() - 1);
    const std::string_view type = source.strings[row.figures.kernel];
    if (type.empty() || type.ends_with("AicpuKernel")) {
        source.launches.whole()[index].hasNoCounterpart = true;
        return;
    }
    BlockVector<ScriptLaunch>& scriptLaunches = source.attachments.edit<ScriptLaunches>().launches;
    if (!isScriptCollective(type)) {
        scriptLaunches.add(row.figures);
        return;
    }
    // As in the script, the start is truncated after rounding to a double, so x.900 can fall into the next microsecond.
    const auto [entry, isNew]
        = m_collectives.try_emplace({std::trunc(row.startMicroseconds), row.figures.kernel, row.figures.shapeKey});
    Collective& collective = entry->second;
    if (isNew) {
        collective = {scriptLaunches.add({row.figures.kernel, row.figures.shapeKey}), index};
    }
    double& longest = scriptLaunches[collective.scriptLaunch].microseconds;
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

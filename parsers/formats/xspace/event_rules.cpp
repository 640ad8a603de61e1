#include "parsers/formats/xspace/event_rules.h"

#include "model/base/text.h"
#include "parsers/assembly/event_set.h"
#include "parsers/format.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::xspace {
namespace {

/// XProf adds lines that repeat the streams' time, with ids from 0xDEADBEEF on.
bool isDerived(const Line& line) { return static_cast<std::uint32_t>(line.id) - 0xDEADBEEFU < 100; }

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> stems)
{
    return std::ranges::any_of(stems, [text](std::string_view stem) { return text.starts_with(stem); });
}

/// The M of "SparseCore M" and of "SparseCore KIND M".
Maybe<std::int64_t> sparseCoreOf(std::string_view plane)
{
    return contains(plane, " SparseCore") ? numberAfter(plane.substr(plane.rfind(' ')), " ").valueOr(0)
                                          : Maybe<std::int64_t>();
}

} // namespace

PlaneRole roleOfPlane(std::string_view name)
{
    if (const Maybe<std::int64_t> tpu = numberAfter(name, "device:TPU:")) {
        return {PlaneKind::Tpu, *tpu + 1000 * (sparseCoreOf(name).valueOr(-1) + 1)};
    }
    if (const Maybe<std::int64_t> gpu = numberAfter(name, "device:GPU:")) {
        return {PlaneKind::Gpu, *gpu};
    }
    return {name.starts_with("/host:") ? PlaneKind::Host : PlaneKind::Other};
}

LineRole roleOfLine(PlaneKind plane, const Line& line)
{
    if (plane == PlaneKind::Host || plane == PlaneKind::Other) {
        return plane == PlaneKind::Host ? LineRole::Host : LineRole::Plain;
    }
    if (line.name == "Steps" || line.name == "Sparse Core Steps") {
        return LineRole::Steps;
    }
    if (line.name == "XLA Modules" || line.name == "Sparse Core Modules") {
        return LineRole::Modules;
    }
    if (plane == PlaneKind::Gpu) {
        return isDerived(line) ? LineRole::Plain : LineRole::Stream;
    }
    if (line.name == "XLA Ops" || line.name == "Sparse Core Ops") {
        return LineRole::Ops;
    }
    return unitOfLine(line.name) ? LineRole::Llo : LineRole::Plain;
}

std::optional<LloUnit> unitOfLine(std::string_view name)
{
    if (name == "Pallas Primitives" || name == "Source Lines" || name == "Source code") {
        return LloUnit::Note;
    }
    constexpr std::string_view ending = " Instructions";
    if (!name.ends_with(ending)) {
        return std::nullopt;
    }
    name.remove_suffix(ending.size());
    if (name == "LLO" || name.starts_with("MXU")) {
        return name == "LLO" ? LloUnit::Other : LloUnit::Mxu;
    }
    const auto unit = static_cast<LloUnit>(std::ranges::find(lloUnitNames, name) - lloUnitNames.begin());
    return unit < LloUnit::Other ? std::optional(unit) : std::nullopt;
}

std::string deviceModelOf(const Stats& plane)
{
    for (const Stat name : {Stat::DeviceType, Stat::GpuName}) {
        if (plane.has(name)) {
            return textOf(plane[name]);
        }
    }
    if (!plane.has(Stat::CapabilityMajor) || !plane.has(Stat::CoreCount)) {
        return {};
    }
    return std::string(trimmed(fmt::format("{} GPU (capability {}.{}, {} cores)", textOf(plane[Stat::DeviceVendor]),
        textOf(plane[Stat::CapabilityMajor]), textOf(plane[Stat::CapabilityMinor]), textOf(plane[Stat::CoreCount]))));
}

std::string_view kernelDetail(std::string_view details, std::string_view key)
{
    for (details = trimmed(details); !details.empty(); details = trimmed(details)) {
        const std::string_view word = details.substr(0, std::ranges::find_if(details, isSpace) - details.begin());
        if (word.starts_with(key) && word.substr(key.size()).starts_with(':')) {
            return word.substr(key.size() + 1);
        }
        details.remove_prefix(word.size());
    }
    return {};
}

std::optional<std::string_view> opTypeInPath(std::string_view path)
{
    if (path.empty() || path.starts_with("XlaModule:")) {
        return std::nullopt;
    }
    path.remove_suffix(path.ends_with(':') ? 1 : 0);
    return path.substr(path.find_last_of(":/") + 1);
}

std::string_view frameworkOpOf(const EventStats& stats)
{
    const auto opIn = [&](Stat stat) { return opTypeInPath(rawOf(stats[stat])); };
    return opIn(Stat::OpPath).value_or(opIn(Stat::TfOp).value_or(opIn(Stat::OuterAnnotation).value_or("")));
}

GpuWork gpuWorkOf(const EventStats& stats)
{
    for (const auto& [details, work] : {std::pair(Stat::KernelDetails, GpuWork::Kernel),
             {Stat::MemcpyDetails, GpuWork::Copy}, {Stat::MemsetDetails, GpuWork::Memset}}) {
        if (!rawOf(stats[details]).empty()) {
            return work;
        }
    }
    return stats.own.has(Stat::GraphExecId) || stats.shared.has(Stat::GraphExecId) ? GpuWork::Graph : GpuWork::None;
}

LaunchKind kindOfGpuKernel(std::string_view name)
{
    if (isGpuCollective(name)) {
        return LaunchKind::Communication;
    }
    const bool isCopy = name.starts_with("__amd_rocclr_copy") || name.starts_with("__amd_rocclr_fill");
    return isCopy ? LaunchKind::Memory : LaunchKind::Compute;
}

bool namesCollective(std::string_view text)
{
    return startsWithAny(text, {"all-", "ragged-all-to-all", "reduce-scatter", "collective-", "send", "recv"});
}

LaunchKind kindOfTpuOp(std::string_view name, std::string_view opcode, std::string_view category)
{
    // The start and done halves of an asynchronous collective can be fusions or async calls, and only their names
    // identify them. A fusion that contains a collective is identified only by its category.
    const bool isAsyncPart = opcode.ends_with("-start") || opcode.ends_with("-update") || opcode.ends_with("-done");
    if (namesCollective(opcode) || namesCollective(category) || name.starts_with("async-collective-")
        || (isAsyncPart && namesCollective(name))) {
        return LaunchKind::Communication;
    }
    return startsWithAny(opcode, {"copy", "infeed", "outfeed"}) ? LaunchKind::Memory : LaunchKind::Compute;
}

Maybe<std::int64_t> stepNumberOf(const EventStats& stats, std::string_view name)
{
    for (const StatValue& value :
        {stats[Stat::StepNum], stats[Stat::StepName], StatValue(name), stats[Stat::GroupId]}) {
        if (const Maybe<std::int64_t> number = integerOf(value)) {
            return number;
        }
    }
    return std::nullopt;
}

std::string betterLloName(std::string_view name, const EventStats& stats)
{
    if (!name.starts_with("ID:") && !std::ranges::all_of(name, isDigit)) {
        return {};
    }
    for (const Stats* owner : {&stats.own, &stats.shared}) {
        for (const Stat stat : {Stat::Msg, Stat::Message, Stat::Annotation, Stat::Label}) {
            if (std::string text = textOf((*owner)[stat]); !text.empty()) {
                return text;
            }
        }
    }
    return {};
}

LloEvent lloEventOf(const EventStats& stats, StringPool& strings)
{
    const auto text = [&](Stat stat) { return strings.intern(textOf(stats[stat])); };
    return {.details = text(Stat::Details),
        .sourceInfo = text(Stat::SourceInfo),
        .scopes = text(Stat::LloScopes),
        .primitive = text(Stat::PallasPrimitive),
        .callStack = text(Stat::SourceCallStack),
        .bundle = integerOf(stats[Stat::BundleNumber]),
        .ordinal = integerOf(stats[Stat::InstructionOrdinal]),
        .unitId = integerOf(stats[Stat::UnitId])};
}

} // namespace kernlane::xspace

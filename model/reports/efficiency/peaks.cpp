#include "model/reports/efficiency/peaks.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/vendors/vendor_work.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kernlane {
namespace {

/// The words that tell one model from another. All must agree: an H200 NVL is not an H200.
std::string modelWords(std::string_view name)
{
    constexpr std::array<std::string_view, 8> brands{"nvidia", "tesla", "geforce", "amd", "instinct", "oam", "vf", ""};
    std::string text = lowered(name);
    std::ranges::replace_if(text, [](char c) { return c == '-' || c == '_'; }, ' ');
    std::string words;
    for (const std::string_view word : split(text, ' ')) {
        words += std::ranges::count(brands, word) > 0 ? "" : std::string(word) + ' ';
    }
    return words;
}

bool isNamed(const DevicePeaks& device, std::string_view name)
{
    const std::string words = modelWords(name);
    const auto matches = [&](const std::string& known) { return !words.empty() && modelWords(known) == words; };
    return matches(device.name) || std::ranges::any_of(device.recordedNames, matches);
}

bool hasProperties(const DevicePeaks& device, const DeviceFacts& facts)
{
    return !device.capability.empty() && device.capability == facts.capability
        && device.cores == static_cast<double>(facts.cores.valueOr(0)) && device.memoryGibibytes
        && std::abs(static_cast<double>(facts.memoryBytes.valueOr(0)) / 0x1p30 / *device.memoryGibibytes - 1) < 0.1;
}

const DevicePeaks* findDevice(const PeakChoices& choices, const std::function<bool(const DevicePeaks&)>& isWanted)
{
    for (const std::vector<DevicePeaks>* list : {&choices.own, &builtInPeaks()}) {
        if (const auto found = std::ranges::find_if(*list, isWanted); found != list->end()) {
            return &*found;
        }
    }
    return nullptr;
}

const DevicePeaks& chosenDevice(const PeakChoices& choices, const std::string& name)
{
    if (const DevicePeaks* found = findDevice(choices, [&](const DevicePeaks& each) { return isNamed(each, name); })) {
        return *found;
    }
    std::vector<std::string_view> names;
    for (const std::vector<DevicePeaks>* list : {&choices.own, &builtInPeaks()}) {
        std::ranges::copy(*list | std::views::transform(&DevicePeaks::name), std::back_inserter(names));
    }
    throw UsageError(fmt::format("no peaks are known for \"{}\". The nearest names are {}. Give others with --peaks.",
        elided(name, 60), nearestNames(name, names)));
}

std::optional<DevicePeaks> peaksOfRecordedDevice(const Source& source, const PeakChoices& choices, Diagnostics& notices)
{
    const DeviceFacts& facts = source.deviceFacts;
    const auto isRecorded = [&](const DevicePeaks& each) { return isNamed(each, source.deviceModel); };
    if (facts.teraflops > 0 && facts.gigabytesPerSecond > 0 && std::ranges::none_of(choices.own, isRecorded)) {
        return DevicePeaks{.name = source.deviceModel,
            .gigabytesPerSecond = facts.gigabytesPerSecond,
            .teraflops = {{Precision::Bf16, facts.teraflops}},
            .source = "the trace"};
    }
    const DevicePeaks* named = findDevice(choices, isRecorded);
    if (named != nullptr && (!named->cores || !facts.cores || named->cores == static_cast<double>(*facts.cores))) {
        return *named;
    }
    if (named != nullptr) {
        notices.state(Severity::Caution,
            fmt::format("the {} has {} of {:.0f} compute units, so it may be a partition and gets no percentages. Give "
                        "its peaks with --peaks",
                named->name, *facts.cores, named->cores.value_or(0)));
    } else if (const auto* alike = findDevice(choices, [&](const auto& each) { return hasProperties(each, facts); })) {
        notices.state(Severity::Note,
            fmt::format("the device is taken as an {}, by its architecture, compute units and memory", alike->name));
        return *alike;
    } else if (source.deviceModel.empty()) {
        notices.state(Severity::Note,
            fmt::format("the file does not name its device, so there are no percentages of a roof. Name it with {}",
                isOfTenstorrent(source) ? "--arch" : "--device-model, or give its peaks with --peaks"));
    } else {
        notices.state(Severity::Note,
            fmt::format("no peaks are known for \"{}\", so there are no percentages of a roof. Give them with --peaks",
                elided(source.deviceModel, 60)));
    }
    return std::nullopt;
}

} // namespace

std::optional<double> DevicePeaks::teraflopsAt(Precision precision, Maybe<std::int64_t> usedCores) const
{
    const auto found = teraflops.find(precision);
    if (found == teraflops.end() || precision < Precision::HiFi4) {
        return found != teraflops.end() ? std::optional(found->second) : std::nullopt;
    }
    const std::optional<double> count = usedCores ? static_cast<double>(*usedCores) : cores;
    return count ? std::optional(found->second * *count) : std::nullopt;
}

std::optional<DevicePeaks> peaksOf(const Source& source, const PeakChoices& choices, Diagnostics& notices)
{
    if (!choices.deviceModel.empty()) {
        return chosenDevice(choices, choices.deviceModel);
    }
    if (choices.own.size() == 1) {
        return choices.own.front();
    }
    if (!choices.own.empty() && std::ranges::none_of(choices.own, [&](const DevicePeaks& each) {
            return isNamed(each, source.deviceModel) || isNamed(each, choices.architecture)
                || hasProperties(each, source.deviceFacts);
        })) {
        notices.state(Severity::Caution,
            fmt::format("the peaks file has no device named \"{}\". Choose one of its devices with --device-model",
                elided(source.deviceModel, 60)));
    }
    if (!choices.architecture.empty()) {
        if (isOfTenstorrent(source) && source.deviceModel.empty()) {
            return chosenDevice(choices, choices.architecture);
        }
        notices.state(Severity::Note,
            "--arch is only for Tenstorrent files that do not name their architecture; --device-model overrides any");
    }
    return peaksOfRecordedDevice(source, choices, notices);
}

} // namespace kernlane

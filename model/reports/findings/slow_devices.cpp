#include "model/reports/findings/slow_devices.h"

#include "model/base/text.h"
#include "model/table/kernel_labels.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

/// A chip's work without its collectives, in which a fast chip waits for a slow one.
struct ChipWork {
    Maybe<std::int64_t> device;
    std::size_t launches = 0;
    Picoseconds time{};
    std::map<std::string_view, Picoseconds> byKernel;
};

/// The fastest chip comes first.
std::vector<ChipWork> workOfChips(const Selection& selection)
{
    const Trace& trace = *selection.trace;
    std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, ChipWork> chips;
    for (const auto& [ref, duration] : selection.launches) {
        if (duration && trace.recordingOf(ref.source) == 0
            && trace.field(ref, &Launch::kind) != LaunchKind::Communication) {
            const Maybe<std::int64_t> device = trace.field(ref, &Launch::device);
            ChipWork& chip = chips.try_emplace({ref.source, device}, device).first->second;
            ++chip.launches;
            chip.time = checkedSum(chip.time, *duration);
            chip.byKernel[trace.text(ref, &Launch::kernel)] += *duration;
        }
    }
    std::vector<ChipWork> sorted;
    std::ranges::transform(chips, std::back_inserter(sorted), [](auto& entry) { return std::move(entry.second); });
    std::ranges::stable_sort(sorted, {}, &ChipWork::time);
    return sorted;
}

Picoseconds meanTimeOf(std::span<const ChipWork> chips)
{
    Picoseconds sum{};
    for (const ChipWork& chip : chips) {
        sum = checkedSum(sum, chip.time);
    }
    return dividedRounded(sum, std::ssize(chips));
}

/// The kernel that accounts for over half of the difference between the two groups' means, or an empty name.
std::string_view kernelBehind(std::span<const ChipWork> slow, std::span<const ChipWork> fast)
{
    std::map<std::string_view, Picoseconds> excess;
    for (const auto& [chips, sign] : {std::pair(slow, 1), {fast, -1}}) {
        for (const ChipWork& chip : chips) {
            for (const auto& [kernel, time] : chip.byKernel) {
                excess[kernel] += sign * time / std::ssize(chips);
            }
        }
    }
    const auto largest = std::ranges::max_element(excess, {}, [](const auto& entry) { return entry.second; });
    return largest->second > (meanTimeOf(slow) - meanTimeOf(fast)) / 2 ? largest->first : "";
}

/// Each host numbers its chips from 0, so the chips of several files are only counted.
std::string chipsText(std::span<const ChipWork> chips, const Trace& trace)
{
    if (trace.processes().size() > trace.recordingCount() || trace.processes().front().sources.size() > 1) {
        return counted(chips.size(), "chip", "chips");
    }
    std::vector<std::int64_t> numbers;
    std::ranges::transform(
        chips, std::back_inserter(numbers), [](const ChipWork& chip) { return chip.device.valueOr(0); });
    std::ranges::sort(numbers);
    return (chips.size() > 1 ? "chips " : "chip ") + numberRangesText(numbers);
}

} // namespace

std::optional<SlowDevices> slowDevicesOf(const Selection& selection)
{
    const Trace& trace = *selection.trace;
    const std::vector<ChipWork> chips = selection.scope.mergeDevices ? std::vector<ChipWork>() : workOfChips(selection);
    if (chips.size() < 2) {
        return std::nullopt;
    }
    SlowDevices result{.slowest = chips.back().time, .fastest = chips.front().time};

    // The chips are split into fast and slow ones at the widest gap between neighbours.
    std::size_t firstSlow = 1;
    for (std::size_t index = 2; index < chips.size(); ++index) {
        const auto gapBefore = [&](std::size_t at) { return chips[at].time - chips[at - 1].time; };
        firstSlow = gapBefore(index) > gapBefore(firstSlow) ? index : firstSlow;
    }
    const std::span fast = std::span(chips).first(firstSlow);
    const std::span slow = std::span(chips).subspan(firstSlow);
    constexpr double slowerPercent = 10;
    const double percent = percentOf(meanTimeOf(slow) - meanTimeOf(fast), meanTimeOf(fast)).value_or(0);
    if (percent < slowerPercent) {
        return result;
    }
    const auto [fewest, most] = std::ranges::minmax_element(chips, {}, &ChipWork::launches);
    const std::string_view kernel = kernelBehind(slow, fast);
    result.excess = chips.back().time - fast.back().time;
    result.haveEqualLaunches = fewest->launches == most->launches;
    result.finding = {
        .text = fmt::format("{} {} {:.0f}% {} than {}: {} against {} without collectives{}",
            capitalised(chipsText(slow, trace)), slow.size() > 1 ? "are" : "is", percent,
            result.haveEqualLaunches ? "slower" : "busier", chipsText(fast, trace), durationText(meanTimeOf(slow)),
            durationText(meanTimeOf(fast)), kernel.empty() ? "" : ", mostly in " + elided(shortKernelName(kernel), 60)),
        .kernel = std::string(kernel),
        .isAlsoRanked = true};
    return result;
}

} // namespace kernlane

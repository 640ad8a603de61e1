#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Both ends included.
struct StepRange {
    std::int64_t first = 0;
    std::int64_t last = 0;

    [[nodiscard]] bool contains(std::int64_t step) const { return step >= first && step <= last; }
    bool operator==(const StepRange&) const = default;
};

/// What a filter does to a selection, and so what analyses may assume. Filters are applied in this order.
enum class FilterEffect : std::uint8_t {
    /// Replaces the recorded steps, and drops no launch.
    DefinesSteps,
    /// Keeps ranges of the issue order.
    Signposts,
    /// Keeps whole steps, by `FilterPass::keepSteps`.
    KeepsSteps,
    /// Keeps a time range on the device, and so may keep only part of a step.
    KeepsTime,
    /// Keeps whole ranks or devices.
    KeepsHardware,
    /// Replaces the launches of several devices by one.
    MergesLaunches,
    /// Keeps the launches that have some property. Device events that belong to no launch are dropped too.
    KeepsLaunches,
    /// Drops the launches that have some property, and no other event.
    DropsLaunches,
};

/// Which launches count. Each member is a filter with an entry in filters.cpp, and is off at its default value.
struct Scope {
    /// The name of the signposts that replace the recorded steps.
    std::string stepMarks;
    /// Signposts, as NAME, NAME@N or NAME@all.
    std::string start;
    std::string stop;
    std::string within;
    std::optional<StepRange> steps;
    /// The phases and batch sizes of serving steps.
    std::vector<std::string> phases;
    std::optional<StepRange> batch;
    /// By start on the device, from the trace's start.
    std::optional<TimeRange> range;
    std::vector<std::int64_t> ranks;
    std::vector<std::int64_t> devices;
    std::vector<LaunchKind> kinds;
    /// A TextFilter pattern for the kernel's name.
    std::string filter;
    /// A module, function, op or annotation, or a path of them.
    std::string under;
    bool mergeDevices = false;
    bool noAutotune = false;

    /// Whether a filter with this effect is on.
    [[nodiscard]] bool has(FilterEffect effect) const;
    [[nodiscard]] bool hasSignposts() const { return has(FilterEffect::Signposts); }
    /// Whether the scope drops launches that ran between the kept ones on the same device.
    [[nodiscard]] bool filtersLaunches() const;
    [[nodiscard]] bool keepsRank(Maybe<std::int64_t> rank) const;
    [[nodiscard]] bool keepsDevice(Maybe<std::int64_t> device) const;
    bool operator==(const Scope&) const = default;
};

// The values of filters as people type them. Each parser throws UsageError, with an example.

/// "1.5ms". Unlike the others, this parser returns nothing for bad text.
std::optional<Picoseconds> parseTime(std::string_view text);
/// "102" or "102..106".
StepRange parseStepRange(std::string_view text);
/// "32", "32..64", "32.." or "..64".
StepRange parseBatchRange(std::string_view text);
/// "prefill,mixed".
std::vector<std::string> parsePhases(std::string_view text);
/// "1.5ms..2s". Either end may be left out.
TimeRange parseTimeRange(std::string_view text);
/// "0,2,3".
std::vector<std::int64_t> parseNumberList(std::string_view text);
/// "compute,memory".
std::vector<LaunchKind> parseKinds(std::string_view text);

std::string stepRangeText(StepRange steps);
std::string batchRangeText(StepRange batch);
std::string phaseListText(std::span<const std::string> phases);
std::string timeRangeText(TimeRange range);
std::string numberListText(std::span<const std::int64_t> numbers);
std::string kindListText(std::span<const LaunchKind> kinds);

} // namespace kernlane

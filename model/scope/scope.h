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

/// Which launches count. The parts combine with AND, and an empty part keeps everything.
struct Scope {
    /// Signposts, as NAME, NAME@N or NAME@all.
    std::string start;
    std::string stop;
    std::string within;
    std::optional<StepRange> steps;
    /// By start on the device, from the trace's start.
    std::optional<TimeRange> range;
    std::vector<std::int64_t> ranks;
    std::vector<std::int64_t> devices;
    std::vector<LaunchKind> kinds;
    /// A TextFilter pattern for the kernel's name.
    std::string filter;
    bool mergeDevices = false;
    /// Leaves out the launches that an autotuner made only to time a configuration.
    bool noAutotune = false;

    [[nodiscard]] bool hasSignposts() const { return !start.empty() || !stop.empty() || !within.empty(); }
    /// Whether it leaves out launches that ran among those it keeps, on the same device.
    [[nodiscard]] bool filtersLaunches() const
    {
        return !filter.empty() || !kinds.empty() || mergeDevices || noAutotune;
    }
    [[nodiscard]] bool keepsRank(Maybe<std::int64_t> rank) const;
    [[nodiscard]] bool keepsDevice(Maybe<std::int64_t> device) const;
    bool operator==(const Scope&) const = default;
};

// The parts of a Scope as people type them. Each parser throws UsageError, with an example.

/// "1.5ms". It gives nothing in place of an error.
std::optional<Picoseconds> parseTime(std::string_view text);
/// "102" or "102..106".
StepRange parseStepRange(std::string_view text);
/// "1.5ms..2s". Either end may be left out.
TimeRange parseTimeRange(std::string_view text);
/// "0,2,3".
std::vector<std::int64_t> parseNumberList(std::string_view text);
/// "compute,memory".
std::vector<LaunchKind> parseKinds(std::string_view text);

std::string stepRangeText(StepRange steps);
std::string timeRangeText(TimeRange range);
std::string numberListText(std::span<const std::int64_t> numbers);
std::string kindListText(std::span<const LaunchKind> kinds);

} // namespace kernlane

#pragma once

#include "model/trace/source.h"

namespace kernlane::triton {

inline constexpr std::array<VendorColumn, 3> logColumns{{
    {"autotune", "Autotune", "\"trial\" if the autotuner only launched it to time a configuration"},
    {"num_warps", "Warps", "The warps that it was compiled for", true},
    {"num_stages", "Stages", "The pipeline stages that it was compiled for", true},
}};

inline bool isTrial(const Launch& launch) { return launch.vendorValues.front() != StringId::Empty; }

struct LaunchExtras {
    /// Its place in the run, in newer parsed logs.
    Maybe<std::int64_t> occurrence;
    /// In LogEvents::signatures.
    StringId signature{};
};

struct Compilation {
    StringId kernel{};
    StringId hash{};
    RecordId record = 0;
    /// Its line within its chunk and the rest of its record, until the chunks before it are counted.
    std::uint32_t line = 0;
    std::string members;
};

/// From an older parsed log: inclusive ranges of places in the run, which pair with the launches of one hash.
struct PlacesInRun {
    StringId hash{};
    std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
};

/// The events of one chunk, or of all chunks so far.
struct LogEvents {
    /// Has the launches, strings, records and diagnostics.
    Source source;
    /// Lines that are not blank. tritonparse's line index counts these.
    std::uint32_t lineCount = 0;
    /// Parallel to the launches.
    BlockVector<LaunchExtras> extras;
    /// Each distinct set of launch settings, as lines of "name<tab>value".
    StringPool signatures;
    std::vector<Compilation> compilations;
    std::vector<PlacesInRun> places;

    void append(LogEvents later);
};

/// `firstLine` counts from 0, blank lines too.
LogEvents parseLines(std::string& lines, std::uint64_t firstLine);

} // namespace kernlane::triton

#pragma once

#include "model/trace/device_launches.h"
#include "parsers/format.h"
#include "parsers/formats/xspace/wire.h"

namespace kernlane::xspace {

/// The planes read so far. Planes come in any order, so data that links two planes is kept here until the file ends.
struct Profile {
    /// A line's slices start at their offsets until the file's origin is known.
    struct LineSlices {
        Nanoseconds timestamp{};
        SliceId first = 0;
        SliceId end = 0;
    };
    struct GpuLaunch {
        LaunchIndex launch = 0;
        Maybe<std::int64_t> correlation;
        std::optional<std::uint64_t> program;
        StringId instruction{};
    };

    Source source;
    /// A record is the index of its plane's dictionary, as a varint, and then the event without its times.
    std::vector<Dictionary> dictionaries;
    std::vector<LineSlices> lines;
    std::vector<GpuLaunch> gpuLaunches;
    /// Loops, calls and conditionals, which count as launches only if they contain no other op.
    std::vector<Launch> controlOps;
    /// The correlation id and the slice of each host call.
    std::vector<std::pair<std::int64_t, SliceId>> hostCalls;
    /// Steps, and runs of programs.
    std::vector<MarkedRange> ranges;
    /// The HLO proto of each program, by its id.
    std::map<std::uint64_t, std::string> programs;
    Maybe<Nanoseconds> startTime;
    std::size_t copies = 0;
    Picoseconds copyTime{};
    bool hasUnitLines = false;
};

/// Skips and counts each damaged event, line or plane. Returns false if the whole plane was skipped.
bool readPlane(std::string_view message, FilePosition position, Profile& profile, const ReadOptions& options);

Source finishProfile(Profile profile, const ReadOptions& options);

} // namespace kernlane::xspace

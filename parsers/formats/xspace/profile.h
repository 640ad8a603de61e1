#pragma once

#include "model/trace/source.h"
#include "parsers/format.h"
#include "parsers/formats/xspace/wire.h"

namespace kernlane::xspace {

/// A file's planes as far as they have been read. Planes come in any order, so whatever joins two waits here.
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
    /// A step, or a run of a program.
    struct Range {
        SliceId slice = 0;
        Maybe<std::int64_t> device;
        Maybe<std::int64_t> step;
    };

    Source source;
    /// A record is the index of its plane's dictionary, as a varint, and then the event.
    std::vector<Dictionary> dictionaries;
    std::vector<LineSlices> lines;
    std::vector<GpuLaunch> gpuLaunches;
    /// Loops, calls and conditionals: launches only if they hold no other op.
    std::vector<Launch> controlOps;
    /// By correlation id.
    std::vector<std::pair<std::int64_t, SliceId>> hostCalls;
    std::vector<Range> ranges;
    /// The HLO proto of each program, by its id.
    std::map<std::uint64_t, std::string> programs;
    Maybe<Nanoseconds> startTime;
    std::size_t copies = 0;
    Picoseconds copyTime{};
    bool hasUnitLines = false;
};

/// Damage costs the event, the line or the plane that it lies in, and is counted. Returns false if it cost the plane.
bool readPlane(std::string_view message, FilePosition place, Profile& profile, const ReadOptions& options);

Source finishProfile(Profile profile, const ReadOptions& options);

} // namespace kernlane::xspace

#include "parsers/formats/xspace/profile.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/device_launches.h"
#include "model/trace/lanes.h"
#include "model/trace/origin.h"
#include "model/vendors/tpu/tpu_data.h"
#include "parsers/assembly/launch_checks.h"
#include "parsers/formats/xspace/hlo.h"

#include <fmt/core.h>

namespace kernlane::xspace {
namespace {

constexpr NoticeKind damagedProgram{Severity::Warning, "damaged compiled programs, whose launches have no shape"};
constexpr NoticeKind enclosingOp{
    Severity::Note, "loops, calls and conditionals around other ops, not counted as launches"};
constexpr NoticeKind unmatchedInstruction{
    Severity::Note, "launches whose HLO instruction is not in the file, left without a shape"};

/// An epoch time in picoseconds would overflow, so the sum is taken in whole nanoseconds.
Maybe<Nanoseconds> wholeNanoseconds(Nanoseconds timestamp, Picoseconds offset)
{
    return movedBy(timestamp, std::chrono::floor<Nanoseconds>(offset));
}

void countFromOrigin(Profile& profile)
{
    Source& source = profile.source;
    const auto forEachSlice = [&](const auto& visit) {
        for (const Profile::LineSlices& line : profile.lines) {
            for (SliceId id = line.first; id < line.end; ++id) {
                visit(source.slices[id], wholeNanoseconds(line.timestamp, source.slices[id].start));
            }
        }
    };
    source.origin = chooseOrigin([&](const auto& visit) {
        forEachSlice([&](const Slice&, Maybe<Nanoseconds> start) {
            if (start) {
                visit(*start);
            }
        });
    });
    forEachSlice([&](Slice& slice, Maybe<Nanoseconds> start) {
        if (const Maybe<Picoseconds> since = sinceOrigin(source.origin, start)) {
            slice.start = *since + (slice.start % unitNs.length + unitNs.length) % unitNs.length;
        } else {
            slice.start = {};
            slice.form = slice.isTimed() ? SliceForm::Unplaced : SliceForm::UnplacedAndUntimed;
            source.diagnostics.count(strayTime);
        }
    });
}

/// On an epoch clock, the timestamps count from the earliest line.
void setLloTimestamps(Profile& profile)
{
    Source& source = profile.source;
    Nanoseconds base{};
    if (!profile.lines.empty() && !plausibleDuration(source.origin)) {
        base = Nanoseconds::max();
        for (const Profile::LineSlices& line : profile.lines) {
            base = line.timestamp > longestSpan ? std::min(base, line.timestamp) : base;
        }
    }
    auto line = profile.lines.begin();
    for (const LloEvent& event : lloOf(source).events) {
        line = std::find_if(line, profile.lines.end(), [&](const auto& each) { return event.slice < each.end; });
        source.attachments.edit<LloEvents>().lines[event.line].timestamp = sinceOrigin(base, line->timestamp);
    }
}

bool holdsAnotherSlice(const Source& source, SliceId id)
{
    const Slice& outer = source.slices[id];
    return outer.isPlaced() && std::ranges::any_of(source.tracks[outer.track].lanes, [&](const Lane& lane) {
        const auto next
            = std::ranges::lower_bound(lane, outer.start, {}, [&](SliceId each) { return source.slices[each].start; });
        return next != lane.end() && *next != id && source.slices[*next].start < outer.end()
            && source.slices[*next].end() <= outer.end();
    });
}

void addControlOps(Profile& profile)
{
    for (const Launch& launch : profile.controlOps) {
        if (holdsAnotherSlice(profile.source, *launch.slice)) {
            profile.source.slices[*launch.slice].category = StringId::Empty;
            profile.source.diagnostics.count(enclosingOp);
        } else {
            profile.source.launches.add(launch);
        }
    }
}

void joinHostCalls(Profile& profile)
{
    Source& source = profile.source;
    sortMostlyOrdered(profile.hostCalls);
    for (const Profile::GpuLaunch& gpu : profile.gpuLaunches) {
        const auto call
            = std::ranges::lower_bound(profile.hostCalls, std::pair(gpu.correlation.valueOr(0), SliceId{0}));
        if (call != profile.hostCalls.end() && gpu.correlation == call->first
            && source.slices[call->second].isPlaced()) {
            source.launches.whole()[gpu.launch].callSlice = call->second;
            source.launches.whole()[gpu.launch].issued = source.slices[call->second].start;
        }
    }
}

void addShapesFromPrograms(Profile& profile)
{
    Source& source = profile.source;
    std::map<std::uint64_t, std::vector<const Profile::GpuLaunch*>> launchesOfProgram;
    for (const Profile::GpuLaunch& gpu : profile.gpuLaunches) {
        if (gpu.program && gpu.instruction != StringId::Empty && source.launches[gpu.launch].shape == StringId::Empty) {
            launchesOfProgram[*gpu.program].push_back(&gpu);
        }
    }
    for (const auto& [program, launches] : launchesOfProgram) {
        try {
            const auto signatures = signaturesIn(profile.programs[program]);
            for (const Profile::GpuLaunch* gpu : launches) {
                const auto found = signatures.find(std::string(source.strings[gpu->instruction]));
                if (found != signatures.end()) {
                    source.launches.whole()[gpu->launch].shape = source.strings.intern(found->second);
                } else {
                    source.diagnostics.count(unmatchedInstruction);
                }
            }
        } catch (const protozero::exception&) {
            source.diagnostics.count(damagedProgram);
        }
    }
}

void noteWhatIsNotCounted(Profile& profile)
{
    Source& source = profile.source;
    if (profile.copies > 0) {
        source.diagnostics.state(Severity::Note,
            fmt::format("copies that are drawn but, as in XProf, not counted as launches: {} ({})",
                countText(profile.copies), durationText(profile.copyTime)));
    }
    if (source.launches.empty() && lloOf(source).events.empty() && profile.copies == 0) {
        source.diagnostics.state(Severity::Note, "no device activity was recorded");
    }
    if (std::ranges::any_of(lloOf(source).lines, &LloLine::isUnit)) {
        source.diagnostics.state(
            Severity::Note, "the times of most LLO instructions are estimates from the compiler's cycle costs");
    } else if (profile.hasUnitLines) {
        source.diagnostics.state(
            Severity::Note, fmt::format("its LLO lines hold no instructions; to record them, {}", howToRecordLlo));
    }
}

} // namespace

Source finishProfile(Profile profile, const ReadOptions& options)
{
    Source& source = profile.source;
    source.records.setDecoder([dictionaries = std::move(profile.dictionaries)](std::string_view raw) {
        const char* event = raw.data();
        const std::uint64_t plane = protozero::decode_varint(&event, raw.data() + raw.size());
        return dictionaries[plane].argumentsOf(raw.substr(event - raw.data()));
    });
    countFromOrigin(profile);
    setLloTimestamps(profile);
    parallelFor(options.threads, 2,
        [&](std::size_t task) { task == 0 ? arrangeLanes(source, options.threads) : joinHostCalls(profile); });
    throwIfStopped(options.stop);

    addControlOps(profile);
    for (Launch& launch : source.launches.whole()) {
        const Slice& slice = source.slices[*launch.slice];
        launch.start = slice.isPlaced() ? slice.start : Maybe<Picoseconds>();
    }
    addShapesFromPrograms(profile);
    countUnknownDevices(source, options);
    sortLaunchesByIssueTime(source);
    throwIfStopped(options.stop);
    addMarkedRanges(profile.ranges, source);
    placeSignpostsByTime(source);
    placeDeviceSignposts(source);
    assignSteps(source);
    findLaunchesOfLloEvents(source);

    std::ranges::stable_sort(source.trackGroups, [](const TrackGroup& left, const TrackGroup& right) {
        return left.isDevice != right.isDevice ? left.isDevice : naturallyBefore(left.name, right.name);
    });
    if (profile.startTime > Nanoseconds::zero() && plausibleDuration(source.origin)) {
        source.origin = movedBy(*source.origin, *profile.startTime).valueOr(*source.origin);
    }
    noteWhatIsNotCounted(profile);
    return std::move(source);
}

} // namespace kernlane::xspace

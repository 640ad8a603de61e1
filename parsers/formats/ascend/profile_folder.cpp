#include "parsers/formats/ascend/ascend_reader.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/trace/origin.h"
#include "parsers/formats/ascend/task_rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::ascend {
namespace {

/// Whether any launch is linked to a framework's op, and not only to a CANN call.
bool hasHostOps(const Source& source)
{
    for (const Launch& launch : source.launches) {
        if (launch.issued && !launch.callSlice) {
            return true;
        }
    }
    return false;
}

/// The kinds of file in a profile, the most detailed first.
enum class Detail : std::uint8_t {
    KernelDetails,
    OpSummary,
    DatabaseWithHost,
    TimelineWithHost,
    DatabaseAlone,
    TimelineAlone,
    PartialTable,
};

bool isWholeTable(Detail detail) { return detail <= Detail::OpSummary; }

bool canProvideHostSide(Detail detail) { return !isWholeTable(detail) && detail != Detail::PartialTable; }

bool isTimeline(Detail detail) { return detail == Detail::TimelineWithHost || detail == Detail::TimelineAlone; }

std::optional<Detail> detailOf(const Source& source)
{
    if (source.format == formatNames::ascendTraceView) {
        return hasHostOps(source) ? Detail::TimelineWithHost : Detail::TimelineAlone;
    }
    if (source.format == formatNames::ascendSqlite) {
        return hasHostOps(source) ? Detail::DatabaseWithHost : Detail::DatabaseAlone;
    }
    if (source.format != formatNames::ascendOpSummary && source.format != formatNames::ascendKernelDetails) {
        return std::nullopt;
    }
    if (source.isCutShort) {
        return Detail::PartialTable;
    }
    return source.format == formatNames::ascendOpSummary ? Detail::OpSummary : Detail::KernelDetails;
}

/// A file with its launches indexed by their start on the device, which is the same in every file of a profile.
struct ProfileFile {
    Source* source = nullptr;
    Detail detail = Detail::KernelDetails;
    std::vector<std::pair<Nanoseconds, LaunchIndex>> starts;
    bool hasHostSide = false;

    void indexStarts()
    {
        starts.clear();
        for (LaunchIndex index = 0; index < source->launches.size(); ++index) {
            if (const Maybe<Picoseconds> start = source->launches[index].start) {
                starts.emplace_back(*source->origin + std::chrono::duration_cast<Nanoseconds>(*start), index);
            }
        }
        std::ranges::sort(starts);
    }

    [[nodiscard]] const Launch* launchAt(Nanoseconds start) const
    {
        // The files round the starts of collectives differently.
        for (const int error : {0, -1, 1}) {
            const Nanoseconds time = movedBy(start, Nanoseconds(error)).valueOr(start);
            const auto found = std::ranges::lower_bound(starts, std::pair(time, LaunchIndex{0}));
            if (found != starts.end() && found->first == time) {
                return &source->launches.whole()[found->second];
            }
        }
        return nullptr;
    }
};

/// Whether most of a sample of the smaller file's launches are in the other too.
bool repeatsLaunches(const ProfileFile& first, const ProfileFile& second)
{
    const ProfileFile& sampled = first.starts.size() < second.starts.size() ? first : second;
    const ProfileFile& other = &sampled == &first ? second : first;
    constexpr std::size_t sampleSize = 64;
    std::size_t tried = 0;
    std::size_t found = 0;
    for (std::size_t i = 0; i < sampled.starts.size(); i += sampled.starts.size() / sampleSize + 1) {
        const auto& [start, index] = sampled.starts[i];
        const Launch* const same = other.launchAt(start);
        const Launch& launch = sampled.source->launches[index];
        const bool isOtherDevice = same != nullptr && same->device && launch.device && same->device != launch.device;
        found += same != nullptr && !isOtherDevice ? 1 : 0;
        ++tried;
    }
    return found * 2 > tried;
}

/// The more detailed files that list the same launches as `file`. Files in the same folder are preferred.
std::vector<ProfileFile*> ownersOf(const ProfileFile& file, std::vector<ProfileFile>& all)
{
    std::vector<ProfileFile*> sameFolder;
    std::vector<ProfileFile*> elsewhere;
    for (ProfileFile& owner : all) {
        const bool isOtherRank = owner.source->rank && file.source->rank && owner.source->rank != file.source->rank;
        if (owner.detail >= file.detail || owner.source->launches.empty() || isOtherRank) {
            continue;
        }
        const bool isBeside = folderOf(owner.source->name) == folderOf(file.source->name);
        const bool isItsTable = isBeside && isWholeTable(owner.detail) && isTimeline(file.detail);
        if (isItsTable || repeatsLaunches(file, owner)) {
            (isBeside ? sameFolder : elsewhere).push_back(&owner);
        }
    }
    return sameFolder.empty() ? elsewhere : sameFolder;
}

void copyHostSide(const ProfileFile& timeline, ProfileFile& table)
{
    const Source& from = *timeline.source;
    Source& to = *table.source;
    // The two files share a launch, so their origins are close.
    const Picoseconds shift = *from.origin - *to.origin;
    const bool takesShapes = !hasOwnShapes(to);
    for (const auto& [start, index] : table.starts) {
        const Launch* const same = timeline.launchAt(start);
        if (same == nullptr || !same->issued) {
            continue;
        }
        Launch& launch = to.launches.whole()[index];
        launch.issued = *same->issued + shift;
        launch.op = to.strings.intern(from.strings[same->op]);
        if (takesShapes) {
            launch.shape = to.strings.intern(from.strings[same->shape]);
            launch.dtype = to.strings.intern(from.strings[same->dtype]);
        }
    }
    table.hasHostSide = true;
    if (!std::ranges::includes(stepNumbers(from), stepNumbers(to))) {
        return; // The table has steps that the timeline lacks, and keeps its own signposts.
    }
    to.signposts.clear();
    for (const Signpost& signpost : from.signposts) {
        Signpost& copy = to.signposts.emplace_back(timedSignpost(to.strings.intern(from.strings[signpost.name]),
            *signpost.begin.time + shift, signpost.isRange ? *signpost.end.time + shift : Maybe<Picoseconds>()));
        copy.step = signpost.step;
    }
    sortLaunchesByIssueTime(to);
    placeSignpostsByTime(to);
    assignSteps(to);
    table.indexStarts();
}

/// Removes the launches from `file`. A slice stays on its track only if no owner draws the same launch.
void dropDuplicateLaunches(ProfileFile& file, const std::vector<ProfileFile*>& owners)
{
    Source& source = *file.source;
    std::vector<bool> isDrawnElsewhere(source.slices.size());
    for (const auto& [start, index] : file.starts) {
        isDrawnElsewhere[*source.launches[index].slice] = std::ranges::any_of(
            owners, [time = start](const ProfileFile* owner) { return owner->launchAt(time) != nullptr; });
    }
    for (Track& track : source.tracks) {
        for (Lane& lane : track.lanes) {
            std::erase_if(lane, [&](SliceId slice) { return isDrawnElsewhere[slice]; });
        }
        std::erase_if(track.lanes, [](const Lane& lane) { return lane.empty(); });
    }
    std::erase_if(source.flows, [&](Flow flow) { return isDrawnElsewhere[flow.from] || isDrawnElsewhere[flow.to]; });

    const Source& owner = *owners.front()->source;
    const bool isSameRun
        = std::ranges::any_of(owners, [&](const ProfileFile* each) { return repeatsLaunches(file, *each); });
    source.diagnostics.state(Severity::Note,
        fmt::format("this file's {} launches are not counted, because {} lists the launches of this profile{}",
            source.launches.size(), fileNameOf(owner.name),
            isSameRun ? "" : ". Their times do not match: if these are different runs, open them one by one"));
    source.recording = owner.recording.empty() ? owner.name : owner.recording;
    for (const ProfileFile* each : owners) {
        each->source->recording = source.recording;
        // Often only one database of a profile records the rank, so the files share it.
        source.rank = source.rank ? source.rank : each->source->rank;
        each->source->rank = each->source->rank ? each->source->rank : source.rank;
    }
    source.launches = {};
    source.attachments = {};
    source.signposts.clear();
    file.starts.clear();
}

Maybe<std::int64_t> rankOf(const Source& source, std::span<const std::string> otherFiles)
{
    constexpr std::string_view prefix = "profiler_info_";
    constexpr std::string_view suffix = ".json";
    for (const std::string_view path : otherFiles) {
        const std::string_view name = fileNameOf(path);
        if (name.starts_with(prefix) && name.ends_with(suffix) && source.name.starts_with(folderOf(path))) {
            return parseInteger(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
        }
    }
    return source.rank;
}

/// The profiler derives lanes such as `Free` from the device's tasks. These must not be mistaken for host work.
void markDeviceGroups(Source& timeline)
{
    for (TrackGroup& group : timeline.trackGroups) {
        const auto isNamed = [&](std::string_view process) {
            return group.name == process || group.name.ends_with(fmt::format(" · {}", process));
        };
        group.isDevice = group.isDevice || group.name.starts_with("NPU")
            || std::ranges::any_of(std::array{"Ascend Hardware", "Communication", "HCCL", "Overlap Analysis"}, isNamed);
    }
}

void keepOneListOfLaunches(std::vector<ProfileFile>& files)
{
    std::ranges::for_each(files, &ProfileFile::indexStarts);
    for (ProfileFile& file : files) {
        const std::vector<ProfileFile*> owners = ownersOf(file, files);
        for (ProfileFile* owner : owners) {
            if (canProvideHostSide(file.detail) && isWholeTable(owner->detail) && !owner->hasHostSide
                && repeatsLaunches(file, *owner)) {
                copyHostSide(file, *owner);
            }
        }
        if (!owners.empty()) {
            dropDuplicateLaunches(file, owners);
        }
    }
}

/// A table of memory records belongs to the profile in its folder.
void joinMemoryTable(Source& table, const std::vector<ProfileFile>& files)
{
    for (const ProfileFile& file : table.format == formatNames::ascendMemory ? files : std::span<const ProfileFile>()) {
        Source& beside = *file.source;
        if (folderOf(beside.name) == folderOf(table.name)) {
            beside.recording = beside.recording.empty() ? beside.name : beside.recording;
            table.recording = beside.recording;
            table.rank = beside.rank;
            return;
        }
    }
}

} // namespace

bool isProfilerSideFile(std::string_view path)
{
    const std::string_view folder = folderOf(path);
    const auto isNamed = [name = fileNameOf(path)](std::string_view prefix) { return name.starts_with(prefix); };
    const bool listsLaunches = std::ranges::any_of(std::array{"kernel_details", "op_summary", "trace_view"}, isNamed)
        || (isNamed("msprof_") && path.ends_with(".json"))
        || ((isNamed("msprof_") || isNamed("ascend_pytorch_profiler")) && path.ends_with(".db"));
    const bool isInProfile
        = contains(folder, "_ascend_pt/") || contains(folder, "ASCEND_PROFILER_OUTPUT/") || contains(folder, "PROF_");
    return (isInProfile && !listsLaunches) || fileNameOf(path) == "analysis.db";
}

void relateProfileFiles(std::span<Source* const> sources, std::span<const std::string> otherFiles)
{
    std::vector<ProfileFile> files;
    for (Source* source : sources) {
        if (const std::optional<Detail> detail = detailOf(*source)) {
            source->rank = rankOf(*source, otherFiles);
            if (isTimeline(*detail)) {
                markDeviceGroups(*source);
            }
            // msprof cuts a long table or timeline into files named NAME_slice_N.
            const std::size_t slice = source->name.rfind("_slice_");
            if (slice != std::string::npos && slice > folderOf(source->name).size()) {
                source->recording = folderOf(source->name).empty() ? "./" : folderOf(source->name);
            }
            files.push_back({source, *detail});
        }
    }
    std::ranges::stable_sort(files, {}, &ProfileFile::detail);
    if (!files.empty() && files.front().detail != files.back().detail) {
        keepOneListOfLaunches(files);
    }
    for (Source* source : sources) {
        joinMemoryTable(*source, files);
    }
}

} // namespace kernlane::ascend

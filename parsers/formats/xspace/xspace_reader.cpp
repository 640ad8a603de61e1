#include "parsers/formats/xspace/xspace_reader.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/formats/xspace/profile.h"
#include "parsers/protobuf/field_stream.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::xspace {
namespace {

constexpr std::uint32_t planeField = bytesField(1);
constexpr std::uint32_t errorField = bytesField(2);
constexpr std::uint32_t warningField = bytesField(3);
constexpr std::uint32_t hostField = bytesField(4);

/// XSpace has no magic number, and a Perfetto trace begins the same way, so the first plane's name decides.
bool isXSpace(PeekStream& in)
{
    std::string_view head = in.peek(65'536);
    std::optional<std::uint64_t> field = takeVarint(head);
    for (; field >= errorField && field <= hostField && field.value_or(0) % 8 == 2; field = takeVarint(head)) {
        head.remove_prefix(std::min(takeVarint(head).value_or(0), head.size()));
    }
    if (field != planeField || !takeVarint(head)) {
        return false;
    }
    field = takeVarint(head);
    if (field == varintField(1) && takeVarint(head)) {
        field = takeVarint(head);
    }
    const std::uint64_t nameLength = takeVarint(head).value_or(0);
    const std::string_view name = head.substr(0, nameLength);
    return field == bytesField(2)
        && (name.starts_with("/host:") || name.starts_with("/device:") || name.starts_with("#Chip")
            || name == "Task Environment");
}

Profile readPlanes(PeekStream& in, const ReadOptions& options)
{
    Profile profile{.source = {.format = formatNames::xspace}};
    Source& source = profile.source;
    FieldStream space(in, options.threads);
    bool hasPlane = false;
    while (space.next()) {
        if (space.field() == planeField) {
            hasPlane = readPlane(space.value(), space.valuePosition(), profile, options) || hasPlane;
        } else if (space.field() == errorField || space.field() == warningField) {
            source.diagnostics.state(
                Severity::Warning, "the profiler reports: " + elided(validUtf8(space.value()), 1000));
            const auto isMentioned
                = [report = lowered(space.value())](const char* word) { return contains(report, word); };
            source.missing.isReportedByProfiler = source.missing.isReportedByProfiler
                || std::ranges::any_of(std::array{"drop", "lost", "full"}, isMentioned);
        } else if (space.field() == hostField) {
            source.host = validUtf8(space.value());
        }
    }
    if (!hasPlane) {
        throw InputError(space.brokenAt(), "the file is damaged or cut short, and has no complete plane",
            "Copy it again, as binary data: a transfer as text changes its bytes.");
    }
    if (space.brokenAt().isKnown()) {
        source.isCutShort = true;
        source.diagnostics.state(
            Severity::Warning, "the file is cut short or damaged; the earlier planes are shown", space.brokenAt());
    }
    return profile;
}

/// The bytes of the last plane are freed before the profile is finished, which lowers the peak memory.
Source readSpace(PeekStream& in, const ReadOptions& options) { return finishProfile(readPlanes(in, options), options); }

bool ranAtOnce(const Source& one, const Source& other)
{
    const auto endOf
        = [](const Source& source) { return *source.origin + std::chrono::ceil<Nanoseconds>(source.span.valueOr({})); };
    return isOnWallClock(one) && isOnWallClock(other) && *one.origin <= endOf(other) && *other.origin <= endOf(one);
}

/// The hosts of a run write their files into one folder, and no file records its rank.
void rankHosts(std::span<Source* const> sources, std::span<const std::string> /*otherFiles*/)
{
    std::map<std::string_view, std::vector<Source*>> folders;
    for (Source* source : sources) {
        if (source->format == formatNames::xspace && !source->host.empty()) {
            folders[folderOf(source->name)].push_back(source);
        }
    }
    for (auto& [folder, hosts] : folders) {
        std::ranges::sort(hosts, naturallyBefore, &Source::host);
        const bool isOneRun = hosts.size() > 1 && std::ranges::adjacent_find(hosts, {}, &Source::host) == hosts.end()
            && std::ranges::all_of(
                hosts, [first = hosts.front()](const Source* each) { return ranAtOnce(*first, *each); });
        for (std::int64_t rank = 0; isOneRun && rank < std::ssize(hosts); ++rank) {
            hosts[rank]->rank = rank;
            hosts[rank]->diagnostics.state(
                Severity::Note, fmt::format("taken as rank {}, by the order of the hosts' names", rank));
        }
    }
}

/// Whether the file is a cached result that XProf keeps beside a profile.
bool isXProfCache(std::string_view path)
{
    constexpr std::array endings{".hlo_proto.pb", ".op_stats.pb", ".op_stats_v2.pb", ".dcn_collective_stats.pb",
        ".smart_suggestion.pb", ".SSTABLE"};
    return std::ranges::any_of(endings, [path](const char* ending) { return path.ends_with(ending); })
        || fileNameOf(path) == "cache_version.txt";
}

void explainRiegeli(std::string_view /*path*/, PeekStream& in)
{
    // Every Riegeli file begins with the same block header, and this is its hash.
    constexpr std::string_view signature = "\x83\xAF\x70\xD1\x0D\x88\x4A\x3F";
    if (in.peek(signature.size()).starts_with(signature)) {
        throw InputError({},
            "it is a Riegeli file, in which XProf's continuous profiling stores an XSpace (*.xplane.riegeli), and "
            "kernlane cannot read that container",
            "Record without continuous profiling, for example with jax.profiler.trace(FOLDER), and open the "
            "*.xplane.pb.");
    }
}

/// Each device's starts and durations, sorted. Memory is left out, since only the JSON counts a GPU's copies.
auto kernelTimesByDevice(const Source& source)
{
    std::map<Maybe<std::int64_t>, std::vector<std::pair<Picoseconds, Picoseconds>>> devices;
    for (const Launch& launch : source.launches) {
        if (launch.kind != LaunchKind::Memory && launch.start && launch.duration) {
            devices[launch.device].emplace_back(*launch.start, *launch.duration);
        }
    }
    for (auto& [device, times] : devices) {
        std::ranges::sort(times);
    }
    return devices;
}

/// An XSpace that is cut short lacks whole devices, and the JSON lacks the profile's start time and the events above
/// its cap. So only devices in both files are compared, each from its first kernel on.
bool isSameRecording(const Source& space, const Source& json)
{
    const auto isNear
        = [](Picoseconds one, Picoseconds other) { return std::chrono::abs(one - other) <= Nanoseconds(1); };
    auto spaceTimes = kernelTimesByDevice(space);
    const auto jsonTimes = kernelTimesByDevice(json);
    std::size_t compared = 0;
    std::size_t equal = 0;
    for (const auto& [device, copies] : jsonTimes) {
        const auto& times = spaceTimes[device];
        for (std::size_t index = 0; !times.empty() && index < copies.size(); ++index, ++compared) {
            const Picoseconds start = copies[index].first - copies.front().first + times.front().first;
            const auto match = std::ranges::lower_bound(times, std::pair(start - Nanoseconds(1), Picoseconds()));
            const bool isFound = match != times.end() && isNear(match->first, start);
            equal += isFound && isNear(match->second, copies[index].second) ? 1 : 0;
        }
    }
    // With no kernels, the JSON is a copy if it is as long, or if it reached its cap before the first kernel.
    return equal > compared / 2
        || (jsonTimes.empty()
            && (json.missing.isReportedByProfiler || isNear(space.span.valueOr({}), json.span.valueOr({}))));
}

/// JAX and TensorFlow write a recording both as an XSpace and as JSON. The XSpace is preferred unless it is truncated.
bool isBetterOfJsonPair(const Source& source, const Source& other)
{
    const bool isXSpaceFirst = source.format == formatNames::xspace;
    const Source& space = isXSpaceFirst ? source : other;
    const Source& json = isXSpaceFirst ? other : source;
    const bool isPair = space.format == formatNames::xspace && json.format == formatNames::chromeJson
        && (json.name.starts_with(space.name.substr(0, space.name.rfind("xplane.pb")) + "trace.json")
            || json.name.starts_with(fmt::format("{}perfetto_trace.json", folderOf(space.name))));
    const bool prefersJson = space.isCutShort && json.launches.size() >= space.launches.size();
    return isPair && isXSpaceFirst != prefersJson && isSameRecording(space, json);
}

} // namespace

Format format()
{
    return {.title = "XSpace profiles (*.xplane.pb) from JAX, TensorFlow and PyTorch/XLA",
        .howToRecord = "with jax.profiler.trace(FOLDER): ...",
        .recognises = isXSpace,
        .read = readSpace,
        .relate = rankHosts,
        .isSideFile = isXProfCache,
        .supersedes = isBetterOfJsonPair,
        .explain = explainRiegeli};
}

} // namespace kernlane::xspace

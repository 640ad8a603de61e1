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

/// It has no magic number, and a Perfetto trace begins alike, so the first plane's name decides.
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
    FieldStream space(in);
    bool hasPlane = false;
    while (space.next()) {
        if (space.field() == planeField) {
            hasPlane = readPlane(space.value(), space.valuePlace(), profile, options) || hasPlane;
        } else if (space.field() == errorField || space.field() == warningField) {
            source.diagnostics.state(
                Severity::Warning, "the profiler reports: " + elided(validUtf8(space.value()), 1000));
            const auto isSaid = [report = lowered(space.value())](const char* word) { return contains(report, word); };
            source.missing.isReportedByProfiler = source.missing.isReportedByProfiler
                || std::ranges::any_of(std::array{"drop", "lost", "full"}, isSaid);
        } else if (space.field() == hostField) {
            source.host = validUtf8(space.value());
        }
    }
    if (!hasPlane) {
        throw InputError(space.brokenAt(), "the file is damaged or cut short, and no plane of it is whole",
            "Copy it again, as binary data: a transfer as text changes its bytes.");
    }
    if (space.brokenAt().isKnown()) {
        source.isCutShort = true;
        source.diagnostics.state(
            Severity::Warning, "the file is cut short or damaged; the planes before that are shown", space.brokenAt());
    }
    return profile;
}

Source readSpace(PeekStream& in, const ReadOptions& options) { return finishProfile(readPlanes(in, options), options); }

bool ranAtOnce(const Source& one, const Source& other)
{
    const auto endOf
        = [](const Source& source) { return *source.origin + std::chrono::ceil<Nanoseconds>(source.span.valueOr({})); };
    return isOnWallClock(one) && isOnWallClock(other) && *one.origin <= endOf(other) && *other.origin <= endOf(one);
}

/// Each host of a run writes its file into one folder, and none tells its rank.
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

/// What XProf works out and keeps beside a profile.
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

bool hasJsonCopy(const Source& source, const Source& other)
{
    constexpr std::string_view ending = "xplane.pb";
    if (source.format != formatNames::xspace || other.format != formatNames::chromeJson
        || !source.name.ends_with(ending)) {
        return false;
    }
    const std::string stem = source.name.substr(0, source.name.size() - ending.size());
    return other.name.starts_with(stem + "trace.json")
        || other.name.starts_with(fmt::format("{}perfetto_trace.json", folderOf(source.name)));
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
        .supersedes = hasJsonCopy,
        .explain = explainRiegeli};
}

} // namespace kernlane::xspace

#pragma once

#include "model/trace/needs.h"
#include "model/trace/source.h"
#include "parsers/io/byte_stream.h"

#include <stop_token>

namespace kernlane {

class KindRules;

struct ReadOptions {
    unsigned threads = 1;
    /// A chunk and its index fit in a core's cache. Results are the same for any size.
    std::size_t chunkBytes = 524'288;
    std::stop_token stop;
    /// The slices of these categories and tracks count as launches too. See `parsers/assembly/chosen_launches.h`.
    std::vector<std::string> launchesFrom;
    /// The user's own, or null. The loader applies them to each finished Source.
    std::shared_ptr<const KindRules> kindRules;
    Needs needs;
};

class DatabaseFile;

/// Reads the files of a profiler that writes one for each kind of event, and makes Sources of them once it has all.
class FileCollector {
public:
    virtual ~FileCollector() = default;

    /// As Format::read.
    virtual void add(const std::string& name, PeekStream& in, const ReadOptions& options) = 0;
    /// Each is named after one of its files, with a slash and more if that file holds several.
    virtual std::vector<Source> finish(const ReadOptions& options) = 0;
};

/// What a reader tells the loader about itself.
struct Format {
    /// For the welcome page.
    std::string_view title;
    std::string_view howToRecord;
    /// Only peeks. Null for a format that is only ever a database.
    bool (*recognises)(PeekStream& in) = nullptr;
    /// Counts bad records in the Source's diagnostics and goes on. Throws InputError if nothing can be read.
    Source (*read)(PeekStream& in, const ReadOptions& options) = nullptr;
    /// Optional. Called once all files are read, for rules that span them. `otherFiles` names those that are no trace.
    void (*relate)(std::span<Source* const> sources, std::span<const std::string> otherFiles) = nullptr;
    /// Optional. Whether `relate` needs more of this Source than `keepLaunchesOnly` leaves.
    bool (*relatesEventsOf)(const Source& source) = nullptr;
    /// Optional. Whether a file that is no trace is expected beside one, so that skipping it loses nothing.
    bool (*isSideFile)(std::string_view path) = nullptr;
    /// Optional. Whether `other` is a lesser copy of `source` that the profiler writes beside it.
    bool (*supersedes)(const Source& source, const Source& other) = nullptr;
    /// In place of `read`, for a file that holds all Sources of a run. Their names tell them apart within it.
    std::vector<Source> (*readRun)(PeekStream& in, const ReadOptions& options) = nullptr;
    /// In place of `read`, where several files make one Source.
    std::unique_ptr<FileCollector> (*collect)() = nullptr;
    /// Optional. Gets each SQLite file that no format recognises by its first bytes. Returns nothing if it is
    /// another's.
    std::vector<Source> (*readDatabase)(DatabaseFile& file, const ReadOptions& options) = nullptr;
    /// Optional. Gets each file of no known format. If it is this profiler's, throws InputError with what to do.
    void (*explain)(std::string_view path, PeekStream& in) = nullptr;
};

/// The values of Source::format. Scripts see them, so they never change.
namespace formatNames {
inline constexpr std::string_view chromeJson = "chrome-json";
inline constexpr std::string_view tensorCastJson = "tensorcast-json";
inline constexpr std::string_view tritonNdjson = "triton-ndjson";
inline constexpr std::string_view ttXlaOpByOp = "tt-xla-op-by-op";
inline constexpr std::string_view ttOpsCsv = "tt-ops-csv";
inline constexpr std::string_view ascendKernelDetails = "ascend-kernel-details";
inline constexpr std::string_view ascendOpSummary = "ascend-op-summary";
inline constexpr std::string_view ascendTraceView = "ascend-trace-view";
inline constexpr std::string_view ascendSqlite = "ascend-sqlite";
inline constexpr std::string_view xspace = "xspace";
inline constexpr std::string_view nsysSqlite = "nsys-sqlite";
inline constexpr std::string_view rocprofCsv = "rocprof-csv";
inline constexpr std::string_view rocprofLegacyCsv = "rocprof-legacy-csv";
inline constexpr std::string_view rocprofV2Csv = "rocprofv2-csv";
inline constexpr std::string_view rocprofJson = "rocprof-json";
inline constexpr std::string_view rocpd = "rocpd";
inline constexpr std::string_view perfetto = "perfetto";
inline constexpr std::string_view database = "kernlane-sqlite";
} // namespace formatNames

/// Whether the name alone makes a GPU kernel communication, by `gpuKindRules`.
bool isGpuCollective(std::string_view kernel);

/// Throws InputError if a file that has this many tracks may have no further one.
void requireRoomForTrack(std::size_t tracks, FilePosition place = {});

/// Every reader, in the order in which they are tried.
std::span<const Format> formats();
/// The first that recognises it, or null.
const Format* formatOf(PeekStream& in);

} // namespace kernlane

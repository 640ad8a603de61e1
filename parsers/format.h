#pragma once

#include "model/trace/formats.h"
#include "model/trace/needs.h"
#include "model/trace/source.h"
#include "parsers/io/byte_stream.h"

#include <stop_token>

namespace kernlane {

class KindRules;

struct ReadOptions {
    unsigned threads = 1;
    /// The default lets a chunk and its index fit in a core's cache. Results are the same for any size.
    std::size_t chunkBytes = 524'288;
    std::stop_token stop;
    /// The slices of these categories and tracks count as launches too. See `parsers/assembly/chosen_launches.h`.
    std::vector<std::string> launchesFrom;
    /// The user's own rules, or null. The loader applies them to each finished Source.
    std::shared_ptr<const KindRules> kindRules;
    /// A reader passes this to `internValues`, so that it stores only the columns that are asked for.
    Needs needs;
};

class DatabaseFile;

/// Gathers the files of a profiler that writes a file for each kind of event, and makes Sources of them at the end.
class FileCollector {
public:
    virtual ~FileCollector() = default;

    /// Reports bad records and unreadable files as Format::read does.
    virtual void add(const std::string& name, PeekStream& in, const ReadOptions& options) = 0;
    /// Each Source is named after one of its files. If that file holds several Sources, a slash and a suffix follow.
    virtual std::vector<Source> finish(const ReadOptions& options) = 0;
};

/// What the loader needs to know about a reader. A hook that does not apply stays null.
struct Format {
    /// The title and the recording command are shown on the welcome page.
    std::string_view title;
    std::string_view howToRecord;
    /// Must only peek at the stream. Null for a format that is always a database.
    bool (*recognises)(PeekStream& in) = nullptr;
    /// Counts bad records in the Source's diagnostics and goes on. Throws InputError if nothing can be read.
    Source (*read)(PeekStream& in, const ReadOptions& options) = nullptr;
    /// Applies rules that span files, once all are read. `otherFiles` names the files that are not traces.
    void (*relate)(std::span<Source* const> sources, std::span<const std::string> otherFiles) = nullptr;
    /// Whether `relate` needs more of this Source than `keepLaunchesOnly` leaves.
    bool (*relatesEventsOf)(const Source& source) = nullptr;
    /// Whether the profiler writes this file beside its traces, so that skipping the file loses nothing.
    bool (*isSideFile)(std::string_view path) = nullptr;
    /// Whether `other` is a less detailed copy of `source`. The loader then drops `other`.
    bool (*supersedes)(const Source& source, const Source& other) = nullptr;
    /// Replaces `read` for a file that holds all Sources of a run. Each Source needs a name that is unique in the file.
    std::vector<Source> (*readRun)(PeekStream& in, const ReadOptions& options) = nullptr;
    /// Replaces `read` where several files make one Source.
    std::unique_ptr<FileCollector> (*collect)() = nullptr;
    /// Receives each SQLite file that no `recognises` accepts. Returns nothing for another program's database.
    std::vector<Source> (*readDatabase)(DatabaseFile& file, const ReadOptions& options) = nullptr;
    /// Receives each file of unknown format. Throws InputError, with advice, if this profiler wrote the file.
    void (*explain)(std::string_view path, PeekStream& in) = nullptr;
};

/// Whether the name alone makes a GPU kernel communication, by `gpuKindRules`.
bool isGpuCollective(std::string_view kernel);

/// Throws InputError if adding a track to this many would exceed the limit for one file.
void requireRoomForTrack(std::size_t tracks, FilePosition position = {});

/// Every reader, in the order in which they are tried.
std::span<const Format> formats();
/// The first format that recognises the stream, or null.
const Format* formatOf(PeekStream& in);

} // namespace kernlane

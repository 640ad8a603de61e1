#pragma once

#include "model/trace/source.h"
#include "model/vendors/triton/triton_log.h"
#include "parsers/formats/triton/known_launches.h"

namespace kernlane::triton {

struct LaunchExtras {
    /// The launch's position in the run, which newer parsed logs record.
    Maybe<std::int64_t> occurrence;
    /// The launch's settings, as an id in LogEvents::signatures.
    StringId signature{};
    /// The launch's entry for TritonLog::stamps.
    std::uint32_t stamp = 0;
};

struct Compilation {
    StringId kernel{};
    StringId hash{};
    RecordId record = 0;
    /// The line within the chunk and the record's other members. `append` makes the record, once the line is absolute.
    std::uint32_t line = 0;
    std::string members;
};

/// From an older parsed log: inclusive ranges of positions in the run, which pair with the launches of one hash.
struct OccurrenceRanges {
    StringId hash{};
    std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
};

/// The events of one chunk, or of all chunks so far.
struct LogEvents {
    Source source;
    /// The number of lines that are not blank, because tritonparse's line index skips blank lines.
    std::uint32_t lineCount = 0;
    /// Parallel to the launches.
    BlockVector<LaunchExtras> extras;
    /// Each distinct set of launch settings, as lines of "name<tab>value".
    StringPool signatures;
    std::vector<Compilation> compilations;
    std::vector<OccurrenceRanges> occurrences;

    void append(LogEvents later);
};

/// `firstLine` is the chunk's line number in the file, counted from 0 and including blank lines.
LogEvents parseLines(std::string& lines, std::uint64_t firstLine, KnownLaunches& known);

/// Gives each launch and compilation a mark, one after the other in the order of the run, with a track for each
/// kernel and one for its trials. A parsed log is grouped by hash, so its lines are not in that order.
void drawInRunOrder(LogEvents& events, unsigned threads);

/// Records, for each kernel, the settings that differ between its launches.
void describeDifferences(LogEvents& events);

} // namespace kernlane::triton

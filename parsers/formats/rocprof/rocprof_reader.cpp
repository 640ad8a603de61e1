#include "parsers/formats/rocprof/rocprof_reader.h"

#include "model/base/text.h"
#include "model/trace/origin.h"
#include "parsers/formats/rocprof/other_files.h"
#include "parsers/formats/rocprof/trace_csv.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::rocprof {
namespace {

/// Whether most launches of `part` have the same duration as a launch of `whole`.
bool holdsLaunchesOf(const Source& whole, const Source& part)
{
    const auto durationsOf = [](const Source& source) {
        std::vector<Picoseconds> durations;
        for (std::size_t index = 0; index < source.launches.size(); ++index) {
            if (const Maybe<Picoseconds> duration = source.launches.field(index, &Launch::duration)) {
                durations.push_back(*duration);
            }
        }
        std::ranges::sort(durations);
        return durations;
    };
    std::vector<Picoseconds> shared;
    std::ranges::set_intersection(durationsOf(whole), durationsOf(part), std::back_inserter(shared));
    return shared.size() > part.launches.size() / 2;
}

/// rocprof v1 writes NAME.csv and NAME.json. The JSON can also have the copies, and the CSV has the grids.
bool isRicherLegacyCopy(const Source& source, const Source& other)
{
    const auto stemOf = [](const Source& file, std::string_view ending) {
        return std::string_view(file.name).substr(0, file.name.rfind(ending));
    };
    const bool isCsv = source.format == formatNames::rocprofLegacyCsv;
    const Source& csv = isCsv ? source : other;
    const Source& json = isCsv ? other : source;
    return csv.format == formatNames::rocprofLegacyCsv && json.format == formatNames::chromeJson
        && stemOf(csv, ".csv") == stemOf(json, ".json") && isCsv == (csv.launches.size() >= json.launches.size())
        && holdsLaunchesOf(source, other);
}

Nanoseconds endOfRecording(const Source& source)
{
    return movedBy(*source.origin, std::chrono::ceil<Nanoseconds>(source.span.valueOr({}))).valueOr(*source.origin);
}

/// A copy of a file must not count as another rank.
bool couldBeCopies(const Source& one, const Source& other)
{
    return one.origin == other.origin && deviceNumbers(one) == deviceNumbers(other) && holdsLaunchesOf(one, other);
}

/// `files` must be sorted by origin.
void makeOneRecording(std::vector<Source*> files)
{
    if (files.size() < 2) {
        return;
    }
    const std::string recording = fmt::format("{} from {}", files.front()->format, (*files.front()->origin).count());
    for (Source* file : files) {
        file->recording = recording;
    }
    std::erase_if(files, [](const Source* file) { return file->launches.empty(); });
    std::ranges::sort(files, naturallyBefore, &Source::name);
    for (std::size_t index = 0; files.size() > 1 && index < files.size(); ++index) {
        files[index]->rank = static_cast<std::int64_t>(index);
        files[index]->diagnostics.state(
            Severity::Note, fmt::format("taken as rank {}, by the order of the files' names", index));
    }
}

/// Whether both Sources hold the same launches, and `source` is the one to keep.
bool isRicherCopy(const Source& source, const Source& other)
{
    constexpr std::array richestFirst{
        formatNames::rocpd, formatNames::rocprofCsv, formatNames::rocprofJson, formatNames::perfetto};
    const auto* const mine = std::ranges::find(richestFirst, source.format);
    const auto* const theirs = std::ranges::find(richestFirst, other.format);
    if (mine >= theirs || theirs == richestFirst.end() || folderOf(source.name) != folderOf(other.name)
        || source.launches.size() != other.launches.size()) {
        return isRicherLegacyCopy(source, other);
    }
    // rocprof adjusts overlapping times in the Perfetto file, so a majority of equal durations is enough.
    std::size_t equal = 0;
    for (std::size_t index = 0; index < source.launches.size(); ++index) {
        const Maybe<Picoseconds> duration = source.launches[index].duration;
        equal += duration && duration == other.launches[index].duration ? 1 : 0;
    }
    return equal > source.launches.size() / 2;
}

/// Databases or JSON files of one folder whose processes ran at the same time become the ranks of one recording.
void rankProcessFiles(std::span<Source* const> sources, std::span<const std::string> /*otherFiles*/)
{
    std::map<std::pair<std::string_view, std::string_view>, std::vector<Source*>> folders;
    for (Source* source : sources) {
        const bool isOfOneProcess = source->recording.empty() && !source->rank;
        if ((source->format == formatNames::rocpd || source->format == formatNames::rocprofJson) && isOfOneProcess
            && source->origin) {
            folders[{source->format, folderOf(source->name)}].push_back(source);
        }
    }
    for (auto& [folder, files] : folders) {
        std::ranges::stable_sort(files, {}, &Source::origin);
        std::vector<Source*> run;
        Nanoseconds end = Nanoseconds::min();
        for (Source* file : files) {
            if (*file->origin > end) {
                makeOneRecording(std::exchange(run, {}));
            }
            end = std::max(end, endOfRecording(*file));
            if (std::ranges::none_of(run, [&](const Source* each) { return couldBeCopies(*each, *file); })) {
                run.push_back(file);
            }
        }
        makeOneRecording(std::move(run));
    }
}

} // namespace

Format format()
{
    return {.title = "rocprof's CSV files and rocpd databases",
        .howToRecord = "rocprofv3 --runtime-trace -- PROGRAM",
        .recognises = isTraceCsv,
        .relate = rankProcessFiles,
        .isSideFile = isRocprofSideFile,
        .supersedes = isRicherCopy,
        .collect = collectCsvRuns,
        .readDatabase = readRocpd,
        .explain = explainOtherFile};
}

} // namespace kernlane::rocprof

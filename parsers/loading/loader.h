#pragma once

#include "parsers/format.h"
#include "parsers/io/walk.h"

namespace kernlane {

struct LoadProgress {
    std::string file;
    std::uint64_t bytesRead = 0;
    std::uint64_t totalBytes = 0;
};

struct LoadOptions {
    ReadOptions read;
    /// Called often, from any of the loader's threads but never from two at once.
    std::function<void(const LoadProgress&)> onProgress;
    /// The limit for the whole process, in bytes. MemoryWatch describes the default, which 0 selects.
    std::uint64_t maxMemory = 0;
    /// The traces of graph captures. They only give ops to replayed launches, and are not part of the result.
    std::vector<std::filesystem::path> captures;
};

struct LoadedFile {
    Source source;
    /// The index in LoadResult::inputs of the input that contains the file.
    std::size_t input = 0;
    std::time_t modified = 0;
    /// The file's name, if the file holds several Sources. Otherwise empty.
    std::string partOf;
};

struct LoadResult {
    std::vector<Input> inputs;
    std::vector<LoadedFile> files;
    /// Notices that name the skipped files and the causes.
    std::vector<Notice> skipped;
    /// The names of the skipped files that are traces, but too damaged to read.
    std::vector<std::string> unreadable;
    /// A message for each input that gave no trace at all.
    std::vector<std::string> errors;
    /// The files on disk that no output may replace: all that were read, even if damaged, unless they are not traces.
    std::vector<std::filesystem::path> filesRead;
};

/// Reads every trace in the inputs. A bad file never stops the others. Running out of memory gives an error and no
/// files, because a subset of the ranks could be mistaken for the whole run. Only Cancelled is thrown.
LoadResult load(std::vector<Input> inputs, const LoadOptions& options);

} // namespace kernlane

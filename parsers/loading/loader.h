#pragma once

#include "parsers/format.h"
#include "parsers/io/walk.h"

namespace kernlane {

struct LoadProgress {
    std::string file;
    std::uint64_t bytesRead = 0;
    std::uint64_t bytesInAll = 0;
};

struct LoadOptions {
    ReadOptions read;
    /// Called often, from any of the loader's threads but never from two at once.
    std::function<void(const LoadProgress&)> onProgress;
    /// As MemoryWatch takes it.
    std::uint64_t maxMemory = 0;
};

struct LoadedFile {
    Source source;
    /// Its index among the inputs.
    std::size_t input = 0;
    std::time_t modified = 0;
    /// If it is one of several Sources in a file, that file's name.
    std::string partOf;
};

struct LoadResult {
    std::vector<Input> inputs;
    std::vector<LoadedFile> files;
    /// The notices about the files that were passed over, with the causes.
    std::vector<Notice> skipped;
    /// The names of those that are traces, but too damaged to read.
    std::vector<std::string> unreadable;
    /// A message for each input that gave no trace at all.
    std::vector<std::string> errors;
    /// The files on disk that were read, damaged ones too, but not those in no known format. No output may replace one.
    std::vector<std::filesystem::path> filesRead;
};

/// Reads every trace in the inputs. A bad file never stops the others, but a lack of memory gives an error and no
/// files, as some ranks of a run would pass for all. Only Cancelled is thrown.
LoadResult load(std::vector<Input> inputs, const LoadOptions& options);

} // namespace kernlane

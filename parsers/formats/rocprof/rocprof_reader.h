#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// AMD's profiler: the CSV files and rocpd databases of rocprofv3, and the kernel CSV of its earlier versions.
Format format();

/// rocprofv3's JSON, with a Source for each process. Its first key identifies it, so it is tried before the formats
/// that search a JSON file's text.
Format jsonFormat();

/// rocprofv3 writes a file `PREFIX_KIND.csv` for each process and kind of event. The files of a folder with one prefix
/// make a Source, and the Sources that ran at the same time are the ranks of a run.
std::unique_ptr<FileCollector> collectCsvRuns();

/// Returns a Source for each process, or none for another program's database. Commands and environments are not read.
std::vector<Source> readRocpd(DatabaseFile& file, const ReadOptions& options);

} // namespace kernlane::rocprof

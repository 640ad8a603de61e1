#include "parsers/formats/rocprof/rocprof_reader.h"

#include "parsers/formats/rocprof/csv_runs.h"
#include "parsers/formats/rocprof/other_files.h"
#include "parsers/formats/rocprof/related_files.h"
#include "parsers/formats/rocprof/results_json.h"
#include "parsers/formats/rocprof/rocpd.h"
#include "parsers/formats/rocprof/trace_csv.h"

namespace kernlane::rocprof {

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

Format jsonFormat()
{
    return {.title = "rocprofv3's JSON",
        .howToRecord = "rocprofv3 --runtime-trace --output-format json -- PROGRAM",
        .recognises = isResultsJson,
        .readRun = readResultsJson};
}

} // namespace kernlane::rocprof

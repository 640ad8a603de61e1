#include "model/reports/contents/trace_tables.h"
#include "model/reports/report.h"

namespace kernlane {

Report infoReport()
{
    return {.name = "info",
        .summary = "List the files of a trace and what they hold",
        .example = "info after.json.gz",
        .question = Question::WhatIsInTheFile,
        .takesScope = false,
        .run = [](const ReportInput& input) -> ReportResult {
            return {.table = sourceTable(input.run->trace), .leadingColumns = {"source", "format", "device_model"}};
        }};
}

Report signpostsReport()
{
    return {.name = "signposts",
        .summary = "List the markers that a scope can be cut to",
        .example = "signposts after.json.gz",
        .question = Question::WhatIsInTheFile,
        .run = [](const ReportInput& input) -> ReportResult {
            const std::vector<SignpostRef> signposts = signpostsInScope(*input.run);
            Table table = signpostTable(input.run, signposts);
            table.columns.push_back(kernelTimeOfRanges(*input.run->trace, signposts));
            return {.table = std::move(table),
                .textIfEmpty = "No signposts",
                .leadingColumns = {"name", "occurrence", "start_ns", "duration_ns", "total_ns", "launches"},
                .data = signposts};
        }};
}

} // namespace kernlane

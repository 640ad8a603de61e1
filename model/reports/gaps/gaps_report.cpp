#include "model/reports/gaps/idle_gaps.h"
#include "model/reports/report.h"

namespace kernlane {

Report gapsReport()
{
    return {.name = "gaps",
        .summary = "List the longest idle gaps, with what the host was doing",
        .example = "gaps after.json.gz --top 10",
        .question = Question::WhyIsItSlow,
        .run = [](const ReportInput& input) -> ReportResult {
            const std::size_t count = std::max(input.rowsWanted, gapsListed);
            return {gapTable(input.run->trace, longestGaps(input.run, count, input.stop))};
        }};
}

} // namespace kernlane

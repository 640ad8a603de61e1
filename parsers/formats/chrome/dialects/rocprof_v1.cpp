// The `results.json` of rocprof v1. The file has a process for each GPU, and one process for all copies.

#include "model/trace/origin.h"
#include "parsers/formats/chrome/dialect.h"

namespace kernlane::chrome {
namespace {

bool hasRocprofTimes(const DialectSlice& slice) { return !slice.arguments[{"BeginNs", "DurationNs"}].empty(); }

SliceFacts rocprofV1Facts(const DialectSlice& slice, Meaning meaning)
{
    if (meaning == Meaning::Range) {
        return {};
    }
    // `dur` and `ts` are truncated to microseconds, and `ts` may have a different origin from `BeginNs`.
    const std::int64_t nanoseconds = wholeNumber(slice.arguments[{"DurationNs"}]).value_or(-1);
    slice.raw.duration = plausibleDuration(Nanoseconds(nanoseconds)).valueOr(slice.raw.duration);
    const Nanoseconds begin(wholeNumber(slice.arguments[{"BeginNs"}]).value_or(-1));
    if (sinceOrigin(slice.raw.start, begin).valueOr(unitUs.length) < unitUs.length) {
        slice.raw.start = begin;
    }
    const Maybe<std::int64_t> device = wholeNumber(slice.arguments[{"dev-id", "gpu-id"}]);
    return {.device = device ? device : numberAfter(slice.process, "GPU").valueOr(unknownDevice),
        .stream = wholeNumber(slice.arguments[{"stream-id", "queue-id"}])};
}

} // namespace

Dialect rocprofV1Dialect()
{
    // Some versions number the names of the processes.
    std::vector<DialectRule> rules{
        {.meaning = Meaning::Kernel, .process = R"(/^(\d+ )?GPU\d+$/)"},
        {.meaning = Meaning::Copy, .process = R"(/^(\d+ )?COPY$/)"},
        {.meaning = Meaning::Range, .process = R"(/^(\d+ )?Markers and Ranges$/)"},
        {.meaning = Meaning::NoWork, .process = R"(/^(\d+ )?(GPU Barriers\d+|CPU H[A-Z]+ API)$/)"},
    };
    return {.signature = {.process = R"(/^(\d+ )?(GPU\d+|COPY|CPU H[A-Z]+ API)$/)", .holds = hasRocprofTimes},
        .rules = std::move(rules),
        .factsOf = rocprofV1Facts};
}

} // namespace kernlane::chrome

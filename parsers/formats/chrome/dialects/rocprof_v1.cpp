// The `results.json` of the first rocprof. It has a process for each GPU, and one for the copies of all.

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
    // `dur` is cut to whole microseconds. `ts` is too, but may count from another origin than `BeginNs`.
    const std::int64_t nanoseconds = wholeNumber(slice.arguments[{"DurationNs"}]).value_or(-1);
    slice.raw.duration = plausibleDuration(Nanoseconds(nanoseconds)).valueOr(slice.raw.duration);
    const Nanoseconds begin(wholeNumber(slice.arguments[{"BeginNs"}]).value_or(-1));
    if (sinceOrigin(slice.raw.start, begin).valueOr(unitUs.length) < unitUs.length) {
        slice.raw.start = begin;
    }
    const Maybe<std::int64_t> device = wholeNumber(slice.arguments[{"dev-id", "gpu-id"}]);
    return {.device = device ? device : numberBehind(slice.process, "GPU").valueOr(unknownDevice),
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
    return {.sign = {.process = R"(/^(\d+ )?(GPU\d+|COPY|CPU H[A-Z]+ API)$/)", .holds = hasRocprofTimes},
        .rules = std::move(rules),
        .factsOf = rocprofV1Facts};
}

} // namespace kernlane::chrome

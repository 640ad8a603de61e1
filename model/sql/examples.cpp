#include "model/sql/examples.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/report.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

bool hasTimedLaunches(const Trace& trace)
{
    return trace.launchCount() > 0 && !trace.isOrdinal() && !trace.hasOpTests();
}

bool hasHostEvents(const Trace& trace)
{
    return std::ranges::any_of(trace.sources(), [](const Source& source) {
        return std::ranges::any_of(
            source.trackGroups, [](const TrackGroup& group) { return !group.isDevice && !group.tracks.empty(); });
    });
}

constexpr std::array<ExampleQuery, 7> commonExamples{{
    {"kernels", "Time by kernel",
        "SELECT kernel, count(*) AS launches, sum(duration_ns) AS total_ns\n"
        "FROM launches\nGROUP BY kernel\nORDER BY total_ns DESC, launches DESC;",
        [](const Trace& trace) { return trace.launchCount() > 0; }},
    {"longest_launches", "The longest launches",
        "SELECT kernel, launch, start_ns, duration_ns, shape, event_id\n"
        "FROM launches\nORDER BY duration_ns DESC\nLIMIT 20;",
        hasTimedLaunches},
    {"shapes", "Launches by shape",
        "SELECT kernel, shape, count(*) AS launches, avg(duration_ns) AS mean_ns\n"
        "FROM launches\nGROUP BY kernel, shape\nORDER BY launches DESC;",
        [](const Trace& trace) { return trace.launchCount() > 0; }},
    {"steps", "Time by step and kind",
        "SELECT step, kind, count(*) AS launches, sum(duration_ns) AS total_ns\n"
        "FROM launches\nWHERE step IS NOT NULL\nGROUP BY step, kind;",
        [](const Trace& trace) { return !trace.steps().empty() && hasTimedLaunches(trace); }},
    {"host_events", "The longest host events",
        "SELECT e.name, t.name AS thread, e.start_ns, e.duration_ns, e.id AS event_id\n"
        "FROM events e JOIN tracks t ON t.id = e.track_id\nWHERE NOT t.is_device\nORDER BY e.duration_ns DESC\nLIMIT "
        "20;",
        hasHostEvents},
    {"arguments", "Which arguments launches have",
        "SELECT key, count(*) AS launches, min(value) AS example\n"
        "FROM launches, json_each(launches.args)\nGROUP BY key;",
        [](const Trace& trace) { return trace.launchCount() > 0 && !trace.hasOpTests(); }},
    {"new_kernels", "Kernels that only B launches",
        "SELECT kernel, count(*) AS launches, sum(duration_ns) AS total_ns\n"
        "FROM b.launches\nWHERE kernel NOT IN (SELECT kernel FROM a.launches)\nGROUP BY kernel\nORDER BY total_ns "
        "DESC;",
        [](const Trace& trace) { return trace.launchCount() > 0; }, true},
}};

} // namespace

std::vector<ExampleQuery> exampleQueries()
{
    std::vector<ExampleQuery> examples(commonExamples.begin(), commonExamples.end());
    for (const Report& report : reports()) {
        std::ranges::copy(report.exampleQueries, std::back_inserter(examples));
    }
    return examples;
}

std::string_view sqlOrNamedQuery(std::string_view text)
{
    const std::vector<ExampleQuery> examples = exampleQueries();
    const auto found = std::ranges::find(examples, text, &ExampleQuery::name);
    if (found == examples.end() && !text.empty()
        && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos && contains(text, "_")) {
        std::vector<std::string_view> names;
        std::ranges::transform(examples, std::back_inserter(names), &ExampleQuery::name);
        throw UsageError(fmt::format("no query is named \"{}\". The nearest are {}.", text, nearestNames(text, names)));
    }
    return found != examples.end() ? found->sql : text;
}

} // namespace kernlane

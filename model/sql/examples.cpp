#include "model/sql/examples.h"

#include "model/base/errors.h"
#include "model/base/text.h"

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

bool hasLloEvents(const Trace& trace) { return trace.hasLloInstructions(); }

// The last three are XProf's, by its names.
constexpr std::array<ExampleQuery, 11> examples{{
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
    {"pass_rates", "Tests by op",
        "SELECT op_name, count(*) AS tests, sum(result = 'failed') AS failed\n"
        "FROM op_tests\nGROUP BY op_name\nORDER BY failed DESC, tests DESC;",
        [](const Trace& trace) { return trace.hasOpTests(); }},
    {"instruction_mix", "The most frequent instructions",
        "SELECT event_name, count(*) AS count\nFROM llo_events\nWHERE line_name LIKE '% Instructions'\n"
        "GROUP BY event_name\nORDER BY count DESC, event_name\nLIMIT 10;",
        hasLloEvents},
    {"top_pallas_primitives", "Time by Pallas primitive",
        "SELECT event_name, count(*) AS count, sum(duration_ps) AS total_duration_ps\nFROM llo_events\n"
        "WHERE line_name = 'Pallas Primitives'\nGROUP BY event_name\nORDER BY total_duration_ps DESC, event_name;",
        hasLloEvents},
    {"longest_events", "The longest LLO events",
        "SELECT line_name, event_name, offset_ps, duration_ps, details\nFROM llo_events\n"
        "ORDER BY duration_ps DESC, device, start_ps, line_name\nLIMIT 20;",
        hasLloEvents},
}};

} // namespace

std::span<const ExampleQuery> exampleQueries() { return examples; }

std::string_view sqlOrNamedQuery(std::string_view text)
{
    const auto* const found = std::ranges::find(examples, text, &ExampleQuery::name);
    if (found == examples.end() && !text.empty()
        && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos && contains(text, "_")) {
        std::vector<std::string_view> names;
        std::ranges::transform(examples, std::back_inserter(names), &ExampleQuery::name);
        throw UsageError(fmt::format("no query is named \"{}\". The nearest are {}.", text, nearestNames(text, names)));
    }
    return found != examples.end() ? found->sql : text;
}

} // namespace kernlane

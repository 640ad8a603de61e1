#include "parsers/chrome/tensorcast.h"

#include "model/decimal.h"
#include "model/shape.h"
#include "model/text.h"
#include "parsers/chrome/event_set.h"
#include "parsers/format.h"
#include "parsers/text/json_mender.h"
#include "parsers/text/python_literal.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>

namespace kernlane::chrome {
namespace {

using TimedKernels = std::vector<std::pair<std::string_view, double>>;

/// From "[('A', 9.0), ('B', 55.25)]". Empty unless every item is such a pair.
TimedKernels listedKernels(std::string_view text)
{
    const std::optional<PythonLiteral> list = parsePythonLiteral(text);
    if (!list || list->kind != PythonLiteral::Kind::List) {
        return {};
    }
    TimedKernels kernels;
    for (const PythonLiteral& pair : list->items) {
        const std::optional<double> microseconds
            = pair.items.size() == 2 ? parseReal(pair.items[1].text) : std::nullopt;
        if (!microseconds) {
            return {};
        }
        kernels.emplace_back(pair.items[0].text, *microseconds);
    }
    return kernels;
}

TimedKernels kernelsOf(std::string_view type, std::string_view subKernels, double microseconds)
{
    TimedKernels kernels = type.empty() ? TimedKernels() : listedKernels(subKernels);
    if (!kernels.empty()) {
        return kernels;
    }
    std::vector<std::string_view> names = split(type, ',');
    std::erase_if(names, [](std::string_view name) { return trimmed(name).empty(); });
    if (names.size() < 2) {
        return {{type, microseconds}};
    }
    for (const std::string_view name : names) {
        kernels.emplace_back(trimmed(name), microseconds / static_cast<double>(names.size()));
    }
    return kernels;
}

Maybe<Picoseconds> simulatedDuration(double microseconds)
{
    const bool isPlausible = microseconds >= 0 && microseconds <= inUnit(longestSpan, unitUs);
    return isPlausible ? Picoseconds(std::llround(microseconds * 1e6)) : Maybe<Picoseconds>();
}

} // namespace

void addSimulatedKernels(const JsonEvent& event, SliceId slice, EventSet& events)
{
    // The event's own parser is in the middle of its chunk.
    thread_local simdjson::dom::parser parser;
    const simdjson::simdjson_result<simdjson::dom::element> arguments = parser.parse(mendJson(event.arguments).text);
    const auto textOf = [&](const char* key) {
        std::string_view text;
        return arguments[key].get(text) == simdjson::SUCCESS ? text : std::string_view();
    };
    const std::string_view written = textOf("simulation_shapes");
    const std::string key = scriptShapeKey(written);
    const StringId shape = events.strings.intern(shapeKey(key.empty() ? written : key));
    for (const auto& [name, microseconds] :
        kernelsOf(textOf("kernel_type"), textOf("sub_kernel_durations"), parseReal(event.duration).value_or(0))) {
        events.simulatedKernels.add({slice,
            {events.strings.intern(name), events.strings.intern(key), events.strings.intern(textOf("source")),
                microseconds},
            shape});
    }
}

void addSimulatedLaunches(const EventSet& events, Source& source)
{
    if (events.simulatedKernels.empty() || !source.launches.empty()) {
        return;
    }
    source.format = formatNames::tensorCastJson;
    source.isSimulated = true;
    source.hasScriptFigures = true;
    Maybe<SliceId> op;
    Picoseconds sinceOpStart{};
    for (const SimulatedKernel& kernel : events.simulatedKernels) {
        const Slice& slice = source.slices[kernel.slice];
        const TrackKey& track = events.tracks.key(slice.track);
        const bool hasType = kernel.figures.kernel != StringId::Empty;
        const bool isTimed = slice.isTimed() || kernel.figures.microseconds > 0;
        sinceOpStart = std::exchange(op, kernel.slice) == kernel.slice ? sinceOpStart : Picoseconds();
        const Launch launch{.start = slice.isPlaced() ? slice.start + sinceOpStart : Maybe<Picoseconds>(),
            .duration = isTimed ? simulatedDuration(kernel.figures.microseconds) : std::nullopt,
            .device = parseInteger(source.strings[track.process]),
            .stream = parseInteger(source.strings[track.part]),
            .kernel = hasType ? kernel.figures.kernel : slice.name,
            .shape = kernel.shape,
            .op = slice.name,
            .slice = kernel.slice,
            .record = slice.record,
            .kind = source.strings[kernel.figures.kernel].starts_with("hcom_") ? LaunchKind::Communication
                                                                               : LaunchKind::Compute,
            .hasNoCounterpart = !hasType};
        sinceOpStart = std::min<Picoseconds>(sinceOpStart + launch.duration.valueOr({}), longestSpan);
        source.launches.add(launch);
        if (hasType) {
            source.scriptLaunches.add(kernel.figures);
        }
    }
    if (deviceNumbers(source).size() > 1) {
        source.diagnostics.state(Severity::Note,
            "each device is a performance model of the same ops; choose one device for that model's totals");
    }
}

} // namespace kernlane::chrome

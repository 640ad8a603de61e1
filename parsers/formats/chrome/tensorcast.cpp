#include "parsers/formats/chrome/tensorcast.h"

#include "model/base/decimal.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/trace/shape.h"
#include "parsers/format.h"
#include "parsers/formats/ascend/timeline_launches.h"
#include "parsers/text/python_literal.h"

#include <algorithm>
#include <cmath>

namespace kernlane::chrome {
namespace {

using TimedKernels = std::vector<std::pair<std::string_view, double>>;

/// Parses "[('A', 9.0), ('B', 55.25)]". The result is empty unless every item is such a pair.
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

/// The simulated kernels become the launches, unless there are real ones.
void addSimulatedLaunches(const EventSet& events, Source& source)
{
    if (events.simulatedKernels.empty() || !source.launches.empty()) {
        return;
    }
    source.format = formatNames::tensorCastJson;
    source.isSimulated = true;
    BlockVector<ScriptLaunch>& scriptLaunches = source.attachments.edit<ScriptLaunches>().launches;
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
            scriptLaunches.add(kernel.figures);
        }
    }
    if (deviceNumbers(source).size() > 1) {
        source.diagnostics.state(Severity::Note,
            "each device is a performance model of the same ops; choose one device for that model's totals");
    }
}

} // namespace

void addSimulatedKernels(const JsonEvent& event, SliceId slice, EventSet& events)
{
    const std::vector<JsonMember> arguments = JsonView(event.arguments).members();
    const auto textOf = [&](const char* key) {
        const JsonView value = findMember(arguments, key);
        return value.isString() ? value.text() : "";
    };
    const std::string written = textOf("simulation_shapes");
    const std::string type = textOf("kernel_type");
    const std::string durations = textOf("sub_kernel_durations");
    const std::string key = scriptShapeKey(written);
    const StringId shape = events.strings.intern(shapeKey(key.empty() ? written : key));
    for (const auto& [name, microseconds] : kernelsOf(type, durations, parseReal(event.duration).value_or(0))) {
        events.simulatedKernels.add({slice,
            {events.strings.intern(name), events.strings.intern(key), events.strings.intern(textOf("source")),
                microseconds},
            shape});
    }
}

void addNpuLaunches(EventSet& events, std::vector<IssueFlow> flows, Source& source, IssuesByTrack& issues)
{
    addAscendLaunches(events, std::move(flows), source, issues);
    addSimulatedLaunches(events, source);
}

} // namespace kernlane::chrome

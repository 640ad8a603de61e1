#include "parsers/formats/chrome/tensorcast.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/trace/shape.h"
#include "parsers/text/json_repair.h"
#include "parsers/text/python_literal.h"

#include <simdjson.h>

#include <algorithm>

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

} // namespace

void addSimulatedKernels(const JsonEvent& event, SliceId slice, EventSet& events)
{
    // The event's own parser is in the middle of its chunk.
    thread_local simdjson::dom::parser parser;
    const simdjson::simdjson_result<simdjson::dom::element> arguments = parser.parse(repairJson(event.arguments).text);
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

} // namespace kernlane::chrome

#include "parsers/formats/chrome/json_event.h"

#include <algorithm>
#include <array>
#include <span>

namespace kernlane::chrome {
namespace {

using NamedField = std::pair<std::string_view, EventField>;

constexpr auto eventKeys
    = std::to_array<NamedField>({{"ph", &JsonEvent::phase}, {"name", &JsonEvent::name}, {"cat", &JsonEvent::category},
        {"pid", &JsonEvent::pid}, {"tid", &JsonEvent::tid}, {"ts", &JsonEvent::time}, {"dur", &JsonEvent::duration},
        {"args", &JsonEvent::arguments}, {"id", &JsonEvent::id}, {"bp", &JsonEvent::bindingPoint},
        {"bind_id", &JsonEvent::bindId}, {"flow_in", &JsonEvent::flowIn}, {"flow_out", &JsonEvent::flowOut}});
constexpr auto argumentKeys = std::to_array<NamedField>({{"Input Dims", &JsonEvent::inputDims},
    {"Input dims", &JsonEvent::inputDims}, {"Input type", &JsonEvent::inputTypes},
    {"correlation", &JsonEvent::correlation}, {"device", &JsonEvent::device}, {"stream", &JsonEvent::stream},
    {"grid", &JsonEvent::grid}, {"block", &JsonEvent::block}, {"registers per thread", &JsonEvent::registers},
    {"Collective name", &JsonEvent::collective}, {"kernel_type", &JsonEvent::simulation},
    {"simulation_shapes", &JsonEvent::simulation}, {"sort_index", &JsonEvent::metadataValue},
    {"name", &JsonEvent::metadataValue}, {"labels", &JsonEvent::metadataValue}});

EventField fieldAmong(std::span<const NamedField> fields, std::string_view key)
{
    const auto found = std::ranges::find(fields, key, &NamedField::first);
    return found != fields.end() ? found->second : nullptr;
}

} // namespace

void JsonEvent::clear()
{
    // Assigning an empty event compiles to a string instruction, which is slow to start.
#pragma GCC unroll 16
    for (const NamedField& key : eventKeys) {
        this->*key.second = {};
    }
#pragma GCC unroll 16
    for (const NamedField& key : argumentKeys) {
        this->*key.second = {};
    }
    isLocalId = false;
    isEmpty = true;
}

EventField fieldOfKey(std::string_view key) { return fieldAmong(eventKeys, key); }

EventField fieldOfArgument(std::string_view key) { return fieldAmong(argumentKeys, key); }

} // namespace kernlane::chrome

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
    {"grid", &JsonEvent::grid}, {"block", &JsonEvent::block}, {"Collective name", &JsonEvent::collective},
    {"kernel_type", &JsonEvent::simulation}, {"simulation_shapes", &JsonEvent::simulation},
    {"sort_index", &JsonEvent::metadataValue}, {"name", &JsonEvent::metadataValue},
    {"labels", &JsonEvent::metadataValue}});

EventField fieldAmong(std::span<const NamedField> fields, std::string_view key)
{
    const auto found = std::ranges::find(fields, key, &NamedField::first);
    return found != fields.end() ? found->second : nullptr;
}

/// A column whose argument is also one of `argumentKeys` shares that key's field.
template <std::size_t... Index>
constexpr std::array<NamedField, sizeof...(Index)> keysOfColumns(std::index_sequence<Index...> /*indices*/)
{
    const auto keyOf = [](std::string_view argument, EventField own) {
        const auto* const shared = std::ranges::find(argumentKeys, argument, &NamedField::first);
        return shared != argumentKeys.end() ? *shared : NamedField(argument, own);
    };
    return {keyOf(argumentColumns[Index].argument, &ColumnField<Index>::text)...};
}
constexpr auto columnKeys = keysOfColumns(ColumnIndices());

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
    for (const NamedField& key : columnKeys) {
        this->*key.second = {};
    }
    isLocalId = false;
    isEmpty = true;
}

JsonEvent JsonEvent::copiedTo(const char* copy, const char* original) const
{
    JsonEvent event = *this;
    for (const std::span<const NamedField> keys :
        {std::span<const NamedField>(eventKeys), {argumentKeys}, {columnKeys}}) {
        for (const auto& [key, field] : keys) {
            if (const std::string_view value = this->*field; value.data() != nullptr) {
                event.*field = {copy + (value.data() - original), value.size()};
            }
        }
    }
    return event;
}

StringId JsonEvent::columnValues(StringPool& strings, const Needs& needs) const
{
    if (std::ranges::all_of(columnKeys, [&](const NamedField& key) { return (this->*key.second).empty(); })) {
        return StringId::Empty;
    }
    std::array<NamedValue, argumentColumns.size()> values;
    std::ranges::transform(argumentColumns, columnKeys, values.begin(),
        [&](const ArgumentColumn& each, const NamedField& key) { return each.column.parse(this->*key.second); });
    return internValues(strings, values, needs);
}

EventField fieldOfKey(std::string_view key) { return fieldAmong(eventKeys, key); }

EventField fieldOfArgument(std::string_view key)
{
    const EventField field = fieldAmong(argumentKeys, key);
    return field != nullptr ? field : fieldAmong(columnKeys, key);
}

} // namespace kernlane::chrome

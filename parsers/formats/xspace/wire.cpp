#include "parsers/formats/xspace/wire.h"

#include "model/base/decimal.h"
#include "model/base/json_view.h"
#include "model/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kernlane::xspace {
namespace {

/// In the order of Stat.
constexpr std::array<std::string_view, static_cast<std::size_t>(Stat::Other)> statNames{"kernel_details",
    "memcpy_details", "Memset_details", "cuda_graph_exec_id", "device_offset_ps", "device_duration_ps",
    "correlation_id", "shape", "program_id", "hlo_op", "hlo_category", "Hlo Proto", "flops", "bytes_accessed", "name",
    "tf_op", "level 0", "step_num", "step_name", "group_id", "profile_start_time", "device_type_string",
    "gpu_device_name", "device_vendor", "peak_teraflops_per_second", "peak_hbm_bw_gigabytes_per_second", "core_count",
    "compute_cap_major", "compute_cap_minor", "details", "source_info", "llo_scopes", "pallas_primitive",
    "source_call_stack", "bundle_number", "instruction_ordinal", "unit_id", "msg", "message", "annotation", "label"};

EventMetadata eventMetadataIn(std::string_view bytes)
{
    const std::vector<std::string_view> stats = findAllBytes(bytes, 5);
    return {validUtf8(findBytes(bytes, 2)), validUtf8(findBytes(bytes, 4)), {stats.begin(), stats.end()}};
}

Dictionary::StatName statNameIn(std::string_view bytes)
{
    std::string name = validUtf8(findBytes(bytes, 2));
    const auto meaning = static_cast<Stat>(std::ranges::find(statNames, name) - statNames.begin());
    return {std::move(name), meaning};
}

template <class Value>
ById<Value> mapIn(std::string_view message, protozero::pbf_tag_type field, Value (*valueIn)(std::string_view))
{
    std::vector<std::pair<std::int64_t, Value>> entries;
    // An entry of a protobuf map has its key in field 1 and its value in field 2.
    for (const std::string_view entry : findAllBytes(message, field)) {
        entries.emplace_back(findVarint<std::int64_t>(entry, 1).value_or(0), valueIn(findBytes(entry, 2)));
    }
    return ById<Value>(std::move(entries));
}

Maybe<std::int64_t> truncated(double value)
{
    return std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : Maybe<std::int64_t>();
}

std::string jsonOfStat(const Dictionary::StatName& name, const StatValue& value)
{
    const std::string text = textOf(value);
    if (name.meaning == Stat::LloScopes && JsonView(text)[std::size_t{0}].isString()) {
        std::vector<std::string> scopes;
        for (const JsonMember& scope : JsonView(text).members()) {
            scopes.push_back(scope.value.text());
        }
        return jsonString(fmt::format("{}", fmt::join(scopes, " > ")));
    }
    if (std::holds_alternative<std::monostate>(value)) {
        return "null";
    }
    const auto* real = std::get_if<double>(&value);
    const bool isNumber = real != nullptr ? std::isfinite(*real) : !text.empty() && rawOf(value).empty();
    return isNumber ? text : jsonString(text);
}

} // namespace

std::string textOf(const StatValue& value)
{
    return std::visit(
        []<class T>(const T& held) -> std::string {
            if constexpr (std::is_same_v<T, std::monostate>) {
                return {};
            } else if constexpr (std::is_same_v<T, std::string_view>) {
                return validUtf8(held);
            } else if constexpr (std::is_same_v<T, Bytes>) {
                return validUtf8(held.data) == held.data ? std::string(held.data) : hexText(held.data);
            } else {
                return fmt::to_string(held);
            }
        },
        value);
}

std::string_view rawOf(const StatValue& value)
{
    if (const auto* bytes = std::get_if<Bytes>(&value)) {
        return bytes->data;
    }
    const auto* text = std::get_if<std::string_view>(&value);
    return text != nullptr ? *text : std::string_view();
}

Maybe<std::int64_t> integerOf(const StatValue& value)
{
    if (std::holds_alternative<std::monostate>(value)) {
        return std::nullopt;
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return *number;
    }
    if (const auto* number = std::get_if<std::uint64_t>(&value)) {
        return std::in_range<std::int64_t>(*number) ? static_cast<std::int64_t>(*number) : Maybe<std::int64_t>();
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return truncated(*real);
    }
    const std::string_view text = trimmed(rawOf(value));
    if (const std::optional<std::int64_t> whole = parseInteger(text)) {
        return whole;
    }
    const std::optional<double> real = parseReal(text);
    return real ? truncated(*real) : std::nullopt;
}

std::optional<std::uint64_t> bitsOf(const StatValue& value)
{
    if (const auto* number = std::get_if<std::uint64_t>(&value)) {
        return *number;
    }
    const Maybe<std::int64_t> number = integerOf(value);
    return number ? std::optional(static_cast<std::uint64_t>(*number)) : std::nullopt;
}

void Dictionary::decodeInto(Stats& into, std::string_view message) const
{
    StatValue value;
    const StatName* name = decode(message, value);
    into.set(name != nullptr ? name->meaning : Stat::Other, value);
}

std::string Dictionary::argumentsOf(std::string_view event) const
{
    EventHead head;
    std::vector<std::string_view> messages;
    head.read(event, [&](std::string_view message) { messages.push_back(message); });
    std::vector<std::string> members;
    if (const EventMetadata* metadata = events.find(head.key)) {
        messages.insert(messages.end(), metadata->stats.begin(), metadata->stats.end());
        if (!metadata->displayName.empty() || metadata->name.starts_with('%')) {
            members.push_back(R"("long_name":)" + jsonString(metadata->name));
        }
    }
    std::vector<const StatName*> seen;
    for (const std::string_view message : messages) {
        StatValue value;
        if (const StatName* name = decode(message, value); name != nullptr && std::ranges::count(seen, name) == 0) {
            seen.push_back(name);
            members.push_back(jsonString(name->text) + ':' + jsonOfStat(*name, value));
        }
    }
    return fmt::format("{{{}}}", fmt::join(members, ","));
}

[[gnu::flatten]] Line::Line(std::string_view bytes, std::size_t pieceBytes)
    : message(bytes)
{
    std::string_view plainName;
    std::string_view displayName;
    const char* pieceStart = bytes.data();
    const char* pieceEnd = pieceStart;
    for (protozero::pbf_reader line = messageIn(bytes); line.next();) {
        switch (line.tag_and_type()) {
        case varintField(1):
            id = line.get_int64();
            break;
        case bytesField(2):
            plainName = takeBytes(line);
            break;
        case varintField(3):
            timestamp = Nanoseconds(line.get_int64());
            break;
        case bytesField(11):
            displayName = takeBytes(line);
            break;
        case bytesField(eventField):
            if (std::cmp_greater(pieceEnd - pieceStart, pieceBytes)) {
                pieces.emplace_back(std::exchange(pieceStart, pieceEnd), pieceEnd);
            }
            pieceEnd = takeBytes(line).end();
            break;
        default:
            line.skip();
        }
    }
    if (pieceEnd != pieceStart) {
        pieces.emplace_back(pieceStart, pieceEnd);
    }
    name = validUtf8(displayName.empty() ? plainName : displayName);
}

Plane::Plane(std::string_view message)
    : name(validUtf8(findBytes(message, 2)))
    , lines(findAllBytes(message, 3))
    , stats(findAllBytes(message, 6))
    , dictionary{mapIn(message, 5, statNameIn), mapIn(message, 4, eventMetadataIn)}
{
}

} // namespace kernlane::xspace

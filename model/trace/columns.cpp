#include "model/trace/columns.h"

#include "model/base/decimal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace kernlane {
namespace {

// A set of values is a list of fields, in which each column's name is followed by its value. A field is its size and
// then its bytes.

template <class Number>
std::string_view bytesOfNumber(const Number& number)
{
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

template <class Number>
Number numberFromBytes(std::string_view bytes)
{
    Number number{};
    std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
    return number;
}

std::string_view bytesOfValue(const ColumnValue& value)
{
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return bytesOfNumber(*integer);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return bytesOfNumber(*real);
    }
    const auto* text = std::get_if<std::string_view>(&value);
    return text != nullptr ? *text : std::string_view();
}

std::string_view takeEncodedField(std::string_view& encoded)
{
    const std::string_view field = encoded.substr(sizeof(std::uint32_t), numberFromBytes<std::uint32_t>(encoded));
    encoded.remove_prefix(sizeof(std::uint32_t) + field.size());
    return field;
}

} // namespace

NamedValue ColumnKey::parse(std::string_view text) const
{
    const auto named = [&](const auto& number) { return NamedValue{name, number ? *number : ColumnValue(), role}; };
    if (type == ValueType::Text) {
        return {name, text, role};
    }
    return type == ValueType::Integer ? named(parseScaled(text, 0)) : named(parseReal(text));
}

StringId internValues(StringPool& strings, std::span<const NamedValue> values, const Needs& needs)
{
    thread_local fmt::memory_buffer encoded;
    encoded.clear();
    for (const auto& [column, value, role] : values) {
        const std::string_view bytes = bytesOfValue(value);
        if (!bytes.empty() && (role == ColumnRole::LaunchSetting || needs.wants(column))) {
            for (const std::string_view field : {column, bytes}) {
                const auto size = static_cast<std::uint32_t>(field.size());
                encoded.resize(encoded.size() + sizeof size + size);
                std::memcpy(encoded.end() - size - sizeof size, &size, sizeof size);
                std::memcpy(encoded.end() - size, field.data(), size);
            }
        }
    }
    return strings.intern({encoded.data(), encoded.size()});
}

ColumnValue decodeValue(std::string_view encoded, const ColumnKey& column)
{
    while (!encoded.empty()) {
        const std::string_view name = takeEncodedField(encoded);
        const std::string_view bytes = takeEncodedField(encoded);
        if (name != column.name) {
            continue;
        }
        if (column.type == ValueType::Text) {
            return bytes;
        }
        return column.type == ValueType::Integer ? ColumnValue(numberFromBytes<std::int64_t>(bytes))
                                                 : ColumnValue(numberFromBytes<double>(bytes));
    }
    return {};
}

std::string valueText(const ColumnValue& value)
{
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return fmt::to_string(*integer);
    }
    const auto* real = std::get_if<double>(&value);
    return real != nullptr ? fmt::to_string(*real) : std::string(bytesOfValue(value));
}

const ColumnKey* findColumn(const ColumnKeys& columns, std::string_view name)
{
    const auto found = std::ranges::find(columns, name, &ColumnKey::name);
    return found != columns.end() ? &*found : nullptr;
}

} // namespace kernlane

#pragma once

#include <protozero/pbf_reader.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace kernlane {

constexpr std::uint32_t varintField(protozero::pbf_tag_type number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}

constexpr std::uint32_t bytesField(protozero::pbf_tag_type number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

constexpr std::uint32_t fixed64Field(protozero::pbf_tag_type number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed64);
}

inline protozero::pbf_reader messageIn(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

inline std::string_view takeBytes(protozero::pbf_reader& message)
{
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
}

/// Appends the values of a repeated integer field, packed or not.
template <class Integer>
void takeIntegers(protozero::pbf_reader& message, std::vector<Integer>& values)
{
    if (message.wire_type() == protozero::pbf_wire_type::varint) {
        values.push_back(static_cast<Integer>(message.get_uint64()));
    } else if (message.wire_type() == protozero::pbf_wire_type::length_delimited) {
        for (const std::uint64_t value : message.get_packed_uint64()) {
            values.push_back(static_cast<Integer>(value));
        }
    } else {
        message.skip();
    }
}

// Each of these lookups scans the whole message, so they suit small messages. Of repeated values, the last one counts.

template <class Integer = std::uint64_t>
std::optional<Integer> findVarint(std::string_view bytes, protozero::pbf_tag_type number)
{
    std::optional<Integer> value;
    for (protozero::pbf_reader message = messageIn(bytes); message.next(number, protozero::pbf_wire_type::varint);) {
        value = static_cast<Integer>(message.get_uint64());
    }
    return value;
}

inline std::vector<std::string_view> findAllBytes(std::string_view bytes, protozero::pbf_tag_type number)
{
    std::vector<std::string_view> values;
    for (auto message = messageIn(bytes); message.next(number, protozero::pbf_wire_type::length_delimited);) {
        values.push_back(takeBytes(message));
    }
    return values;
}

inline std::string_view findBytes(std::string_view bytes, protozero::pbf_tag_type number)
{
    std::string_view value;
    for (auto message = messageIn(bytes); message.next(number, protozero::pbf_wire_type::length_delimited);) {
        value = takeBytes(message);
    }
    return value;
}

} // namespace kernlane

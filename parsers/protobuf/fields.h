#pragma once

#include <protozero/pbf_reader.hpp>

#include <string_view>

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

} // namespace kernlane

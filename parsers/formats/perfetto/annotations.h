#pragma once

#include "parsers/formats/perfetto/packet.h"

#include <span>

namespace kernlane::perfetto {

/// The debug annotations of one event. Reusing the object saves its allocations.
class Annotations {
public:
    /// Throws protozero::exception.
    void parse(std::span<const std::string_view> messages, const Sequence& sequence);

    /// Empty if there are none.
    [[nodiscard]] std::string_view json() const { return m_members.empty() ? std::string_view() : m_json; }
    /// The JSON of the first of these that is there, without a string's quotes. Else empty.
    [[nodiscard]] std::string_view operator[](std::initializer_list<std::string_view> names) const;

private:
    /// Offsets into the JSON.
    struct Member {
        std::size_t name = 0;
        std::size_t value = 0;
        std::size_t end = 0;
    };

    std::string m_json;
    std::vector<Member> m_members;
};

} // namespace kernlane::perfetto

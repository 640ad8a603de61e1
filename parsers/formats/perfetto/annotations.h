#pragma once

#include "parsers/formats/perfetto/packet.h"

#include <span>

namespace kernlane::perfetto {

struct Annotation {
    std::string_view name;
    /// The value as JSON.
    std::string value;
};

/// The debug annotations of one event. Reusing the object saves its allocations.
class Annotations {
public:
    /// Throws protozero::exception.
    void parse(std::span<const std::string_view> messages, const Sequence& sequence);

    /// Empty if the event has no annotations.
    [[nodiscard]] std::string_view json() const { return m_members.empty() ? std::string_view() : m_json; }
    /// The JSON value of the first of these annotations that exists, without a string's quotes. Empty if none does.
    [[nodiscard]] std::string operator[](std::initializer_list<std::string_view> names) const;

private:
    std::string m_json;
    std::vector<Annotation> m_members;
};

} // namespace kernlane::perfetto

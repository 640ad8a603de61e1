#pragma once

#include "model/base/maybe.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

struct JsonMember;

/// A view of the text of one JSON value, which is parsed on demand and never into a tree. A missing key gives an empty
/// view, so lookups can be chained: `arguments["Input Dims"][0][1].integer()`.
class JsonView {
public:
    JsonView() = default;
    /// `json` must outlive the view, and has no white space around it.
    explicit JsonView(std::string_view json)
        : m_json(json)
    {
    }

    explicit operator bool() const { return !m_json.empty(); }
    [[nodiscard]] std::string_view json() const { return m_json; }
    [[nodiscard]] bool isString() const { return m_json.starts_with('"'); }
    [[nodiscard]] bool isContainer() const { return m_json.starts_with('{') || m_json.starts_with('['); }

    JsonView operator[](std::string_view key) const;
    JsonView operator[](std::size_t index) const;
    /// The members of an object, or the elements of an array with empty keys. Empty if the text is malformed.
    [[nodiscard]] std::vector<JsonMember> members() const;

    /// The unescaped content of a string, or the JSON text of any other value. Empty for null.
    [[nodiscard]] std::string text() const;
    /// Both also read a number inside a string, since every cell of a CSV row is a string.
    [[nodiscard]] Maybe<std::int64_t> integer() const;
    [[nodiscard]] std::optional<double> real() const;

private:
    std::string_view m_json;
};

struct JsonMember {
    std::string key;
    JsonView value;
};

/// For many lookups in one object, which then needs to be parsed only once.
JsonView findMember(std::span<const JsonMember> members, std::string_view key);

bool isValidJson(std::string_view json);
/// Removes the white space between the tokens of valid JSON.
std::string minifiedJson(std::string_view json);

} // namespace kernlane

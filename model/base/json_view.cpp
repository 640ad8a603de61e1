#include "model/base/json_view.h"

#include "model/base/decimal.h"
#include "model/base/text.h"

#include <simdjson.h>

#include <algorithm>

namespace kernlane {
namespace {

/// Calls `read(parser, padded)` with a padded copy of `json`. Returns false if simdjson finds an error.
template <class Parser, class Read>
bool runSimdjson(std::string_view json, const Read& read)
{
    // A parser keeps its buffers, so a thread reuses its parser only for small documents.
    thread_local std::pair<Parser, std::string> reused;
    std::pair<Parser, std::string> temporary;
    auto& [parser, buffer] = json.size() < 1U << 20U ? reused : temporary;
    buffer.reserve(json.size() + simdjson::SIMDJSON_PADDING);
    buffer.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
    try {
        read(parser, simdjson::padded_string_view(buffer.data(), json.size(), buffer.size()));
        return true;
    } catch (const simdjson::simdjson_error& error) {
        if (error.error() == simdjson::MEMALLOC) {
            throw std::bad_alloc();
        }
        return false;
    }
}

std::string_view rawJsonOf(simdjson::ondemand::value value)
{
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
        return value.get_object().value().raw_json().value();
    }
    return token.starts_with('[') ? value.get_array().value().raw_json().value() : token;
}

/// Calls `visit(key, value)` for the members of an object or array, until `visit` returns false.
template <class Visit>
bool visitJsonMembers(std::string_view json, const Visit& visit)
{
    return runSimdjson<simdjson::ondemand::parser>(json, [&](auto& parser, simdjson::padded_string_view padded) {
        const auto visitValue = [&](std::string_view key, simdjson::ondemand::value value) {
            const std::string_view raw = trimmed(rawJsonOf(value));
            return visit(key, JsonView(json.substr(raw.data() - padded.data(), raw.size())));
        };
        simdjson::ondemand::document document = parser.iterate(padded);
        if (json.starts_with('[')) {
            for (const simdjson::ondemand::value element : document.get_array()) {
                if (!visitValue({}, element)) {
                    return;
                }
            }
            return;
        }
        for (simdjson::ondemand::field field : document.get_object()) {
            if (const std::string_view key = field.unescaped_key(); !visitValue(key, field.value())) {
                return;
            }
        }
    });
}

} // namespace

JsonView JsonView::operator[](std::string_view key) const
{
    JsonView found;
    if (m_json.starts_with('{')) {
        visitJsonMembers(m_json, [&](std::string_view name, JsonView value) {
            found = name == key ? value : JsonView();
            return !found;
        });
    }
    return found;
}

JsonView JsonView::operator[](std::size_t index) const
{
    const std::vector<JsonMember> elements = m_json.starts_with('[') ? members() : std::vector<JsonMember>();
    return index < elements.size() ? elements[index].value : JsonView();
}

std::vector<JsonMember> JsonView::members() const
{
    std::vector<JsonMember> members;
    members.reserve(16);
    const auto add = [&](std::string_view key, JsonView value) {
        members.push_back({std::string(key), value});
        return true;
    };
    if (!isContainer() || !visitJsonMembers(m_json, add)) {
        members.clear();
    }
    return members;
}

std::string JsonView::text() const
{
    if (!isString()) {
        return std::string(m_json == "null" ? "" : m_json);
    }
    std::string content(m_json.substr(1, m_json.size() - 2));
    if (contains(content, "\\")) {
        runSimdjson<simdjson::dom::parser>(m_json, [&](auto& parser, simdjson::padded_string_view padded) {
            content = parser.parse(padded.data(), padded.size(), false).get_string().value();
        });
    }
    return content;
}

Maybe<std::int64_t> JsonView::integer() const
{
    const Maybe<std::int64_t> plain = parseInteger(m_json);
    return plain ? plain : parseInteger(withoutTrailingZeros(text()));
}

std::optional<double> JsonView::real() const { return parseReal(text()); }

JsonView findMember(std::span<const JsonMember> members, std::string_view key)
{
    const auto found = std::ranges::find(members, key, &JsonMember::key);
    return found != members.end() ? found->value : JsonView();
}

bool isValidJson(std::string_view json)
{
    return runSimdjson<simdjson::dom::parser>(json, [](auto& parser, simdjson::padded_string_view padded) {
        parser.parse(padded.data(), padded.size(), false).value();
    });
}

std::string minifiedJson(std::string_view json)
{
    std::string minified(json.size() + simdjson::SIMDJSON_PADDING, '\0');
    std::size_t length = 0;
    const bool isMinified = simdjson::minify(json.data(), json.size(), minified.data(), length) == simdjson::SUCCESS;
    minified.resize(isMinified ? length : 0);
    return minified;
}

} // namespace kernlane

#include "parsers/formats/perfetto/annotations.h"

#include "model/base/json_view.h"
#include "model/base/text.h"
#include "parsers/text/json_repair.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernlane::perfetto {
namespace {

constexpr int deepestAnnotation = 100;
constexpr std::string_view tooDeep = R"("… nested more than 100 levels deep, which is the limit")";

std::string realJson(double value)
{
    return std::isfinite(value) ? fmt::to_string(value) : jsonString(fmt::to_string(value));
}

std::string embeddedJson(std::string_view text)
{
    text = trimmed(text);
    // simdjson rejects integers of more than 64 bits, which are valid JSON.
    return isJsonNumber(text) || isValidJson(text) ? minifiedJson(text) : jsonString(text);
}

/// The older way to write lists and dictionaries.
std::string nestedJson(protozero::pbf_reader fields, int depth)
{
    constexpr std::uint64_t dictionary = 1;
    constexpr std::uint64_t list = 2;
    std::uint64_t type = 0;
    std::string value(depth < deepestAnnotation ? "null" : tooDeep);
    std::vector<std::string> keys;
    std::vector<std::string> items;
    while (depth < deepestAnnotation && fields.next()) {
        switch (fields.tag_and_type()) {
        case varintField(1):
            type = fields.get_uint64();
            break;
        case bytesField(2):
            keys.push_back(jsonString(takeBytes(fields)));
            break;
        case bytesField(3):
        case bytesField(4):
            items.push_back(nestedJson(fields.get_message(), depth + 1));
            break;
        case varintField(5):
            value = fmt::to_string(fields.get_int64());
            break;
        case fixed64Field(6):
            value = realJson(fields.get_double());
            break;
        case varintField(7):
            value = fields.get_uint64() != 0 ? "true" : "false";
            break;
        case bytesField(8):
            value = jsonString(takeBytes(fields));
            break;
        default:
            fields.skip();
        }
    }
    if (type != dictionary) {
        return type == list ? fmt::format("[{}]", fmt::join(items, ",")) : value;
    }
    items.resize(keys.size(), "null");
    for (std::size_t index = 0; index < keys.size(); ++index) {
        keys[index] += ':' + items[index];
    }
    return fmt::format("{{{}}}", fmt::join(keys, ","));
}

Annotation parseAnnotation(std::string_view bytes, const Sequence& sequence, int depth)
{
    Annotation annotation{.value = std::string(depth < deepestAnnotation ? "null" : tooDeep)};
    std::string& value = annotation.value;
    std::string entries;
    std::string items;
    for (protozero::pbf_reader fields = messageIn(bytes); depth < deepestAnnotation && fields.next();) {
        switch (fields.tag_and_type()) {
        case varintField(1):
            annotation.name = sequence.annotationNames[fields.get_uint64()].value_or("");
            break;
        case bytesField(10):
            annotation.name = takeBytes(fields);
            break;
        case varintField(2):
            value = fields.get_uint64() != 0 ? "true" : "false";
            break;
        case varintField(3):
            value = fmt::format_int(fields.get_uint64()).str();
            break;
        case varintField(4):
            value = fmt::format_int(fields.get_int64()).str();
            break;
        case fixed64Field(5):
            value = realJson(fields.get_double());
            break;
        case bytesField(6):
            value = jsonString(takeBytes(fields));
            break;
        case varintField(17): {
            const std::optional<std::string_view> text = sequence.annotationTexts[fields.get_uint64()];
            value = text ? jsonString(*text) : "null";
            break;
        }
        case varintField(7):
            value = fmt::format("\"{:#x}\"", fields.get_uint64());
            break;
        case bytesField(8):
            value = nestedJson(fields.get_message(), depth + 1);
            break;
        case bytesField(9):
            value = embeddedJson(takeBytes(fields));
            break;
        case bytesField(11): {
            const Annotation entry = parseAnnotation(takeBytes(fields), sequence, depth + 1);
            entries += fmt::format(",{}:{}", jsonString(entry.name), entry.value);
            break;
        }
        case bytesField(12):
            items += ',' + parseAnnotation(takeBytes(fields), sequence, depth + 1).value;
            break;
        default:
            fields.skip();
        }
    }
    if (!entries.empty()) {
        value = '{' + entries.substr(1) + '}';
    } else if (!items.empty()) {
        value = '[' + items.substr(1) + ']';
    }
    return annotation;
}

} // namespace

void Annotations::parse(std::span<const std::string_view> messages, const Sequence& sequence)
{
    m_json.clear();
    m_members.clear();
    for (const std::string_view message : messages) {
        const Annotation& member = m_members.emplace_back(parseAnnotation(message, sequence, 0));
        m_json.append(m_json.empty() ? "{" : ",").append(jsonString(member.name)).append(":").append(member.value);
    }
    m_json += '}';
}

std::string Annotations::operator[](std::initializer_list<std::string_view> names) const
{
    for (const std::string_view name : names) {
        if (const auto found = std::ranges::find(m_members, name, &Annotation::name); found != m_members.end()) {
            return JsonView(found->value).text();
        }
    }
    return {};
}

} // namespace kernlane::perfetto

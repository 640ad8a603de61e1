#include "model/trace/shape.h"

#include "model/base/text.h"

#include <algorithm>
#include <optional>

namespace kernlane {
namespace {

/// `items` is the text inside the outer brackets.
std::optional<std::string> joinTensors(std::string_view items)
{
    std::string key;
    while (items.starts_with('[')) {
        std::size_t length = 0;
        int depth = 0;
        do {
            depth += (items[length] == '[' ? 1 : 0) - (items[length] == ']' ? 1 : 0);
            ++length;
        } while (depth > 0 && length < items.size());
        if (depth > 0) {
            return std::nullopt;
        }
        const std::string_view inside = items.substr(1, length - 2);
        key += contains(inside, "[") ? items.substr(0, length) : inside;
        items.remove_prefix(length);
        if (items.starts_with(',')) {
            key += ';';
            items.remove_prefix(1);
        }
    }
    return items.empty() ? std::optional(key) : std::nullopt;
}

/// A comma between numbers joins dimensions. Any other comma joins tensors, as in XLA's `f32[4,8],f32[8] -> f32[4]`.
std::string argumentText(std::string_view argument)
{
    const bool isList = argument.starts_with("[[") && argument.ends_with("]]");
    const auto isDimension = [](char c) { return isDigit(c) || c == '?' || c == '-'; };
    std::string text;
    int depth = 0;
    for (std::size_t at = 0; at < argument.size(); ++at) {
        const char c = argument[at];
        depth += c == '[' || c == '(' ? 1 : 0;
        const bool isInnerBracket = isList && depth == 2 && (c == '[' || c == ']');
        depth -= c == ']' || c == ')' ? 1 : 0;
        if (c == ',' && at > 0 && at + 1 < argument.size()) {
            const std::string_view betweenTensors = depth == 0 ? " · " : ", ";
            text += isDimension(argument[at - 1]) && isDimension(argument[at + 1]) ? "×" : betweenTensors;
        } else if (argument.substr(at).starts_with(" -> ")) {
            text += " →";
            at += 2;
        } else if (!isInnerBracket) {
            text += c;
        }
    }
    return text;
}

} // namespace

std::string shapeText(std::string_view key)
{
    const std::size_t last = key.find_last_not_of(';');
    if (last == std::string_view::npos || key == "[]") {
        return key.empty() ? "" : "scalar";
    }
    std::string text;
    for (const std::string_view argument : split(key.substr(0, last + 1), ';')) {
        text.append(text.empty() ? "" : " · ").append(argument.empty() ? "–" : argumentText(argument));
    }
    return text;
}

std::string shapeKey(std::string_view text)
{
    std::string compact(text);
    std::erase_if(compact, [](char c) { return c <= '"' && (isSpace(c) || c == '"'); });
    if (compact.starts_with('[') && compact.ends_with(']')) {
        compact = joinTensors(std::string_view(compact).substr(1, compact.size() - 2)).value_or(compact);
    }
    return compact.empty() && !trimmed(text).empty() ? "[]" : compact;
}

std::string dimensionList(std::string_view json)
{
    std::string list(json);
    std::erase_if(list, [](char c) { return c == '[' || c == ']' || c == '"' || isSpace(c); });
    return list;
}

} // namespace kernlane

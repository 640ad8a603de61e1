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

} // namespace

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

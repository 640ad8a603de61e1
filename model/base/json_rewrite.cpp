#include "model/base/json_rewrite.h"

#include "model/base/json_view.h"
#include "model/base/text.h"

#include <algorithm>

namespace kernlane {
namespace {

/// The string that `json` starts with, including both quotes.
std::string_view leadingLiteral(std::string_view json)
{
    std::size_t end = 1;
    while (end < json.size() && json[end] != '"') {
        end += json[end] == '\\' ? 2 : 1;
    }
    return json.substr(0, end + 1);
}

std::size_t leadingValueLength(std::string_view json)
{
    std::size_t end = 0;
    for (std::size_t depth = 0; end < json.size();) {
        const char next = json[end];
        const bool closes = next == '}' || next == ']';
        if (depth == 0 && (closes || next == ',')) {
            break;
        }
        depth += next == '{' || next == '[' ? 1 : 0;
        depth -= closes ? 1 : 0;
        end += next == '"' ? leadingLiteral(json.substr(end)).size() : 1;
    }
    return end;
}

std::string rewriteJsonLevel(std::string_view json, const JsonRewrite& rules, bool isInString)
{
    std::string result;
    const auto copy = [&](std::size_t count) {
        result += json.substr(0, count);
        json.remove_prefix(std::min(count, json.size()));
    };
    const auto copySpace = [&] { copy(json.find_first_not_of(" \t\r\n")); };
    for (copy(json.find('"')); !json.empty(); copy(json.find('"'))) {
        const std::string_view literal = leadingLiteral(json);
        const std::string content = leadingJsonString(literal);
        if (trimmed(json.substr(literal.size())).starts_with(':')) {
            copy(json.find(':', literal.size()) + 1);
            copySpace();
            if (const std::optional<std::string> replacement = rules.member(content, json)) {
                result += jsonString(*replacement);
                json.remove_prefix(leadingValueLength(json));
            }
            continue;
        }
        const bool holdsJson = !isInString && (content.starts_with('{') || content.starts_with("[{"));
        const std::string rewritten = rules.text(holdsJson ? rewriteJsonLevel(content, rules, true) : content);
        result += rewritten == content ? std::string(literal) : jsonString(rewritten);
        json.remove_prefix(literal.size());
    }
    return result;
}

} // namespace

std::string rewriteJson(std::string_view json, const JsonRewrite& rules)
{
    return rewriteJsonLevel(json, rules, false);
}

std::string leadingJsonString(std::string_view json) { return JsonView(leadingLiteral(json)).text(); }

} // namespace kernlane

#include "parsers/text/python_literal.h"

#include "model/base/decimal.h"
#include "model/base/text.h"

#include <algorithm>

namespace kernlane {
namespace {

constexpr int deepestLiteral = 20;

bool takeCharacter(std::string_view& text, char wanted)
{
    text = trimmed(text);
    const bool found = text.starts_with(wanted);
    text.remove_prefix(found ? 1 : 0);
    return found;
}

std::optional<PythonLiteral> takeLiteral(std::string_view& text, int depth);

std::optional<PythonLiteral> takeItems(std::string_view& text, PythonLiteral::Kind kind, int depth)
{
    const char closer = kind == PythonLiteral::Kind::List ? ']' : ')';
    PythonLiteral sequence{.kind = kind};
    bool hasComma = true;
    while (!takeCharacter(text, closer)) {
        std::optional<PythonLiteral> item
            = hasComma && depth < deepestLiteral ? takeLiteral(text, depth + 1) : std::nullopt;
        if (!item) {
            return std::nullopt;
        }
        sequence.items.push_back(std::move(*item));
        hasComma = takeCharacter(text, ',');
    }
    const bool onlyGroups = kind == PythonLiteral::Kind::Tuple && sequence.items.size() == 1 && !hasComma;
    return std::move(onlyGroups ? sequence.items.front() : sequence);
}

std::optional<PythonLiteral> takeLiteral(std::string_view& text, int depth)
{
    using enum PythonLiteral::Kind;
    if (takeCharacter(text, '[')) {
        return takeItems(text, List, depth);
    }
    if (takeCharacter(text, '(')) {
        return takeItems(text, Tuple, depth);
    }
    if (text.starts_with('\'') || text.starts_with('"')) {
        const std::size_t end = text.find(text.front(), 1);
        if (end == std::string_view::npos) {
            return std::nullopt;
        }
        const std::string_view content = text.substr(1, end - 1);
        text.remove_prefix(end + 1);
        return PythonLiteral{String, content};
    }
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.eE+-"));
    text.remove_prefix(digits.size());
    return parseReal(digits) ? std::optional(PythonLiteral{Number, digits}) : std::nullopt;
}

bool isTensor(const PythonLiteral& literal)
{
    return literal.isSequence() && std::ranges::none_of(literal.items, &PythonLiteral::isSequence);
}

} // namespace

std::optional<PythonLiteral> parsePythonLiteral(std::string_view text)
{
    std::optional<PythonLiteral> literal = takeLiteral(text, 0);
    return trimmed(text).empty() ? std::move(literal) : std::nullopt;
}

std::string scriptShapeKey(std::string_view text)
{
    text = trimmed(text);
    text.remove_prefix(std::min(text.find_first_not_of('"'), text.size()));
    std::string compact(text.substr(0, text.find_last_not_of('"') + 1));
    std::erase(compact, ' ');
    if (contains(compact, ";") || !contains(compact, "[")) {
        return compact;
    }
    const std::optional<PythonLiteral> list = parsePythonLiteral(compact);
    if (!list || list->kind != PythonLiteral::Kind::List || !std::ranges::all_of(list->items, isTensor)) {
        return compact;
    }
    std::string key;
    for (const PythonLiteral& tensor : list->items) {
        key += &tensor != &list->items.front() ? ";" : "";
        for (const PythonLiteral& size : tensor.items) {
            key.append(&size != &tensor.items.front() ? "," : "").append(size.text);
        }
    }
    return key;
}

} // namespace kernlane

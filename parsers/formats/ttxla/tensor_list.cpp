#include "parsers/formats/ttxla/tensor_list.h"

#include "model/base/decimal.h"
#include "model/base/text.h"

#include <fmt/format.h>

#include <map>

namespace kernlane::ttxla {
namespace {

using TensorFields = std::map<std::string_view, std::string_view>;

/// Up to the comma or bracket that ends the value, outside quotes and inner brackets.
std::string_view takeValue(std::string_view& text)
{
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || (text[end] != ',' && text[end] != ')')); ++end) {
        const char c = text[end];
        if (c == '\'' || c == '"') {
            end = std::min(text.find(c, end + 1), text.size() - 1);
        }
        depth += (c == '[' || c == '(' ? 1 : 0) - (c == ']' || c == ')' ? 1 : 0);
    }
    const std::string_view value = trimmed(text.substr(0, end));
    text.remove_prefix(end);
    return value;
}

/// `text` starts after the tensor's opening bracket, and is left at its closing one.
TensorFields takeFields(std::string_view& text)
{
    TensorFields fields;
    while (!text.empty() && !text.starts_with(')')) {
        const std::string_view field = takeValue(text);
        if (const std::size_t equals = field.find('='); equals != std::string_view::npos) {
            fields[trimmed(field.substr(0, equals))] = trimmed(field.substr(equals + 1));
        }
        text.remove_prefix(text.starts_with(',') ? 1 : 0);
    }
    return fields;
}

std::string_view wordIn(std::string_view value)
{
    if (value.empty() || value == "None") {
        return "unknown";
    }
    const bool isQuoted = value.size() >= 2 && (value.front() == '\'' || value.front() == '"');
    return isQuoted ? value.substr(1, value.size() - 2) : value;
}

/// "1,64". Sizes that are not numbers give no sizes, and clear `isWhole`.
std::string sizesIn(std::string_view value, bool& isWhole)
{
    std::vector<std::int64_t> sizes;
    for (const std::string_view part :
        split(value.size() >= 2 && value != "None" ? value.substr(1, value.size() - 2) : "", ',')) {
        if (const std::optional<std::int64_t> size = parseInteger(trimmed(part))) {
            sizes.push_back(*size);
        } else if (!trimmed(part).empty()) {
            isWhole = false;
            return {};
        }
    }
    return fmt::format("{}", fmt::join(sizes, ","));
}

} // namespace

TensorList parseTensorList(std::string_view text)
{
    constexpr std::string_view opening = "TensorDesc(";
    TensorList list{.isWhole = trimmed(text).empty() || trimmed(text) == "[]" || contains(text, opening)};
    std::vector<std::string> objects;
    std::vector<std::string> shapes;
    std::vector<std::string_view> dtypes;
    for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
        text.remove_prefix(at + opening.size());
        TensorFields fields = takeFields(text);
        list.isWhole = list.isWhole && !text.empty();
        shapes.push_back(sizesIn(fields["shape"], list.isWhole));
        dtypes.push_back(wordIn(fields["data_type"]));
        objects.push_back(
            fmt::format(R"({{"shape":[{}],"data_type":{},"buffer_type":{},"layout":{},"grid_shape":[{}]}})",
                shapes.back(), jsonString(dtypes.back()), jsonString(wordIn(fields["buffer_type"])),
                jsonString(wordIn(fields["layout"])), sizesIn(fields["grid_shape"], list.isWhole)));
    }
    list.json = fmt::format("[{}]", fmt::join(objects, ","));
    list.shape = fmt::format("{}", fmt::join(shapes, ";"));
    list.dtypes = fmt::format("{}", fmt::join(dtypes, ";"));
    return list;
}

} // namespace kernlane::ttxla

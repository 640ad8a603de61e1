#include "model/scope/signpost_names.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/table/text_filter.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace kernlane {
namespace {

std::string withNumbersReplaced(std::string text, const char* replacement)
{
    static const RE2 number("[0-9]+", RE2::Latin1);
    RE2::GlobalReplace(&text, number, replacement);
    return text;
}

} // namespace

SignpostNames signpostNames(const Trace& trace)
{
    SignpostNames names;
    for (const Source& source : trace.sources()) {
        for (const Signpost& signpost : source.signposts) {
            if (signpost.occurrence == 0) {
                names.insert(source.strings[signpost.name]);
            }
        }
    }
    return names;
}

SignpostNames signpostsNamed(const Trace& trace, std::string_view text)
{
    const SignpostNames all = signpostNames(trace);
    if (const auto exact = all.find(text); exact != all.end()) {
        return {*exact};
    }
    const bool isExpression = text.size() > 2 && text.starts_with('/') && text.ends_with('/');
    SignpostNames matching;
    if (isExpression) {
        const TextFilter filter(text);
        std::ranges::copy_if(
            all, std::inserter(matching, matching.end()), [&](std::string_view name) { return filter.matches(name); });
    }
    if (matching.empty()) {
        const std::vector<std::string_view> names(all.begin(), all.end());
        throw UsageError(fmt::format("no signpost {}\"{}\" in {}. {}", isExpression ? "matches " : "", text,
            trace.name(),
            names.empty() ? "It has no signposts." : fmt::format("The nearest are {}.", nearestNames(text, names))));
    }
    return matching;
}

std::string withoutNumbers(std::string_view name) { return withNumbersReplaced(std::string(name), "N"); }

std::string expressionForAnyNumbers(std::string_view name)
{
    // RE2::QuoteMeta would also escape spaces and signs such as "=", which makes the expression hard to read.
    std::string quoted;
    for (const char c : name) {
        quoted.append(std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos ? "\\" : "") += c;
    }
    return "/^" + withNumbersReplaced(quoted, R"(\\d+)") + "$/";
}

} // namespace kernlane

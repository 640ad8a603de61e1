#include "model/reports/params.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernlane {

void Params::set(const Param& param, const std::string& text)
{
    Params trial;
    trial.m_texts[param.name] = text;
    const auto require = [&](bool isValid, std::string_view wanted) {
        if (!isValid) {
            throw UsageError(fmt::format("--{} takes {}, and not \"{}\".", param.name, wanted, text));
        }
    };
    require(param.type != Param::Type::Choice || trial.integer(param), "one of " + valueSyntax(param));
    require(param.type != Param::Type::Integer || trial.integer(param), "a whole number");
    require(param.type != Param::Type::Percent || trial.percent(param), "a percentage of 0 or more, such as 5");
    m_texts[param.name] = text;
}

std::optional<std::string> Params::text(const Param& param) const
{
    if (const auto given = m_texts.find(param.name); given != m_texts.end()) {
        return given->second;
    }
    return param.defaultValue.empty() ? std::nullopt : std::optional<std::string>(param.defaultValue);
}

std::optional<std::int64_t> Params::integer(const Param& param) const
{
    const std::string typed = text(param).value_or("");
    if (param.type != Param::Type::Choice) {
        return parseInteger(typed);
    }
    const auto choice = std::ranges::find(param.choices, typed, &Choice::value);
    return choice != param.choices.end() ? std::optional<std::int64_t>(choice->number) : std::nullopt;
}

std::optional<double> Params::percent(const Param& param) const
{
    const std::string typed = text(param).value_or("");
    const double percent = parseReal(typed.substr(0, typed.size() - (typed.ends_with('%') ? 1 : 0))).value_or(-1);
    return std::isfinite(percent) && percent >= 0 ? std::optional(percent) : std::nullopt;
}

std::string valueSyntax(const Param& param)
{
    if (param.type == Param::Type::Integer || param.type == Param::Type::Percent) {
        return param.type == Param::Type::Integer ? "N" : "PCT";
    }
    std::vector<std::string_view> values;
    std::ranges::transform(param.choices, std::back_inserter(values), &Choice::value);
    return fmt::format("{}{}", param.valueName, fmt::join(values, "|"));
}

std::vector<std::string> flagWithValue(std::string_view name, const std::string& value)
{
    const std::string flag = "--" + std::string(name);
    if (value.empty()) {
        return {flag};
    }
    // A separate argument that begins with a dash would be parsed as a flag.
    return value.starts_with('-') ? std::vector{flag + '=' + value} : std::vector{flag, value};
}

} // namespace kernlane

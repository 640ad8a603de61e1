#include "model/reports/report.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/scope/filters.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {

Needs Report::needsWith(const Params& given) const
{
    const auto asksForEvents = [&](const Param& param) {
        return param.needsEvents != nullptr && given.isOn(param) && param.needsEvents(given.text(param).value_or(""));
    };
    return std::ranges::any_of(params, asksForEvents) ? Needs() : needs;
}

const Report* findReport(std::string_view name)
{
    const auto found = std::ranges::find(reports(), name, &Report::name);
    return found != reports().end() ? &*found : nullptr;
}

std::vector<std::string_view> pageNames()
{
    std::vector<std::string_view> names{"overview", "timeline"};
    for (const Report& report : reports()) {
        if (!report.title.empty()) {
            names.push_back(report.name);
        }
    }
    // The SQL console keeps its key, Ctrl+7, as reports are added.
    names.insert(names.begin() + std::min<std::ptrdiff_t>(6, std::ssize(names)), "sql");
    return names;
}

std::vector<std::string> flagsOf(const Report& report, const Params& params)
{
    std::vector<std::string> flags;
    for (const Param& param : report.params) {
        if (const std::optional<std::string> text = params.text(param); text && text != Params().text(param)) {
            std::ranges::move(flagWithValue(param.name, *text), std::back_inserter(flags));
        }
    }
    return flags;
}

std::vector<std::string> flagsOfScope(const Scope& scope, const std::string& side)
{
    std::vector<std::string> flags;
    for (const auto& [name, text] : filterValues(scope)) {
        std::ranges::move(flagWithValue(side + std::string(name), text), std::back_inserter(flags));
    }
    return flags;
}

std::string shellLine(std::vector<std::string> words)
{
    std::ranges::transform(words, words.begin(), shellWord);
    return fmt::format("{}", fmt::join(words, " "));
}

Params parseFlags(const Report& report, std::span<const std::string_view> flags)
{
    Params params;
    for (std::size_t index = 0; index < flags.size(); ++index) {
        const std::string_view flag = flags[index].substr(0, flags[index].find('='));
        const auto param
            = std::ranges::find(report.params, flag, [](const Param& each) { return "--" + std::string(each.name); });
        if (param == report.params.end()) {
            throw UsageError(
                fmt::format("the report {} has no option \"{}\". A table's name takes only the report's own flags: use "
                            "ORDER BY and LIMIT for --sort and --top, and give scope flags to the command.",
                    report.name, flag));
        }
        if (param->type == Param::Type::Switch && flag != flags[index]) {
            throw UsageError(fmt::format("{} takes no value.", flag));
        }
        const bool isNextWord = flag == flags[index] && param->type != Param::Type::Switch && index + 1 < flags.size();
        const std::size_t valueStart = std::min(flag.size() + 1, flags[index].size());
        params.set(*param, std::string(isNextWord ? flags[++index] : flags[index].substr(valueStart)));
    }
    for (const Param& param : report.params) {
        const auto partner = std::ranges::find(report.params, param.needs, &Param::name);
        if (param.isRequired && !params.isOn(param)) {
            throw UsageError(fmt::format("the report {} needs --{}.", report.name, param.name));
        }
        if (partner != report.params.end() && params.isOn(param) && !params.isOn(*partner)) {
            throw UsageError(fmt::format("--{} needs --{}.", param.name, partner->name));
        }
    }
    return params;
}

} // namespace kernlane

#include "parsers/kinds/kind_rules.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/files/settings_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlane {
namespace {

constexpr std::size_t mostKindRules = 1000;

std::string_view takeRuleWord(std::string_view& line)
{
    const std::string_view word = line.substr(0, std::ranges::find_if(line, isSpace) - line.begin());
    line = trimmed(line.substr(word.size()));
    return word;
}

} // namespace

KindRules::KindRules(std::string_view text, std::string_view origin)
{
    readSettingsLines(text, origin, [this](std::string_view line) {
        if (m_rules.size() == mostKindRules) {
            throw UsageError(fmt::format(
                "there are more than {} rules, which is the limit. Join some into one /regular|expression/.",
                countText(mostKindRules)));
        }
        m_rules.push_back(parseRule(line));
    });
}

KindRules::Rule KindRules::parseRule(std::string_view line)
{
    const std::string_view kindWord = takeRuleWord(line);
    const std::string field = lowered(takeRuleWord(line));
    const auto* const kind = std::ranges::find(launchKinds, lowered(kindWord), kindName);
    constexpr std::string_view example = "A rule reads: communication kernel my_all_reduce";
    if (kind == launchKinds.end()) {
        throw UsageError(
            fmt::format("\"{}\" is not compute, communication or memory. {}", elided(kindWord, 40), example));
    }
    if (field != "kernel" && field != "op") {
        throw UsageError(fmt::format("\"{}\" is not kernel or op. {}", elided(field, 40), example));
    }
    if (line.empty()) {
        throw UsageError(fmt::format("the rule has no pattern. {}", example));
    }
    return {*kind, field == "op" ? Field::Op : Field::Kernel, TextFilter(line)};
}

std::uint32_t KindRules::firstMatch(Field field, std::string_view name) const
{
    const auto rule = std::ranges::find_if(
        m_rules, [&](const Rule& each) { return each.field == field && !name.empty() && each.pattern.matches(name); });
    return static_cast<std::uint32_t>(rule - m_rules.begin());
}

std::optional<LaunchKind> KindRules::kindAt(std::uint32_t rule) const
{
    return rule < m_rules.size() ? std::optional(m_rules[rule].kind) : std::nullopt;
}

std::optional<LaunchKind> KindRules::kindOfKernel(std::string_view kernel) const
{
    return kindAt(firstMatch(Field::Kernel, kernel));
}

std::optional<LaunchKind> KindRules::Matcher::kindOf(const Launch& launch)
{
    Maybe<std::uint32_t>& byKernel = m_byKernel[launch.kernel];
    if (!byKernel) {
        byKernel = m_rules->firstMatch(Field::Kernel, (*m_strings)[launch.kernel]);
    }
    Maybe<std::uint32_t>& byOp = m_byOp[launch.op];
    if (!byOp) {
        byOp = m_rules->firstMatch(Field::Op, (*m_strings)[launch.op]);
    }
    return m_rules->kindAt(std::min(*byKernel, *byOp));
}

KindRules readKindRules(const std::filesystem::path& path)
{
    return {readSettingsFile(path, "rules"), validUtf8(path.string())};
}

void applyKindRules(const KindRules* rules, Source& source)
{
    if (rules == nullptr) {
        return;
    }
    KindRules::Matcher matcher(*rules, source.strings);
    std::size_t changed = 0;
    for (Launch& launch : source.launches.whole()) {
        const LaunchKind kind = matcher.kindOf(launch).value_or(launch.kind);
        changed += std::exchange(launch.kind, kind) != kind ? 1 : 0;
    }
    if (!source.launches.empty()) {
        source.diagnostics.state(Severity::Note, "launches whose kind was changed by --rules: " + countText(changed));
    }
}

} // namespace kernlane

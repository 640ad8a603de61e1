#include "parsers/kinds/kind_rules.h"

#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <utility>

namespace kernlane {
namespace {

constexpr std::size_t mostKindRules = 1000;
constexpr std::size_t longestRulesFile = 1U << 20U;

std::string_view takeRuleWord(std::string_view& line)
{
    const std::string_view word = line.substr(0, std::ranges::find_if(line, isSpace) - line.begin());
    line = trimmed(line.substr(word.size()));
    return word;
}

} // namespace

KindRules::KindRules(std::string_view text, std::string_view origin)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string lines(text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
    if (!contains(lines, "\n")) {
        std::ranges::replace(lines, '\r', '\n');
    }
    std::size_t number = 0;
    for (const std::string_view written : split(lines, '\n')) {
        ++number;
        const std::string_view line = trimmed(written);
        if (line.empty() || line.starts_with('#')) {
            continue;
        }
        try {
            if (m_rules.size() == mostKindRules) {
                throw UsageError(fmt::format(
                    "there are more than {} rules, which is the limit. Join some into one /regular|expression/.",
                    countText(mostKindRules)));
            }
            m_rules.push_back(parseRule(line));
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}:{}: {}", origin, number, error.what()));
        }
    }
}

KindRules::Rule KindRules::parseRule(std::string_view line)
{
    if (validUtf8(line) != line || line.find('\0') != std::string_view::npos) {
        throw UsageError("the text is not UTF-8. Save the file as UTF-8.");
    }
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
    const std::string name = validUtf8(path.string());
    std::ifstream file(path, std::ios::binary);
    std::string text(longestRulesFile + 1, '\0');
    file.read(text.data(), std::ssize(text));
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.size() > longestRulesFile) {
        throw UsageError(fmt::format(
            "{}: the rules file is larger than 1 MiB, which is the limit. Check the name after --rules.", name));
    }
    if (!file.eof()) {
        throw UsageError(fmt::format("{}: the rules file cannot be read. Check the name after --rules.", name));
    }
    return {text, name};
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

#include "model/trace/secrets.h"

#include "model/base/json_rewrite.h"
#include "model/base/text.h"
#include "model/trace/source.h"

#include <re2/re2.h>

#include <ranges>
#include <utility>

namespace kernlane {
namespace {

/// Matches the end of a secret's name. Plurals such as `num_tokens` are counts, and do not match.
constexpr std::string_view secretNameEnding
    = R"((?i:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie)"
      R"(|(?:api|access|private|secret|auth|account|license)[_ -]?key(?:_id)?))";

/// A fast filter that rejects nearly all texts. It must match every text that a rule below could match.
bool mayHoldSecret(std::string_view text)
{
    static const RE2 hints(
        R"((?i:token|secret|passw|passphrase|credential|authoriz|cookie|bearer|key|env|argv|cmd_?line)"
        R"(|command.?line)|"(?:stack|PATH|HOME)\\?"|://|hf_|gh[pousr]_|github_pat_|glpat-|sk-|A[KS]IA)"
        R"(|xox|eyJ)",
        RE2::Latin1);
    return RE2::PartialMatch(text, hints);
}

bool namesSecret(std::string_view key)
{
    static const RE2 name(".*" + std::string(secretNameEnding)
            + R"(|(?i:(?:.*[_. -])?(?:env[sp]?|environ|environment)(?:[_ ]?var(?:iable)?s?)?)"
              R"(|argv|cmd_?line|command[_ -]?line))",
        RE2::Latin1);
    return RE2::FullMatch(key, name);
}

/// A number, or a Triton kernel's numeric argument, can be named `token` or `env` without being a secret.
bool startsWithTextOrContainer(std::string_view json)
{
    static const RE2 numericArgument(R"(^\{\s*"type":\s*"(?:[Tt]ensor|int|float|bool))", RE2::Latin1);
    return json.find_first_of("\"[{") == 0 && !RE2::PartialMatch(json.substr(0, 32), numericArgument);
}

bool looksLikeVariableName(std::string_view key)
{
    return key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

/// Always adds a new string to the pool, even if another set of values is equal once the secrets are gone.
void internCleanValues(StringPool& strings, std::string_view encoded, const ColumnKeys& columns)
{
    std::list<std::string> texts;
    std::vector<NamedValue> values{{"", static_cast<std::int64_t>(strings.size())}};
    for (const ColumnKey& column : columns) {
        const ColumnValue value = decodeValue(encoded, column);
        const auto* text = std::get_if<std::string_view>(&value);
        values.push_back({column.name, text != nullptr ? texts.emplace_back(withoutSecrets(*text)) : value});
    }
    internValues(strings, values);
}

/// Every string keeps its id. Names that differ only in a secret get a number, so that they stay apart.
void removeSecretsFromNames(Source& source)
{
    const auto ids = std::views::iota(std::uint32_t{1}, static_cast<std::uint32_t>(source.strings.size()));
    if (std::ranges::none_of(ids, [&](std::uint32_t id) { return mayHoldSecret(source.strings[StringId{id}]); })) {
        return;
    }
    // The pool also holds sets of column values. These are binary, so the rules must see each value by itself.
    PerString<const ColumnKeys*> columnsOf(source.strings);
    for (const Launch& launch : source.launches.whole()) {
        columnsOf[launch.values] = &source.launchColumns;
    }
    for (const SliceValues& slice : source.sliceValues) {
        columnsOf[slice.values] = &source.sliceColumns;
    }
    const auto isClean = [](std::string_view text) { return !mayHoldSecret(text) || withoutSecrets(text) == text; };
    const auto isCleanEntry = [&](std::uint32_t id) {
        const std::string_view entry = source.strings[StringId{id}];
        const auto isCleanValue
            = [&](const ColumnKey& column) { return isClean(valueText(decodeValue(entry, column))); };
        const ColumnKeys* columns = columnsOf[StringId{id}];
        return columns == nullptr ? isClean(entry)
                                  : !mayHoldSecret(entry) || std::ranges::all_of(*columns, isCleanValue);
    };
    if (std::ranges::all_of(ids, isCleanEntry)) {
        return;
    }
    const StringPool original = std::exchange(source.strings, {});
    std::map<std::string, int> repeats;
    for (const std::uint32_t id : ids) {
        if (const ColumnKeys* columns = columnsOf[StringId{id}]) {
            internCleanValues(source.strings, original[StringId{id}], *columns);
            continue;
        }
        const std::string name = withoutSecrets(original[StringId{id}]);
        for (std::string unique = name; source.strings.intern(unique) != StringId{id};) {
            unique = name + " #" + std::to_string(++repeats[name] + 1);
        }
    }
}

} // namespace

std::string withoutSecrets(std::string_view text)
{
    std::string result(text);
    if (!mayHoldSecret(text)) {
        return result;
    }
    // Each rule keeps its first group. No value begins with a bracket, so a second pass changes nothing.
    static const std::string name(secretNameEnding);
    static const std::array<RE2, 8> rules{{
        {R"((\b(?i:env|environ|environment)['"]?\s*[=:(]\s*)\{(?:'[^']*'|"[^"]*"|[^}'"])*\}?)", RE2::Latin1},
        {R"((\b(?i:bearer)\s+)[\w.~+/=-]{8,})", RE2::Latin1},
        {"(" + name + R"(['"]?\s*[=:]\s*['"])[^'"\[\n][^'"\n]*)", RE2::Latin1},
        {"(" + name + R"(=)[^\s'"\\,;&()\[\]{}]{6,})", RE2::Latin1},
        {R"((\b[A-Z0-9_]*(?:_TOKEN|_SECRET|PASSWORD|_KEY)(?:=|: | = ))[^\s'"\[(][^\s'"(]{5,})", RE2::Latin1},
        {R"(((?:^|\s)--[\w-]*(?:key|)" + name + R"()[ =])[^\s\[-]\S*)", RE2::Latin1},
        {R"((://)[^\s/@\["']+@)", RE2::Latin1},
        {R"(()\b(?:(?:hf_|gh[pousr]_)[A-Za-z0-9]{20,}|(?:github_pat_|glpat-|sk-|xox[a-z]-)[\w-]{20,})"
         R"(|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+))",
            RE2::Latin1},
    }};
    static const std::string replacement = "\\1" + std::string(removedMark);
    for (const RE2& rule : rules) {
        RE2::GlobalReplace(&result, rule, replacement);
    }
    return result;
}

std::string recordWithoutSecrets(std::string json)
{
    if (!mayHoldSecret(json)) {
        return json;
    }
    const bool hasStack = contains(json, R"("stack":)");
    // Environment variables can also be direct members of the record, with no enclosing key such as `env`.
    const bool listsVariables = contains(json, R"("PATH":")") || contains(json, R"("HOME":")");
    const auto member = [&](std::string_view key, std::string_view rest) -> std::optional<std::string> {
        const bool isText = rest.starts_with('"');
        if (hasStack && isText && key == "filename") {
            return std::string(fileNameOf(leadingJsonString(rest)));
        }
        const bool isPrivateText = (hasStack && key == "loc") || (listsVariables && looksLikeVariableName(key));
        if ((isText && isPrivateText) || (namesSecret(key) && startsWithTextOrContainer(rest))) {
            return std::string(removedMark);
        }
        return std::nullopt;
    };
    return rewriteJson(json, {member, withoutSecrets});
}

void removeSecrets(Source& source)
{
    removeSecretsFromNames(source);
    for (Track& track : source.tracks) {
        track.name = withoutSecrets(track.name);
    }
    for (TrackGroup& group : source.trackGroups) {
        group.name = withoutSecrets(group.name);
    }
    for (auto& [library, version] : source.versions) {
        version = withoutSecrets(version);
    }
    for (const std::unique_ptr<Attachment>& attachment : source.attachments.all) {
        attachment->redact([](std::string_view name, std::string_view text) {
            return namesSecret(name) && contains(text, "\"") ? std::string(removedMark) : withoutSecrets(text);
        });
    }
}

} // namespace kernlane

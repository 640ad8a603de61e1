#include "model/trace/secrets.h"

#include "model/base/json_rewrite.h"
#include "model/base/text.h"
#include "model/trace/source.h"

#include <re2/re2.h>

namespace kernlane {
namespace {

/// How the name of a secret ends. Plurals such as `num_tokens` are counts.
constexpr std::string_view secretNameEnding
    = R"((?i:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie)"
      R"(|(?:api|access|private|secret|auth|account|license)[_ -]?key(?:_id)?))";

/// One quick pass that nearly all texts fail. It matches wherever one of the rules below could.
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

/// A number, or a Triton kernel's argument that is no text, can be called `token` or `env` and is no secret.
bool startsWithTextOrContainer(std::string_view json)
{
    static const RE2 numericArgument(R"(^\{\s*"type":\s*"(?:[Tt]ensor|int|float|bool))", RE2::Latin1);
    return json.find_first_of("\"[{") == 0 && !RE2::PartialMatch(json.substr(0, 32), numericArgument);
}

bool isSpeltAsVariable(std::string_view key)
{
    return key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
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
    // The variables can also be the record's own members, under no name that tells what they are.
    const bool listsVariables = contains(json, R"("PATH":")") || contains(json, R"("HOME":")");
    const auto member = [&](std::string_view key, std::string_view rest) -> std::optional<std::string> {
        const bool isText = rest.starts_with('"');
        if (hasStack && isText && key == "filename") {
            return std::string(fileNameOf(leadingJsonString(rest)));
        }
        const bool isPrivateText = (hasStack && key == "loc") || (listsVariables && isSpeltAsVariable(key));
        if ((isText && isPrivateText) || (namesSecret(key) && startsWithTextOrContainer(rest))) {
            return std::string(removedMark);
        }
        return std::nullopt;
    };
    return rewriteJson(json, {member, withoutSecrets});
}

void removeSecrets(Source& source)
{
    for (Track& track : source.tracks) {
        track.name = withoutSecrets(track.name);
    }
    for (TrackGroup& group : source.trackGroups) {
        group.name = withoutSecrets(group.name);
    }
    for (OpTest& test : source.opTests) {
        test.message = withoutSecrets(test.message);
    }
    for (auto& [library, version] : source.versions) {
        version = withoutSecrets(version);
    }
    for (auto& [kernel, settings] : source.launchDifferences) {
        for (auto& [setting, values] : settings) {
            values = namesSecret(setting) && contains(values, "\"") ? std::string(removedMark) : withoutSecrets(values);
        }
    }
}

} // namespace kernlane

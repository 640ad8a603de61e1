#include "model/base/secret_text.h"

#include "model/base/digit_blind_filter.h"
#include "model/base/json_rewrite.h"
#include "model/base/text.h"

#include <re2/re2.h>

#include <array>

namespace kernlane {
namespace {

/// Matches the end of a secret's name. Plurals such as `num_tokens` are counts, and do not match.
constexpr std::string_view secretNameEnding
    = R"((?i:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie)"
      R"(|(?:api|access|private|secret|auth|account|license)[_ -]?key(?:_id)?))";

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

} // namespace

bool mayHoldSecret(std::string_view text)
{
    // No hint may name a digit, because records are tested with their digits zeroed.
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
    static const DigitBlindFilter mayChange(mayHoldSecret);
    if (!mayChange(json)) {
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

} // namespace kernlane

#pragma once

#include "model/table/text_filter.h"
#include "model/trace/source.h"

#include <filesystem>

namespace kernlane {

/// Classifies a launch by the names of its kernel and its op. The first rule that matches decides.
///
/// A rule is a line `KIND FIELD PATTERN`, as docs/communication-rules.md describes.
class KindRules {
public:
    /// Throws UsageError, which names `origin` and the line.
    KindRules(std::string_view text, std::string_view origin);

    [[nodiscard]] std::optional<LaunchKind> kindOfKernel(std::string_view kernel) const;

    /// Classifies the launches of one Source, and caches the result for each name.
    class Matcher {
    public:
        /// `strings` must already hold the names of all launches that will be passed to `kindOf`.
        Matcher(const KindRules& rules, const StringPool& strings)
            : m_rules(&rules)
            , m_strings(&strings)
        {
        }

        std::optional<LaunchKind> kindOf(const Launch& launch);

    private:
        const KindRules* m_rules;
        const StringPool* m_strings;
        /// The index of the first rule that matches.
        PerString<Maybe<std::uint32_t>> m_byKernel{*m_strings};
        PerString<Maybe<std::uint32_t>> m_byOp{*m_strings};
    };

private:
    enum class Field : std::uint8_t { Kernel, Op };

    struct Rule {
        LaunchKind kind;
        Field field;
        TextFilter pattern;
    };

    static Rule parseRule(std::string_view line);
    /// The index of the first matching rule, or the number of rules if none matches.
    [[nodiscard]] std::uint32_t firstMatch(Field field, std::string_view name) const;
    [[nodiscard]] std::optional<LaunchKind> kindAt(std::uint32_t rule) const;

    std::vector<Rule> m_rules;
};

/// The built-in tables. A launch that matches no rule is compute.
const KindRules& gpuKindRules();
const KindRules& tenstorrentKindRules();

/// Reads the file that `--rules` names. Throws UsageError.
KindRules readKindRules(const std::filesystem::path& path);
/// Overrides the reader's kinds with the user's rules, unless `rules` is null. The launches must not be packed.
void applyKindRules(const KindRules* rules, Source& source);

} // namespace kernlane

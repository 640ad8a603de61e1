#pragma once

#include "model/table/text_filter.h"
#include "model/trace/source.h"

#include <filesystem>

namespace kernlane {

/// Tells the kind of a launch from the names of its kernel and its op. The first rule that matches decides.
///
/// A rule is a line `KIND FIELD PATTERN`, as docs/communication-rules.md describes.
class KindRules {
public:
    /// Throws UsageError, which names `origin` and the line.
    KindRules(std::string_view text, std::string_view origin);

    [[nodiscard]] std::optional<LaunchKind> kindOfKernel(std::string_view kernel) const;

    /// For the launches of one Source. It matches each name once, however many launches have it.
    class Matcher {
    public:
        /// Every name that is asked about must be in `strings` by now.
        Matcher(const KindRules& rules, const StringPool& strings);

        std::optional<LaunchKind> kindOf(const Launch& launch);

    private:
        const KindRules* m_rules;
        const StringPool* m_strings;
        /// The index of the first rule that matches.
        PerString<Maybe<std::uint32_t>> m_byKernel;
        PerString<Maybe<std::uint32_t>> m_byOp;
    };

private:
    enum class Field : std::uint8_t { Kernel, Op };

    struct Rule {
        LaunchKind kind;
        Field field;
        TextFilter pattern;
    };

    static Rule parseRule(std::string_view line);
    /// The number of rules if none matches.
    [[nodiscard]] std::uint32_t firstMatch(Field field, std::string_view name) const;
    [[nodiscard]] std::optional<LaunchKind> kindAt(std::uint32_t rule) const;

    std::vector<Rule> m_rules;
};

/// The built-in tables. A launch that matches no rule is compute.
const KindRules& gpuKindRules();
const KindRules& tenstorrentKindRules();

/// The file of `--rules`. Throws UsageError.
KindRules readKindRules(const std::filesystem::path& path);
/// Overrules the reader's kinds with the user's rules, if there are any. The launches must not be packed.
void applyKindRules(const KindRules* rules, Source& source);

} // namespace kernlane

#pragma once

#include <memory>
#include <string_view>

namespace re2 {
class RE2;
}

namespace kernlane {

/// Matches text that contains the pattern, in any letter case. `/.../` is a regular expression in RE2's syntax, which
/// takes time in proportion to the text whatever the expression.
class TextFilter {
public:
    /// Throws UsageError for a broken regular expression.
    explicit TextFilter(std::string_view pattern);

    [[nodiscard]] bool matches(std::string_view text) const;

private:
    std::shared_ptr<const re2::RE2> m_expression;
};

} // namespace kernlane

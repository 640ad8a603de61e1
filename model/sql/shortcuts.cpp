#include "model/sql/shortcuts.h"

#include "model/base/text.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sqlite3.h>

#include <algorithm>
#include <optional>

namespace kernlane {
namespace {

/// The tokens of a query without its comments. Past either end, there are empty tokens.
class SqlTokens {
public:
    explicit SqlTokens(std::string_view sql)
    {
        static const RE2 token(R"((?s)\s+|--[^\n]*|/\*.*?(?:\*/|$))"
                               R"(|((?:'[^']*')+|(?:"[^"]*")+|(?:`[^`]*`)+|\[[^\]]*\]|\.?\d[\w.]*|[\w$\x80-\xFF]+)"
                               R"(|->>|->|\|\||<<|>>|<>|[<>=!]=|.))",
            RE2::Latin1);
        re2::StringPiece rest(sql.data(), sql.size());
        for (re2::StringPiece found; !rest.empty() && RE2::Consume(&rest, token, &found);) {
            m_tokens.insert(m_tokens.end(), found.empty() ? 0 : 1, {found.data(), found.size()});
        }
    }

    [[nodiscard]] int count() const { return static_cast<int>(m_tokens.size()); }
    std::string_view operator[](int index) const { return index >= 0 && index < count() ? m_tokens[index] : ""; }

    [[nodiscard]] bool isOneOf(int index, std::initializer_list<std::string_view> words) const
    {
        return std::ranges::any_of(
            words, [&](std::string_view word) { return equalIgnoringCase((*this)[index], word); });
    }
    /// The text from the first token to the last, both included.
    [[nodiscard]] std::string_view text(int first, int last) const
    {
        return {m_tokens[first].data(), m_tokens[last].data() + m_tokens[last].size()};
    }
    /// Where the name that ends at `last` begins, such as `a.launches.args`.
    [[nodiscard]] int beginOfName(int last) const { return (*this)[last - 1] == "." ? beginOfName(last - 2) : last; }
    [[nodiscard]] int endOfName(int first) const { return (*this)[first + 1] == "." ? endOfName(first + 2) : first; }
    /// What comes before the last word of that name: `a.launches.`.
    [[nodiscard]] std::string_view qualifierOf(int last) const
    {
        return beginOfName(last) < last ? text(std::max(beginOfName(last), 0), last - 1) : "";
    }

    [[nodiscard]] bool isComparison(int index) const
    {
        return isOneOf(index, {"=", "==", "!=", "<>", "<", "<=", ">", ">=", "is", "not", "between"});
    }
    [[nodiscard]] bool endsOperand(int index) const
    {
        const std::string_view token = (*this)[index];
        const bool isSign = token.empty() || contains("(,+-*/%|&~<>=!", token.substr(0, 1));
        return !isSign && sqlite3_keyword_check(token.data(), static_cast<int>(token.size())) == 0;
    }

private:
    std::vector<std::string_view> m_tokens;
};

/// The key of a member, if the literal can mean nothing else in any version of SQLite.
std::string plainKeyIn(std::string_view literal)
{
    static const RE2 plainKey(R"re('(?:\$\."([ !#-&(-\[\]-~]+)"|(?:\$\.)?([A-Za-z_][\w ()%/:#+-]*))')re", RE2::Latin1);
    std::string quoted;
    std::string bare;
    return RE2::FullMatch({literal.data(), literal.size()}, plainKey, &quoted, &bare) ? quoted + bare : "";
}

class ShortcutFinder {
public:
    ShortcutFinder(std::string_view sql, std::span<const std::string> numericColumns)
        : m_tokens(sql)
        , m_numericColumns(numericColumns)
    {
    }

    [[nodiscard]] std::vector<Shortcut> find() const
    {
        std::vector<Shortcut> shortcuts;
        for (int index = 0; index < m_tokens.count(); ++index) {
            // A subquery's column can be named by the text of its expression, which a shortcut would change.
            if (const std::string_view token = m_tokens[index];
                token.starts_with('"') && (contains(token, "->>") || contains(token, "+"))) {
                return {};
            }
            if (std::optional<Shortcut> found = m_tokens[index] == "+" ? endAround(index) : argumentAround(index)) {
                shortcuts.push_back(std::move(*found));
            }
        }
        return shortcuts;
    }

private:
    [[nodiscard]] bool isArgumentAround(int arrow) const
    {
        if (m_tokens[arrow] != "->>" || !m_tokens.isOneOf(arrow - 1, {"args"})
            || plainKeyIn(m_tokens[arrow + 1]).empty()) {
            return false;
        }
        // These operators would take `args` or the key for themselves.
        const int before = m_tokens.beginOfName(arrow - 1) - 1;
        const bool followsSign = m_tokens.isOneOf(before, {"-", "+"}) && !m_tokens.endsOperand(before - 1);
        return before >= 0 && !followsSign && !m_tokens.isOneOf(before, {"||", "->", "->>", "~"})
            && !m_tokens.isOneOf(arrow + 2, {"collate"});
    }

    [[nodiscard]] bool isNumericColumn(int last) const
    {
        const std::string name = lowered(m_tokens[last]);
        for (int index = 0; index < m_tokens.count(); ++index) {
            if (m_tokens.isOneOf(index, {name})
                && (m_tokens.isOneOf(index - 1, {"as"}) || m_tokens.endsOperand(index - 1))
                && m_tokens[index - 1] != ".") {
                return false; // The query gives this name to something else too.
            }
        }
        return std::ranges::count(m_numericColumns, name) > 0;
    }

    /// An index needs the bare column. But a comparison with a TEXT column converts a number only if it comes from an
    /// expression, so the column is bare only where the other side is known to be no such column.
    [[nodiscard]] bool isJoinKey(int first, int last) const
    {
        if (m_tokens.isOneOf(last + 1, {"=", "=="}) && !m_tokens.isComparison(first - 1)) {
            const int other = m_tokens.endOfName(last + 2);
            return isArgumentAround(other + 1) || isNumericColumn(other);
        }
        return m_tokens.isOneOf(first - 1, {"=", "=="}) && !m_tokens.isComparison(last + 1)
            && (isArgumentAround(first - 3) || isNumericColumn(first - 2));
    }

    [[nodiscard]] std::optional<Shortcut> argumentAround(int arrow) const
    {
        if (!isArgumentAround(arrow)) {
            return std::nullopt;
        }
        const int first = m_tokens.beginOfName(arrow - 1);
        const std::string key = plainKeyIn(m_tokens[arrow + 1]);
        const std::string column = std::string(argumentShortcut) + hexText(key);
        return Shortcut{m_tokens.text(first, arrow + 1),
            fmt::format("{}{}[{}]", isJoinKey(first, arrow + 1) ? "" : "+", m_tokens.qualifierOf(arrow - 1), column),
            column, key};
    }

    /// Only a sum that is a whole side of a comparison can serve a lookup.
    [[nodiscard]] std::optional<Shortcut> endAround(int plus) const
    {
        const int first = m_tokens.beginOfName(plus - 1);
        const int last = m_tokens.endOfName(plus + 1);
        const bool isEnd = (m_tokens.isOneOf(plus - 1, {"start_ns"}) && m_tokens.isOneOf(last, {"duration_ns"}))
            || (m_tokens.isOneOf(plus - 1, {"duration_ns"}) && m_tokens.isOneOf(last, {"start_ns"}));
        if (!isEnd || m_tokens.qualifierOf(plus - 1) != m_tokens.qualifierOf(last)
            || !m_tokens.isOneOf(first - 1, {"and", "on", "where", "(", "<", "<=", ">", ">="})
            || m_tokens.isOneOf(last + 1, {"*", "/", "%", "||", "->", "->>", "collate", "("})) {
            return std::nullopt;
        }
        return Shortcut{m_tokens.text(first, last), fmt::format("{}[{}]", m_tokens.qualifierOf(last), endShortcut),
            std::string(endShortcut)};
    }

    SqlTokens m_tokens;
    std::span<const std::string> m_numericColumns;
};

} // namespace

std::vector<Shortcut> findShortcuts(std::string_view sql, std::span<const std::string> numericColumns)
{
    return ShortcutFinder(sql, numericColumns).find();
}

std::string withShortcuts(std::string_view sql, std::span<const Shortcut> shortcuts)
{
    std::string result;
    const char* next = sql.data();
    for (const Shortcut& shortcut : shortcuts) {
        result.append(next, shortcut.expression.data()).append(shortcut.replacement);
        next = shortcut.expression.data() + shortcut.expression.size();
    }
    return result.append(next, sql.data() + sql.size());
}

} // namespace kernlane

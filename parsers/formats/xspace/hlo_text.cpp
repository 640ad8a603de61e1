#include "parsers/formats/xspace/hlo.h"

#include "model/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace kernlane::xspace {
namespace {

class HloScanner {
public:
    explicit HloScanner(std::string_view text)
        : m_rest(text)
    {
    }

    bool take(char wanted)
    {
        skipBlanks();
        const bool isThere = m_rest.starts_with(wanted);
        m_rest.remove_prefix(isThere ? 1 : 0);
        return isThere;
    }

    std::string_view word()
    {
        skipBlanks();
        const std::string_view found = m_rest.substr(0, m_rest.find_first_of(" \t\r\n,()[]{}"));
        m_rest.remove_prefix(found.size());
        return found;
    }

    /// Reads a shape, and returns it without layouts and spaces.
    std::optional<std::string> shape()
    {
        std::string text;
        for (std::size_t depth = 0;;) {
            for (; take('('); ++depth) {
                text += '(';
            }
            skipBlanks();
            const bool isEmptyTuple = text.ends_with('(') && m_rest.starts_with(')');
            if (!isEmptyTuple && !appendArray(text)) {
                return std::nullopt;
            }
            for (; depth > 0 && take(')'); --depth) {
                text += ')';
            }
            if (depth == 0) {
                return text;
            }
            if (!take(',')) {
                return std::nullopt;
            }
            text += ',';
        }
    }

private:
    /// Long lists have comments, such as `/*index=5*/`.
    void skipBlanks()
    {
        for (m_rest = trimmed(m_rest); m_rest.starts_with("/*"); m_rest = trimmed(m_rest)) {
            const std::size_t end = m_rest.find("*/");
            m_rest.remove_prefix(end == std::string_view::npos ? m_rest.size() : end + 2);
        }
    }

    bool appendArray(std::string& text)
    {
        const std::string_view type = word();
        const std::size_t end = m_rest.find(']');
        if (type.empty() || !m_rest.starts_with('[') || end == std::string_view::npos) {
            return false;
        }
        text += type;
        std::ranges::remove_copy(m_rest.substr(0, end + 1), std::back_inserter(text), ' ');
        m_rest.remove_prefix(end + 1);
        for (int depth = 0; !m_rest.empty() && (depth > 0 || m_rest.front() == '{'); m_rest.remove_prefix(1)) {
            depth += static_cast<int>(m_rest.front() == '{') - static_cast<int>(m_rest.front() == '}');
        }
        return true;
    }

    std::string_view m_rest;
};

} // namespace

HloInstruction parseHloText(std::string_view text)
{
    constexpr std::string_view equals = " = ";
    const std::size_t nameEnd = text.find(equals);
    if (!text.starts_with('%') || nameEnd == std::string_view::npos) {
        return {};
    }
    HloInstruction instruction{.name = text.substr(1, nameEnd - 1)};
    HloScanner scanner(text.substr(nameEnd + equals.size()));
    const std::optional<std::string> result = scanner.shape();
    if (!result) {
        return instruction;
    }
    instruction.opcode = scanner.word();
    if (!scanner.take('(')) {
        return instruction;
    }
    std::vector<std::string> operands;
    while (!scanner.take(')')) {
        const std::optional<std::string> operand
            = operands.empty() || scanner.take(',') ? scanner.shape() : std::nullopt;
        if (!operand) {
            return instruction;
        }
        operands.push_back(*operand);
        scanner.word();
    }
    instruction.signature = signatureOf(operands, *result);
    return instruction;
}

std::string signatureOf(const std::vector<std::string>& operands, std::string_view result)
{
    return fmt::format("{} -> {}", fmt::join(operands, ","), result);
}

} // namespace kernlane::xspace

#include "parsers/text/json_repair.h"

#include "model/base/json_view.h"
#include "model/base/text.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace kernlane {
namespace {

std::optional<unsigned> codeUnitAt(std::string_view text)
{
    unsigned unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u")
        || std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) {
        return std::nullopt;
    }
    return unit;
}

/// The length of the escape that `text` starts with, or 0 if JSON has no such escape.
std::size_t escapeLength(std::string_view text)
{
    if (text.size() >= 2 && contains("\"\\/bfnrt", text.substr(1, 1))) {
        return 2;
    }
    return codeUnitAt(text) ? 6 : 0;
}

bool hasOnlyValidEscapes(std::string_view body)
{
    for (std::size_t at = body.find('\\'); at != std::string_view::npos; at = body.find('\\', at + 2)) {
        if (escapeLength(body.substr(at)) == 0) {
            return false;
        }
    }
    return true;
}

bool isSurrogate(std::optional<unsigned> unit, unsigned first) { return (unit.value_or(0) & 0xFC00U) == first; }

class Repairer {
public:
    explicit Repairer(std::string_view text)
        : m_text(text)
    {
    }

    RepairedJson run()
    {
        bool isValid = peek() == '{' || peek() == '[';
        isValid = isValid && readValue();
        while (isValid && !m_closers.empty()) {
            isValid = readMember();
        }
        using enum RepairedJson::Status;
        const RepairedJson::Status failure = m_position >= m_text.size() ? CutShort : Damaged;
        m_result.status = isValid ? Complete : failure;
        if (m_closers.size() > deepestJsonNesting) {
            m_result.status = TooDeep;
        }
        m_result.length = m_position;
        return std::move(m_result);
    }

private:
    enum class Role : std::uint8_t { Key, Value };

    [[nodiscard]] std::size_t afterSpace(std::size_t at) const
    {
        while (at < m_text.size() && isSpace(m_text[at])) {
            ++at;
        }
        return at;
    }

    /// The next byte other than white space, or 0 at the end.
    char peek()
    {
        m_position = afterSpace(m_position);
        return m_position < m_text.size() ? m_text[m_position] : '\0';
    }

    bool take(char wanted)
    {
        const bool found = peek() == wanted;
        m_position += found ? 1 : 0;
        return found;
    }

    /// Reads the next member of the innermost open container, or its end.
    bool readMember()
    {
        const char last = m_result.text.back();
        const bool isFirst = last == '{' || last == '[';
        const bool hasComma = !isFirst && take(',');
        if (take(m_closers.back())) {
            m_result.wasRepaired = m_result.wasRepaired || hasComma;
            m_result.text += m_closers.back();
            m_closers.pop_back();
            return true;
        }
        if (!isFirst && !hasComma) {
            return false;
        }
        m_result.text += hasComma ? "," : "";
        if (m_closers.back() == '}') {
            if (peek() != '"' || !readString(Role::Key) || !take(':')) {
                return false;
            }
            m_result.text += ':';
        }
        return readValue();
    }

    bool readValue()
    {
        const char first = peek();
        if (first == '"') {
            return readString(Role::Value);
        }
        if (first != '{' && first != '[') {
            return readBareValue();
        }
        ++m_position;
        m_result.text += first;
        m_closers += first == '{' ? '}' : ']';
        return m_closers.size() <= deepestJsonNesting;
    }

    bool readBareValue()
    {
        const std::size_t end = std::min(m_text.find_first_of(",}]{[\"", m_position), m_text.size());
        const std::string_view token = trimmed(m_text.substr(m_position, end - m_position));
        m_position = end;
        if (isJsonNumber(token) || token == "true" || token == "false" || token == "null") {
            m_result.text += token;
        } else {
            m_result.text += token.empty() ? "null" : jsonString(token);
            m_result.wasRepaired = true;
        }
        return end < m_text.size();
    }

    [[nodiscard]] std::size_t nextQuote(std::size_t from) const
    {
        for (; from < m_text.size() && m_text[from] != '"'; ++from) {
            from += m_text[from] == '\\' ? 1 : 0;
        }
        return std::min(from, m_text.size());
    }

    /// Whether what follows a quote could follow a value. Nothing if the text ends before that is certain.
    [[nodiscard]] std::optional<bool> couldFollowValue(std::size_t at) const
    {
        at = afterSpace(at);
        if (at < m_text.size() && m_text[at] == ',' && m_closers.back() == '}') {
            at = afterSpace(at + 1);
            if (at < m_text.size() && m_text[at] == '"') {
                at = afterSpace(nextQuote(at + 1) + 1);
                return at < m_text.size() ? std::optional(m_text[at] == ':') : std::nullopt;
            }
            return at < m_text.size() ? std::optional(m_text[at] == '}') : std::nullopt;
        }
        return at < m_text.size() ? std::optional(m_text[at] == ',' || m_text[at] == m_closers.back()) : std::nullopt;
    }

    bool readString(Role role)
    {
        const std::size_t begin = m_position + 1;
        for (std::size_t quote = nextQuote(begin); quote < m_text.size(); quote = nextQuote(quote + 1)) {
            const std::optional<bool> isEnd = role == Role::Key ? std::optional(true) : couldFollowValue(quote + 1);
            if (!isEnd) {
                break;
            }
            if (*isEnd) {
                writeString(m_text.substr(begin, quote - begin));
                m_position = quote + 1;
                return true;
            }
            m_result.hadRawQuotes = true;
        }
        m_position = m_text.size();
        return false;
    }

    void writeString(std::string_view body)
    {
        // One bad escape shows that the writer escaped nothing: in `lib\site\new.py`, `\n` is no line break.
        const bool isEscaped = hasOnlyValidEscapes(body);
        m_result.text += '"';
        while (!body.empty()) {
            body.remove_prefix(body.front() == '\\' && isEscaped ? writeEscape(body) : writeCharacter(body));
        }
        m_result.text += '"';
    }

    std::size_t writeEscape(std::string_view text)
    {
        const std::optional<unsigned> unit = codeUnitAt(text);
        const bool isPair = isSurrogate(unit, 0xD800) && isSurrogate(codeUnitAt(text.substr(6)), 0xDC00);
        const std::size_t length = isPair ? 12 : escapeLength(text);
        if (!isPair && (isSurrogate(unit, 0xD800) || isSurrogate(unit, 0xDC00))) {
            writeRepaired(std::string(replacementCharacter) + lowered(text.substr(2, 4)));
        } else {
            m_result.text += text.substr(0, length);
        }
        return length;
    }

    std::size_t writeCharacter(std::string_view text)
    {
        const char first = text.front();
        const std::size_t length = utf8Length(text);
        if (first == '"' || first == '\\' || (isSpace(first) && first != ' ')) {
            const std::string quoted = jsonString(text.substr(0, 1));
            writeRepaired(std::string_view(quoted).substr(1, quoted.size() - 2));
        } else if (length == 0 || static_cast<unsigned char>(first) < 0x20) {
            writeRepaired(markedBytes(text.substr(0, 1)));
            m_result.hadBytesNotUtf8 = m_result.hadBytesNotUtf8 || length == 0;
        } else {
            m_result.text += text.substr(0, length);
        }
        return std::max<std::size_t>(length, 1);
    }

    void writeRepaired(std::string_view text)
    {
        m_result.text += text;
        m_result.wasRepaired = true;
    }

    std::string_view m_text;
    std::size_t m_position = 0;
    /// The closing bracket of each open container.
    std::string m_closers;
    RepairedJson m_result;
};

} // namespace

RepairedJson repairJson(std::string_view text) { return Repairer(text).run(); }

std::string validJsonRecord(std::string_view raw)
{
    if (JsonView(raw).isContainer() && isValidJson(raw)) {
        return std::string(raw);
    }
    RepairedJson record = repairJson(raw);
    return record.status == RepairedJson::Status::Complete ? std::move(record.text)
                                                           : R"({"text":)" + jsonString(raw) + '}';
}

bool isJsonNumber(std::string_view token)
{
    static const RE2 number(R"(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)", RE2::Latin1);
    return RE2::FullMatch(token, number);
}

} // namespace kernlane

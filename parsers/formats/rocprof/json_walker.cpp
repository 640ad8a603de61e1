#include "parsers/formats/rocprof/json_walker.h"

#include "model/base/errors.h"
#include "model/base/text.h"

namespace kernlane::rocprof {
namespace {

constexpr std::string_view jsonIsCutShort = "the file is cut short";
constexpr std::string_view jsonIsDamaged = "the JSON is damaged";

/// Finds the end of one value, in text that comes piece by piece.
class ValueEnd {
public:
    /// Returns how many bytes of `text` belong to the value.
    std::size_t scan(std::string_view text)
    {
        std::size_t at = 0;
        for (; at < text.size() && !m_isFound; ++at) {
            const char c = text[at];
            if (m_isInString) {
                m_isInString = m_isEscaped || c != '"';
                m_isEscaped = !m_isEscaped && c == '\\';
                m_isFound = !m_isInString && m_depth == 0;
            } else if (c == '"') {
                m_isInString = true;
            } else if (c == '{' || c == '[') {
                ++m_depth;
            } else if (m_depth > 0 && (c == '}' || c == ']')) {
                m_isFound = --m_depth == 0;
            } else if (m_depth == 0 && (c == ',' || c == '}' || c == ']')) {
                m_isFound = true;
                break;
            }
        }
        return at;
    }

    [[nodiscard]] bool isFound() const { return m_isFound; }

private:
    std::size_t m_depth = 0;
    bool m_isInString = false;
    bool m_isEscaped = false;
    bool m_isFound = false;
};

} // namespace

void JsonWalker::forEachMember(const std::function<void(std::string_view key)>& visit)
{
    if (!take('{')) {
        skipValue();
        return;
    }
    while (!take('}')) {
        const std::string key(takeValue());
        if (!key.starts_with('"') || !take(':')) {
            stop(jsonIsDamaged);
        }
        visit(std::string_view(key).substr(1, key.size() - 2));
        take(',');
    }
}

void JsonWalker::forEachElement(const std::function<void()>& visit)
{
    if (!take('[')) {
        visit();
        return;
    }
    while (!take(']')) {
        visit();
        take(',');
    }
}

std::string_view JsonWalker::takeValue()
{
    scanValue(Bytes::Keep);
    return trimmed(std::string_view(m_text).substr(m_begin, m_next - m_begin));
}

void JsonWalker::expectEnd()
{
    if (skipSpace()) {
        stop("more text follows the JSON");
    }
}

bool JsonWalker::take(char wanted)
{
    if (!skipSpace()) {
        stop(jsonIsCutShort);
    }
    const bool isThere = m_text[m_next] == wanted;
    m_next += isThere ? 1 : 0;
    return isThere;
}

bool JsonWalker::skipSpace()
{
    do {
        while (m_next < m_text.size() && isSpace(m_text[m_next])) {
            ++m_next;
        }
        m_begin = m_next;
    } while (m_next == m_text.size() && readChunk());
    return m_next < m_text.size();
}

bool JsonWalker::readChunk()
{
    throwIfStopped(m_options.stop);
    m_text.erase(0, m_begin);
    m_textOffset += m_begin;
    m_next -= m_begin;
    m_begin = 0;
    readMore(m_in, m_text, m_options.chunkBytes);
    return m_next < m_text.size();
}

void JsonWalker::scanValue(Bytes bytes)
{
    constexpr std::size_t longestValue = 256U << 20U;
    skipSpace();
    m_valueOffset = m_textOffset + m_next;
    ValueEnd end;
    while (true) {
        m_next += end.scan(std::string_view(m_text).substr(m_next));
        m_begin = bytes == Bytes::Keep ? m_begin : m_next;
        if (m_next - m_begin > longestValue) {
            throw Stop{"a record is longer than 256 MiB, which is the limit", position()};
        }
        if (end.isFound()) {
            break;
        }
        if (!readChunk()) {
            stop(jsonIsCutShort);
        }
    }
    if (m_textOffset + m_next == m_valueOffset) {
        stop(jsonIsDamaged);
    }
}

void JsonWalker::stop(std::string_view cause) const { throw Stop{cause, FilePosition::byte(m_textOffset + m_next)}; }

} // namespace kernlane::rocprof

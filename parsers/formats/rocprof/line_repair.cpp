#include "parsers/formats/rocprof/line_repair.h"

#include "model/base/text.h"

#include <algorithm>

namespace kernlane::rocprof {
namespace {

bool hasLoneQuote(std::string_view text)
{
    for (std::size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 2)) {
        if (!text.substr(at).starts_with("\"\"")) {
            return true;
        }
    }
    return false;
}

/// rocprofv3 puts a marker's text in quotes, and does not double the quotes within it. The text is the second cell,
/// and five numbers follow it.
void escapeMarkerText(std::string_view line, std::string& text)
{
    constexpr std::string_view opening = "\",\"";
    const std::size_t domainEnd = line.starts_with("\"MARKER_") ? line.find(opening) : std::string_view::npos;
    const std::size_t end = line.rfind('"');
    if (domainEnd == std::string_view::npos || end < domainEnd + opening.size()) {
        text += line;
        return;
    }
    const std::size_t begin = domainEnd + opening.size();
    const std::string_view marker = line.substr(begin, end - begin);
    const std::string_view numbers = trimmed(line.substr(end + 1));
    const bool isRaw = hasLoneQuote(marker) && std::ranges::count(numbers, ',') == 5
        && numbers.find_first_not_of(",0123456789") == std::string_view::npos;
    text += line.substr(0, begin);
    for (const char c : marker) {
        text.append(isRaw && c == '"' ? 2 : 1, c);
    }
    text += line.substr(end);
}

/// Where the header of rocprofv2 ends, if a row follows it on the same line. Otherwise 0.
std::size_t endOfUnendedHeader(std::string_view line)
{
    constexpr std::string_view lastColumn = ",Correlation_ID";
    const std::size_t at = line.starts_with("Dispatch_ID,") ? line.find(lastColumn) : std::string_view::npos;
    const std::size_t end = at != std::string_view::npos ? at + lastColumn.size() : line.size();
    return end < line.size() && isDigit(line[end]) ? end : 0;
}

/// Some versions of rocprofv2 write a line break after the header only if the header lists counters.
void endHeaderLine(std::string_view line, std::string& text)
{
    const std::size_t end = endOfUnendedHeader(line);
    text.append(line.substr(0, end)).append(end > 0 ? "\n" : "").append(line.substr(end));
}

class RepairedLines final : public ByteStream {
public:
    /// Appends the repaired form of `line`, which includes its line end, to `text`.
    using Repair = void (*)(std::string_view line, std::string& text);

    RepairedLines(ByteStream& in, Repair repair)
        : m_in(in)
        , m_repair(repair)
    {
    }

    std::size_t read(std::span<char> buffer) override
    {
        std::size_t filled = 0;
        while (filled < buffer.size() && (m_used < m_repaired.size() || !m_hasEnded)) {
            if (m_used == m_repaired.size()) {
                repairNextLines();
            }
            const std::size_t count = m_repaired.copy(buffer.data() + filled, buffer.size() - filled, m_used);
            m_used += count;
            filled += count;
        }
        if (filled < buffer.size()) {
            setFault(m_in.fault());
        }
        return filled;
    }

private:
    void repairNextLines()
    {
        constexpr std::size_t bytesAtOnce = 65'536;
        constexpr std::size_t longestRepairedLine = 1U << 20U;
        m_repaired.clear();
        m_used = 0;
        m_hasEnded = !readMore(m_in, m_unfinishedLine, bytesAtOnce);
        std::string_view rest = m_unfinishedLine;
        for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
            m_repair(rest.substr(0, end + 1), m_repaired);
            rest.remove_prefix(end + 1);
        }
        if (m_hasEnded || rest.size() > longestRepairedLine) {
            m_repair(rest, m_repaired);
            rest = {};
        }
        m_unfinishedLine.erase(0, m_unfinishedLine.size() - rest.size());
    }

    ByteStream& m_in;
    Repair m_repair;
    std::string m_unfinishedLine;
    std::string m_repaired;
    std::size_t m_used = 0;
    bool m_hasEnded = false;
};

} // namespace

std::unique_ptr<ByteStream> openRepairedCsv(PeekStream& in)
{
    const std::string_view head = in.peek(4096);
    if (contains(head, "\n\"MARKER_")) {
        return std::make_unique<RepairedLines>(in, escapeMarkerText);
    }
    return endOfUnendedHeader(head) > 0 ? std::make_unique<RepairedLines>(in, endHeaderLine) : nullptr;
}

} // namespace kernlane::rocprof

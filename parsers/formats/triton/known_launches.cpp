#include "parsers/formats/triton/known_launches.h"

#include "model/base/decimal.h"
#include "parsers/text/json_skip.h"

#include <algorithm>
#include <array>
#include <span>

namespace kernlane::triton {
namespace {

constexpr std::size_t mostKnownBytes = 16U << 20U;
constexpr std::size_t mostOfOneLength = 16;
/// After this many lines that did not pay, only a few are still learnt.
constexpr std::size_t mostMisses = 2048;

/// The string without escapes, or the whole number without a sign, that `text` begins with. Empty for any other value.
std::string_view leadingPlainValue(std::string_view text)
{
    constexpr std::size_t mostDigits = 18;
    const bool isString = text.starts_with('"');
    const char* const end = isString ? json::afterPlainText(text.data() + 1) : json::afterDigits(text.data());
    const auto length = static_cast<std::size_t>(end - text.data());
    if (length >= text.size()) {
        return {};
    }
    if (isString) {
        return text.substr(0, *end == '"' ? length + 1 : 0);
    }
    const bool isWhole
        = *end != '.' && (*end | ' ') != 'e' && length <= mostDigits && !json::hasLeadingZero(text.data());
    return text.substr(0, isWhole ? length : 0);
}

} // namespace

bool KnownLaunches::matches(Known& known, std::string_view line)
{
    const std::string_view sample = known.line;
    std::size_t done = 0;
    for (const Gap& gap : known.gaps) {
        if (!line.starts_with(sample.substr(done, gap.begin - done))) {
            return false;
        }
        line.remove_prefix(gap.begin - done);
        const std::string_view value = leadingPlainValue(line);
        if (value.empty()) {
            return false;
        }
        if (gap.meaning == Meaning::Timestamp) {
            known.facts.timestamp = value;
        } else if (gap.meaning == Meaning::Occurrence) {
            known.facts.occurrence = parseInteger(value);
        }
        line.remove_prefix(value.size());
        done = gap.end;
    }
    return line == sample.substr(done);
}

const LaunchFacts* KnownLaunches::find(std::string_view line)
{
    const auto ofLength = m_known.find(line.size());
    for (Known& known : ofLength != m_known.end() ? ofLength->second : std::span<Known>()) {
        if (matches(known, line)) {
            m_misses -= std::min<std::size_t>(m_misses, 4);
            return &known.facts;
        }
    }
    return nullptr;
}

void KnownLaunches::learn(std::string_view line, const LaunchFacts& facts)
{
    ++m_misses;
    if (m_misses > mostMisses && m_misses % 16 != 0) {
        return;
    }
    constexpr auto keys = std::to_array<std::pair<std::string_view, Meaning>>({{R"(data_ptr":)", Meaning::None},
        {R"(timestamp":)", Meaning::Timestamp}, {R"(occurrence_id":)", Meaning::Occurrence}});
    const std::string occurrence = facts.occurrence ? std::to_string(*facts.occurrence) : "";
    std::vector<Gap> gaps;
    for (const auto& [key, meaning] : keys) {
        // An argument's value can hold any key, and is then a setting.
        if (contains(facts.signature, key) || contains(facts.process, key)) {
            return;
        }
        const std::size_t before = gaps.size();
        for (std::size_t at = line.find(key); at != std::string_view::npos; at = line.find(key, at + 1)) {
            const std::size_t begin = line.find_first_not_of(' ', at + key.size());
            const std::string_view value = leadingPlainValue(line.substr(begin));
            const std::string_view read = meaning == Meaning::Timestamp ? facts.timestamp : occurrence;
            // A value that is read must be the one of the line's own member.
            if (meaning != Meaning::None && (gaps.size() > before || value.empty() || value != read)) {
                return;
            }
            if (line[at - 1] == '"' && line[at - 2] != '\\' && !value.empty()) {
                gaps.push_back({begin, begin + value.size(), meaning});
            }
        }
    }
    std::ranges::sort(gaps, {}, &Gap::begin);
    if (m_bytes > mostKnownBytes) {
        m_known.clear();
        m_bytes = 0;
    }
    std::vector<Known>& ofLength = m_known[line.size()];
    if (ofLength.size() == mostOfOneLength) {
        ofLength.erase(ofLength.begin());
    }
    ofLength.push_back({std::string(line), std::move(gaps), facts});
    m_bytes += line.size();
}

} // namespace kernlane::triton

#include "model/base/digit_blind_filter.h"

#include "model/base/text.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstring>
#include <vector>

namespace kernlane {
namespace {

/// `buffer` only grows, and holds the result.
std::string_view zeroDigitsInto(std::string& buffer, std::string_view text)
{
    // The compiler makes vector code of a loop of this fixed length.
    std::array<char, 16> block{};
    if (buffer.size() < text.size() + block.size()) {
        buffer.resize(text.size() + block.size());
    }
    char* const bytes = buffer.data();
    text.copy(bytes, text.size());
    for (std::size_t first = 0; first < text.size(); first += block.size()) {
        std::memcpy(block.data(), bytes + first, block.size());
        for (char& c : block) {
            c = isDigit(c) ? '0' : c;
        }
        std::memcpy(bytes + first, block.data(), block.size());
    }
    return {bytes, text.size()};
}

} // namespace

std::string withZeroDigits(std::string_view text)
{
    std::string buffer;
    return std::string(zeroDigitsInto(buffer, text));
}

struct DigitBlindFilter::Answers {
    struct OfThread {
        std::string buffer;
        /// By hash. A new text replaces the one in its place.
        std::vector<std::pair<std::string, bool>> known = decltype(known)(4096);
    };
    tbb::enumerable_thread_specific<OfThread> byThread;
};

DigitBlindFilter::DigitBlindFilter(std::function<bool(std::string_view)> test)
    : m_test(std::move(test))
    , m_answers(std::make_shared<Answers>())
{
}

bool DigitBlindFilter::operator()(std::string_view text) const
{
    if (constexpr std::size_t longestKnown = 1024; text.empty() || text.size() > longestKnown) {
        return m_test(withZeroDigits(text));
    }
    auto& [buffer, known] = m_answers->byThread.local();
    const std::string_view blind = zeroDigitsInto(buffer, text);
    auto& entry = known[XXH3_64bits(blind.data(), blind.size()) % known.size()];
    if (entry.first != blind) {
        const bool answer = m_test(blind);
        entry.first = blind;
        entry.second = answer;
    }
    return entry.second;
}

} // namespace kernlane

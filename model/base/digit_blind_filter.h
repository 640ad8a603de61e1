#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace kernlane {

/// The text with 0 for each digit.
std::string withZeroDigits(std::string_view text);

/// A slow test of texts, whose answers each thread remembers. Most records differ from an earlier one only in their
/// digits, so the test is given `withZeroDigits` of the text, and must not tell one digit from another.
class DigitBlindFilter {
public:
    explicit DigitBlindFilter(std::function<bool(std::string_view)> test);

    bool operator()(std::string_view text) const;

private:
    struct Answers;

    std::function<bool(std::string_view)> m_test;
    std::shared_ptr<Answers> m_answers;
};

} // namespace kernlane

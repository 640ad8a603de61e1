#include "model/base/digit_blind_filter.h"
#include "model/base/text.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class DigitBlindFilterTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onlyDigitsBecomeZeros();
    void textsThatDifferInDigitsAreTestedOnce();
    void noTextGetsTheAnswerOfAnother();
};

void DigitBlindFilterTest::onlyDigitsBecomeZeros()
{
    QCOMPARE(withZeroDigits("/0123456789: node17, é 3.5"), "/0000000000: node00, é 0.0");
    QCOMPARE(withZeroDigits(""), "");
}

void DigitBlindFilterTest::textsThatDifferInDigitsAreTestedOnce()
{
    int tests = 0;
    const DigitBlindFilter filter([&](std::string_view text) { return ++tests > 0 && text == "id 00"; });
    QVERIFY(filter("id 12") && filter("id 99") && !filter("id 100"));
    QCOMPARE(tests, 2);
}

void DigitBlindFilterTest::noTextGetsTheAnswerOfAnother()
{
    const DigitBlindFilter filter([](std::string_view text) { return contains(text, "e"); });
    for (int number = 0; number < 50'000; ++number) {
        std::string text = std::string(number % 1100, '7') + std::to_string(number);
        std::ranges::replace(text, '1', 'a');
        std::ranges::replace(text, '2', 'e');
        QCOMPARE(filter(text), contains(text, "e"));
    }
}

const bool hasDigitBlindFilter = registerSuite<DigitBlindFilterTest>("digit_blind_filter");

} // namespace kernlane::test

#include "digit_blind_filter_test.moc"

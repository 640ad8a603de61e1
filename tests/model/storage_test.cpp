#include "model/base/decimal.h"
#include "model/base/sorting.h"
#include "model/trace/lanes.h"
#include "tests/support/suite.h"

#include <numeric>
#include <random>

namespace kernlane::test {

/// The containers and the quick paths that big traces go through.
class StorageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBlockVectorKeepsItsValuesAcrossBlocks();
    void theSortIsStable();
    void eachSliceTakesTheFirstFreeLane();
    void numbersOfEveryLengthAreExact();
};

void StorageTest::aBlockVectorKeepsItsValuesAcrossBlocks()
{
    constexpr std::int64_t count = 600'000; // Three blocks.
    BlockVector<std::int64_t> values;
    values.add(0);
    while (std::ssize(values) < count) {
        ++values.append(values[values.size() - 1]);
    }
    BlockVector<double> halves
        = values.convertInPlace<double>([](std::int64_t value) { return static_cast<double>(value) / 2; });
    QVERIFY(values.empty());
    QCOMPARE(halves[count - 1], 299'999.5);
    double sum = 0;
    halves.drain([&](double half) { sum += half; });
    QCOMPARE(sum, 599'999.0 * 600'000 / 4);
    QVERIFY(halves.empty());
}

void StorageTest::theSortIsStable()
{
    std::mt19937 random(1);
    for (const int count : {0, 1, 2, 33, 1000, 50'000}) {
        std::vector<std::pair<unsigned, int>> values;
        values.reserve(count);
        for (int place = 0; place < count; ++place) {
            values.emplace_back(place % 7000 / 3 + random() % 50, place);
        }
        std::vector expected = values;
        std::ranges::sort(expected);
        sortMostlyOrdered(values, &std::pair<unsigned, int>::first);
        QVERIFY(values == expected);
        // Falling keys with repeats.
        sortMostlyOrdered(values, [](const auto& value) { return -static_cast<int>(value.first); });
        std::ranges::stable_sort(expected, std::greater(), &std::pair<unsigned, int>::first);
        QVERIFY(values == expected);
    }
}

void StorageTest::eachSliceTakesTheFirstFreeLane()
{
    // Slice N of 40 nested ones lasts from N to 100 - N. At 80 those from 20 on have ended, and at 95 those from 5 on.
    Source source;
    source.tracks.resize(1);
    for (int depth = 0; depth < 40; ++depth) {
        source.slices.add(Slice{Picoseconds(depth), Picoseconds(100 - 2 * depth)});
    }
    const SliceId middle = source.slices.add(Slice{Picoseconds(80), Picoseconds(50)});
    const SliceId late = source.slices.add(Slice{Picoseconds(95), Picoseconds(1)});
    arrangeLanes(source, 1);
    const std::vector<Lane>& lanes = source.tracks.front().lanes;
    QCOMPARE(lanes.size(), 40U);
    QVERIFY(lanes[20] == (Lane{20, middle}));
    QVERIFY(lanes[5] == (Lane{5, late}));
    QVERIFY(lanes[39] == Lane{39});
}

void StorageTest::numbersOfEveryLengthAreExact()
{
    const std::string digits = "1234567890987654321";
    for (std::size_t length = 1; length <= digits.size(); ++length) {
        const std::string whole = digits.substr(0, length);
        for (std::size_t point = 1; point <= length; ++point) {
            const std::string text = whole.substr(0, point) + '.' + whole.substr(point);
            QCOMPARE(parseScaled(text, static_cast<int>(length - point)).value_or(-1), std::stoll(whole));
        }
    }
    QVERIFY(!parseScaled("12345678901234567", 3));
    QVERIFY(!parseScaled("18446744073709551617", 0));
    QVERIFY(!parseScaled("1234567:", 0) && !parseScaled("1234/678", 0) && !parseScaled("1234567\xB0", 0));
}

const bool hasStorage = registerSuite<StorageTest>("storage");

} // namespace kernlane::test

#include "storage_test.moc"

#include "model/base/decimal.h"
#include "model/base/packed_integers.h"
#include "model/base/searching.h"
#include "model/base/sorting.h"
#include "model/trace/lanes.h"
#include "model/trace/memory_events.h"
#include "tests/support/seeded_random.h"
#include "tests/support/suite.h"

#include <numeric>
#include <random>

namespace kernlane::test {

/// The containers and the quick paths that big traces go through.
class StorageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBlockVectorKeepsItsValuesAcrossBlocks();
    void packedIntegersOfEveryWidthAreExact();
    void theSortIsStable();
    void aSearchEndsAlikeFromAnyHint();
    void eachSliceTakesTheFirstFreeLane();
    void overlappingSlicesTakeTheFirstFreeLane();
    void aLargeTraceIsSortedAsAWhole();
    void numbersOfEveryLengthAreExact();
    void memoryCountersOfManyEventsAreInTimeOrder();
};

void StorageTest::aBlockVectorKeepsItsValuesAcrossBlocks()
{
    constexpr std::int64_t count = 600'000; // Three blocks.
    BlockVector<std::int64_t> values;
    values.add(0);
    while (std::ssize(values) < count) {
        ++values.append(values[values.size() - 1]);
    }
    for (std::size_t block = 0; block < values.blockCount(); ++block) {
        for (std::int64_t& value : values.block(block)) {
            const double half = static_cast<double>(value) / 2;
            std::construct_at(reinterpret_cast<double*>(&value), half);
        }
    }
    BlockVector<double> halves = std::move(values).holding<double>();
    QCOMPARE(halves[count - 1], 299'999.5);
    double sum = 0;
    halves.drain([&](double half) { sum += half; });
    QCOMPARE(sum, 599'999.0 * 600'000 / 4);
    QVERIFY(halves.empty());
}

void StorageTest::packedIntegersOfEveryWidthAreExact()
{
    QVERIFY(!PackedIntegers()[5] && !PackedIntegers({std::nullopt})[0]);
    std::mt19937_64 random(2);
    for (unsigned bits = 1; bits <= 64; ++bits) {
        for (const std::int64_t unit : {1, 1000}) {
            std::vector<Maybe<std::int64_t>> values(200);
            for (Maybe<std::int64_t>& value : values) {
                const std::int64_t number = static_cast<std::int64_t>(random()) >> (64 - bits);
                value = random() % 10 > 0 ? number / unit * unit : Maybe<std::int64_t>();
            }
            const PackedIntegers packed(values);
            for (std::size_t index = 0; index < values.size(); ++index) {
                QVERIFY(packed[index] == values[index]);
            }
        }
    }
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

void StorageTest::aLargeTraceIsSortedAsAWhole()
{
    // Some slices begin after the span, which is still to be widened.
    SeededRandom random(4);
    Source source{.span = Picoseconds(30'000)};
    source.tracks.resize(2);
    std::array<std::vector<SliceId>, 2> expected;
    for (int index = 0; index < 70'000; ++index) {
        Slice slice{Picoseconds(random.upTo(40'000)), Picoseconds(random.upTo(2))};
        slice.track = index % 10 == 0 ? 1 : 0;
        expected.at(slice.track).push_back(source.slices.add(slice));
    }
    forEachSortedTrack(source, 1, [&](TrackId track, std::span<const SliceId> byStart) {
        std::ranges::stable_sort(expected.at(track), {},
            [&](SliceId id) { return std::pair(source.slices[id].start, -source.slices[id].duration); });
        QVERIFY(std::ranges::equal(byStart, std::exchange(expected.at(track), {})));
    });
    QVERIFY(expected[0].empty() && expected[1].empty());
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

void StorageTest::overlappingSlicesTakeTheFirstFreeLane()
{
    // The longest slices need some 500 lanes, and so reach the heaps.
    SeededRandom random(1);
    for (const int longest : {3, 30, 1000}) {
        Source source;
        source.tracks.resize(1);
        std::vector<Lane> expected;
        for (int start = 0; start < 3000; ++start) {
            const SliceId id = source.slices.add(Slice{Picoseconds(start), Picoseconds(random.upTo(longest))});
            const auto free = std::ranges::find_if(
                expected, [&](const Lane& lane) { return source.slices[lane.back()].end().count() <= start; });
            (free != expected.end() ? *free : expected.emplace_back()).push_back(id);
        }
        arrangeLanes(source, 1);
        QVERIFY(source.tracks.front().lanes == expected);
    }
}

void StorageTest::aSearchEndsAlikeFromAnyHint()
{
    constexpr std::size_t low = 3;
    for (std::size_t high = low; high < 40; ++high) {
        for (std::size_t point = low; point <= high; ++point) {
            for (std::size_t hint = low; hint <= high; ++hint) {
                bool staysWithin = true;
                const auto isBefore = [&](std::size_t index) {
                    staysWithin = staysWithin && index >= low && index < high;
                    return index < point;
                };
                QCOMPARE(partitionPointNear(low, high, hint, isBefore), point);
                QVERIFY(staysWithin);
            }
        }
    }
}

void StorageTest::memoryCountersOfManyEventsAreInTimeOrder()
{
    // Every hundredth slice is a memory event. They are listed latest first, and at time N, N megabytes are allocated.
    constexpr int count = 1000;
    Source source;
    for (int time = count - 1; time >= 0; --time) {
        source.slices.add({.start = Picoseconds(time),
            .name = source.strings.intern(memoryEventName),
            .record = source.records.add(R"({"Total Allocated":)" + std::to_string(time * 1'000'000) + '}'),
            .form = SliceForm::Instant});
        for (int other = 1; other < 100; ++other) {
            source.slices.add({});
        }
    }
    source.records.seal();
    addMemoryTracks(source, memoryTracksOf(source, 2));
    const std::vector<CounterSample>& samples = source.tracks.at(0).samples;
    QCOMPARE(std::ssize(samples), count);
    for (int time = 0; time < count; ++time) {
        QVERIFY(samples[time].time == Picoseconds(time) && samples[time].value == time);
    }
}

const bool hasStorage = registerSuite<StorageTest>("storage");

} // namespace kernlane::test

#include "storage_test.moc"

#include "model/base/parallel.h"
#include "tests/support/suite.h"

#include <atomic>
#include <numeric>
#include <thread>

namespace kernlane::test {

class ParallelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void chunksAreMergedInOrderAndFewAreHeld();
    void theFirstChunkThatFailsIsTheOneTold();
};

namespace {

struct NumberStream {
    int next = 0;
    int failsToFetch = -1;
    std::vector<int> failToParse;
    std::vector<int> merged;
    std::atomic<int> workers = 0;
};

struct NumberWorker {
    NumberStream& stream;
    int number = 0;

    bool fetch()
    {
        number = stream.next++;
        if (number == stream.failsToFetch) {
            throw std::out_of_range(std::to_string(number));
        }
        return number < 500;
    }
    void parse()
    {
        // So that later chunks overtake it.
        std::this_thread::sleep_for(std::chrono::microseconds(number % 50 == 0 ? 2000 : 0));
        if (std::ranges::count(stream.failToParse, number) > 0) {
            throw std::out_of_range(std::to_string(number));
        }
    }
    void merge() { stream.merged.push_back(number); }
};

/// Returns the number that failed.
std::string workThrough(NumberStream& stream, unsigned threads)
{
    try {
        processInOrder(threads, [&] {
            ++stream.workers;
            return NumberWorker{stream};
        });
    } catch (const std::out_of_range& error) {
        return error.what();
    }
    return "none";
}

} // namespace

void ParallelTest::chunksAreMergedInOrderAndFewAreHeld()
{
    std::vector<int> all(500);
    std::iota(all.begin(), all.end(), 0);
    for (const int threads : {1, 2, 7}) {
        NumberStream stream;
        QCOMPARE(workThrough(stream, threads), "none");
        QCOMPARE(stream.merged, all);
        QVERIFY(stream.workers <= 2 * threads);
    }
}

void ParallelTest::theFirstChunkThatFailsIsTheOneTold()
{
    for (const unsigned threads : {1, 2, 7}) {
        NumberStream stream{.failsToFetch = 102, .failToParse = {100, 101}};
        QCOMPARE(workThrough(stream, threads), "100");
        QCOMPARE(stream.merged.size(), 100U);

        NumberStream unreadable{.failsToFetch = 102};
        QCOMPARE(workThrough(unreadable, threads), "102");
        QCOMPARE(unreadable.merged.size(), 102U);
    }
}

const bool hasParallel = registerSuite<ParallelTest>("parallel");

} // namespace kernlane::test

#include "parallel_test.moc"

#include "model/base/sorting.h"
#include "model/reports/compare/statistics/sampling.h"
#include "tests/support/seeded_random.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class SparseSamplesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void countedZerosGiveTheSpreadOfListedOnes();
    void rowsAreSortedAsByAStableSort();
};

void SparseSamplesTest::countedZerosGiveTheSpreadOfListedOnes()
{
    SeededRandom random(3);
    const auto rareKernels = [&](int steps) {
        KinetoTrace trace;
        for (int step = 0; step < steps; ++step) {
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 3000, 2500)
                .launch("always", step * 3000, 10);
            for (int kernel = 1; kernel < 20; ++kernel) {
                if (random.upTo(19) < kernel) {
                    trace.launch(QString::number(kernel), step * 3000 + kernel * 50, 5 + random.upTo(30));
                }
            }
        }
        return select(loadBytes(trace.json()), {});
    };
    std::size_t counted = 0;
    for (const int steps : {30, 30, 17}) {
        const ComparisonPtr comparison = compare(rareKernels(30), rareKernels(steps), {});
        const RowSampler sampler(*comparison);
        for (const ComparisonRow& row : comparison->rows | std::views::filter(&ComparisonRow::isMatched)) {
            const Samples sparse = sampler.finestSamplesOf(row);
            counted += sparse.all.base.zeros;
            for (const SpreadMethod method : {SpreadMethod::Plain, SpreadMethod::Paired, SpreadMethod::Trimmed}) {
                const Spread expected = spreadBy(method, sampler.samplesOf(row, Per::Step));
                const Spread found = spreadBy(method, sparse);
                for (const auto figure :
                    {&Spread::before, &Spread::after, &Spread::standardError, &Spread::degreesOfFreedom}) {
                    QVERIFY(sparse.unit == SampleUnit::Launch
                        || std::abs(found.*figure - expected.*figure) <= 1e-6 + 1e-9 * expected.*figure);
                }
            }
        }
    }
    QVERIFY(counted > 300);
}

void SparseSamplesTest::rowsAreSortedAsByAStableSort()
{
    SeededRandom random(4);
    for (int size = 0; size < 60; ++size) {
        std::vector<std::pair<int, std::string>> rows;
        while (std::ssize(rows) < size) {
            rows.emplace_back(random.upTo(9), std::to_string(rows.size()));
        }
        auto expected = rows;
        std::ranges::stable_sort(expected, std::greater{}, &std::pair<int, std::string>::first);
        sortLargestFirst(rows, [](const auto& row) { return row.first; });
        QVERIFY(rows == expected);
    }
}

const bool hasSparseSamples = registerSuite<SparseSamplesTest>("sparse_samples");

} // namespace kernlane::test

#include "sparse_samples_test.moc"

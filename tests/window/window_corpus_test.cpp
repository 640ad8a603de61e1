#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"

namespace kernlane::test {

class WindowCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void thePairComparesPerStep();
    void signpostsCutATenstorrentReport();
};

void WindowCorpusTest::thePairComparesPerStep()
{
    WindowDriver driver;
    driver.drop({corpusFile("chrome-json/diff/test.json.gz"), corpusFile("chrome-json/diff/control.json.gz")});
    VERIFY_CONTAINS(driver.textOf("comparisonHeadline"),
        "B is slower: step time 77.53 ms → 117.7 ms (+51.8%). Kernel time is higher");
    VERIFY_CONTAINS(driver.verdict(), "A step takes 51.8% longer in B");
    VERIFY_CONTAINS(driver.textOf("comparisonWarnings"), "NVIDIA A100-PG509-200 → Tesla V100-SXM2-16GB");
}

void WindowCorpusTest::signpostsCutATenstorrentReport()
{
    WindowDriver driver;
    driver.drop({corpusFile("tt-ops-csv/ops_perf_results_2025_09_18_11_39_20.csv")});
    driver.pick("start", "ResNet module started@0");
    driver.pick("stop", "ResNet module finished@0");
    QCOMPARE(driver.summary(), "161 of 621 launches · kernel time 41.18 ms");
}

const bool hasWindowCorpus = registerSuite<WindowCorpusTest>("window_corpus");

} // namespace kernlane::test

#include "window_corpus_test.moc"

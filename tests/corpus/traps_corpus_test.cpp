#include "model/reports/compare/comparison.h"
#include "model/table/kernel_labels.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <set>

namespace kernlane::test {

/// Ways in which a naive tool misreads three public PyTorch traces. A script with exact decimals gave the figures.
class TrapsCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void thePairIsFirstCalledUnlike();
    void launchesBelongWhereTheyWereIssued();
    void anAnnotationCoversEveryThread();
    void earlierWorkIsInNoStep();
    void copiesCount();
    void deviceAnnotationsAreNoLaunches();
    void oneCallIssuesManyKernels();
    void hostTimeIsNoCost();
    void hostAndDevicePaceAreBothShown();
    void aShortFirstStepIsNoWarmUp();
    void overlappingStreamsAreUnited();
    void aCollectiveIsNotBlamed();
    void timesKeepTheirDigits();
    void stepCountsDoNotMatter();
    void noiseDoesNotFailTheGate();
    void renamedKernelsCanBeMatched();
    void oneSidedOpsAreShown();
    void theVerdictFollowsTheTotal();
    void aChangedMixIsMarked();
    void missingShapesAreTold();
    void labelsStayDistinct();
    void aTraceAgainstItselfIsTheSame();
    void evenStepsAgainstOddOnes();

private:
    QString m_control = corpusFile("chrome-json/diff/control.json.gz");
    QString m_test = corpusFile("chrome-json/diff/test.json.gz");
    QString m_ns = corpusFile("chrome-json/ns-resolution.json.gz");
    QStringList m_pair{"compare", m_control, m_test};
    QStringList m_kernelsOnly{"--kind", "compute,communication"};
};

namespace {

/// The query's one row.
QString answer(const QString& query, const QString& path)
{
    return run({"sql", "SELECT " + query, path, "--format", "csv"}).out.section("\r\n", 1, 1);
}

/// To a tenth of a microsecond.
QString inMicroseconds(const QStringList& command, const QStringList& columns)
{
    QStringList cells = cellsOf(command, columns).split(' ');
    for (QString& cell : cells) {
        bool isNumber = false;
        const double value = cell.toDouble(&isNumber);
        cell = isNumber ? QString::number(value / 1000, 'f', 1).remove(".0") : cell;
    }
    return cells.join(' ');
}

SelectionPtr everyOtherStep(const TracePtr& trace, std::int64_t parity)
{
    Selection selection = *select(trace, {});
    std::erase_if(selection.steps, [&](std::int64_t step) { return step % 2 != parity; });
    selection.launches = selection.launches.where(
        [&](const SelectedLaunch& launch) { return trace->launch(launch.ref).step.valueOr(-1) % 2 == parity; });
    selection.stepsOfProcess = {selection.steps};
    return std::make_shared<const Selection>(std::move(selection));
}

Verdict verdictWhenSlowed(const SelectionPtr& base, Selection candidate, std::string_view kernel)
{
    std::vector launches(candidate.launches.begin(), candidate.launches.end());
    for (SelectedLaunch& launch : launches) {
        if (candidate.trace->text(launch.ref, &Launch::kernel) == kernel) {
            launch.duration = *launch.duration * 11 / 10;
        }
    }
    candidate.launches = std::move(launches);
    const ComparisonPtr comparison
        = compare(base, std::make_shared<const Selection>(std::move(candidate)), {.by = GroupBy::Kernel});
    return std::ranges::find(comparison->rows, GroupKey{.kernel = kernel}, &ComparisonRow::key)->judgement.verdict;
}

} // namespace

void TrapsCorpusTest::thePairIsFirstCalledUnlike()
{
    const Outcome outcome = run(m_pair + QStringList{"--fail-above", "5"});
    QCOMPARE(outcome.exitCode, 4);
    QCOMPARE(run(m_pair + QStringList{"--fail-above", "5", "--base-rank", "3", "--cand-rank", "1"}).exitCode, 1);
    QCOMPARE(outcome.err.split('\n').filter("warning: ").mid(0, 3),
        (QStringList{"warning: the devices differ: NVIDIA A100-PG509-200 → Tesla V100-SXM2-16GB",
            "warning: the world sizes differ: 8 → 2", "warning: the ranks differ: 3 → 1"}));
}

void TrapsCorpusTest::launchesBelongWhereTheyWereIssued()
{
    QCOMPARE(cellsOf(QStringList{"steps", m_ns} + m_kernelsOnly, {"launches"}), "870 | 870 | 870 | 870 | 870");
    QCOMPARE(answer("count(*) FROM launches l JOIN signposts s USING (step) WHERE kind != 'memory' AND "
                    "l.start_ns >= s.start_ns + s.duration_ns",
                 m_ns),
        "3909");
}

void TrapsCorpusTest::anAnnotationCoversEveryThread()
{
    QCOMPARE(totalsOf(QStringList{m_ns, "--within", "## backward ##"} + m_kernelsOnly), "2810 313311477");
}

void TrapsCorpusTest::earlierWorkIsInNoStep()
{
    QCOMPARE(cellsOf({"steps", m_test, "--steps", "1009"}, {"launches"}), "2503");
    VERIFY_CONTAINS(run({"steps", m_test}).err, "in no row: 614 (56.52 ms)");
    QCOMPARE(cellsOf(m_pair + QStringList{"--filter", "AllReduce"}, {"base_launches", "cand_launches"}), "3 3");
    QCOMPARE(totalsOf({m_test}), "15632 963762000");
}

void TrapsCorpusTest::copiesCount()
{
    QCOMPARE(inMicroseconds(m_pair + QStringList{"--by", "kind"}, {"kind", "base_ns", "cand_ns", "delta_ns"}),
        "compute 47213 86125.5 38912.5 | memory 9125.7 26909.7 17784 | communication 27255.8 38172.3 10916.5");
}

void TrapsCorpusTest::deviceAnnotationsAreNoLaunches()
{
    QCOMPARE(totalsOf({m_ns}), "6095 472454441");
    QCOMPARE(
        answer("count(*), sum(duration_ns) FROM events WHERE category = 'gpu_user_annotation'", m_ns), "15,160049337");
}

void TrapsCorpusTest::oneCallIssuesManyKernels()
{
    QCOMPARE(answer("count(DISTINCT e.id), count(*) FROM launches JOIN events e ON e.id = call_event_id WHERE name = "
                    "'cudaGraphLaunch'",
                 m_test),
        "12,5046");
    QCOMPARE(answer("sum(duration_ns) FROM events WHERE name = 'cudaGraphLaunch'", m_test), "14727000");
}

void TrapsCorpusTest::hostTimeIsNoCost()
{
    QCOMPARE(totalsOf({m_test, "--filter", "DtoH", "--steps", "1009..1014"}), "60 124000");
    QCOMPARE(answer("sum(e.duration_ns) FROM launches JOIN events e ON e.id = call_event_id WHERE kernel LIKE '%DtoH%'",
                 m_test),
        "320521000");
}

void TrapsCorpusTest::hostAndDevicePaceAreBothShown()
{
    // The steps run from 14,005 to 479,176 µs, and from the end of earlier work at 63,876 to 769,873 µs.
    VERIFY_CONTAINS(run(m_pair).out, "step time 77.53 ms → 117.7 ms (+51.8%)");
    QCOMPARE(qRound(sumOf(rowsOf({"steps", m_test}), "duration_ns") / 6e3), 124'067);
}

void TrapsCorpusTest::aShortFirstStepIsNoWarmUp()
{
    QCOMPARE(inMicroseconds({"steps", m_ns}, {"duration_ns"}), "35115.9 | 72077.5 | 95697.3 | 95551.1 | 95699");
    const QString text = run({"steps", m_ns}).out;
    VERIFY_CONTAINS(text, "5 steps, median 95.66 ms");
    QVERIFY(!text.contains("warm-up"));
}

void TrapsCorpusTest::overlappingStreamsAreUnited()
{
    const QStringList columns{"device_span_ns", "compute_ns", "communication_ns", "memory_ns", "idle_ns"};
    QCOMPARE(inMicroseconds({"steps", m_control, "--by", "rank"}, columns), "464594 281336 87921 19330 76007");
    QCOMPARE(inMicroseconds({"steps", m_test, "--by", "rank"}, columns), "745239 548148 73298 96497 27296");
}

void TrapsCorpusTest::aCollectiveIsNotBlamed()
{
    const QStringList command = m_pair + QStringList{"--kind", "communication", "--by", "kind", "--per", "total"};
    QCOMPARE(
        cellsOf(command, {"base_ns", "cand_ns", "remark"}), "163535000 251341000 includes waiting for other ranks");
    VERIFY_CONTAINS(run(m_pair).err, "includes waiting for other ranks, and compute may hide it");
}

void TrapsCorpusTest::timesKeepTheirDigits()
{
    QCOMPARE(answer("count(*) FROM launches, sources WHERE origin_ns + start_ns = 1712195495505582988", m_ns), "1");
    QCOMPARE(answer("count(*), sum(duration_ns <= 5000) FROM launches WHERE kind != 'memory'", m_control), "8568,2936");
}

void TrapsCorpusTest::stepCountsDoNotMatter()
{
    const Outcome outcome = run({"compare", m_control, m_control, "--cand-steps", "1012..1014"});
    VERIFY_CONTAINS(outcome.out, "(+5.5%)");
    VERIFY_CONTAINS(outcome.err, "warning: the numbers of steps differ: 6 → 3");
}

void TrapsCorpusTest::noiseDoesNotFailTheGate()
{
    for (const char* by : {"shape", "op-shape", "kernel", "family", "op", "kind"}) {
        const Outcome outcome = run({"compare", m_control, m_control, "--base-steps", "1009..1011", "--cand-steps",
            "1012..1014", "--fail-above", "5", "--by", by});
        QVERIFY2(outcome.exitCode == 0, qPrintable(outcome.err));
        VERIFY_CONTAINS(outcome.out, "Kernel time is within noise");
        VERIFY_CONTAINS(outcome.out, "(+11.6%)");
    }
}

void TrapsCorpusTest::renamedKernelsCanBeMatched()
{
    VERIFY_CONTAINS(run(m_pair + m_kernelsOnly + QStringList{"--by", "kernel"}).err,
        "only 69% of the baseline's time and 61% of the candidate's found a partner; matching by family");
    QCOMPARE(inMicroseconds(m_pair
                     + QStringList{"--by", "family", "--per", "launch", "--steps", "1009..1014", "--filter",
                         "unweighted_kernel_cta_per_row_1"},
                 {"base_ns", "cand_ns"}),
        "6030 8575");
}

void TrapsCorpusTest::oneSidedOpsAreShown()
{
    double compiled = 0;
    QString product;
    for (const nlohmann::json& row : rowsOf(m_pair + m_kernelsOnly + QStringList{"--by", "op", "--per", "total"})) {
        compiled += row["verdict"] == "new" && row["op"].dump().starts_with("\"CompiledFunction")
            ? row["cand_ns"].get<double>()
            : 0;
        product = row["op"] == "aten::mm" ? totalsText(row["base_ns"], row["cand_ns"]) : product;
    }
    QCOMPARE(product, "41925000 12925000");
    QCOMPARE(compiled, 265'747'000);
}

void TrapsCorpusTest::theVerdictFollowsTheTotal()
{
    const QStringList scope{"--filter", "AllReduce", "--steps", "1009..1014"};
    QCOMPARE(cellsOf(QStringList{"kernels", m_control} + scope, {"median_ns", "total_ns"}), "1775500 32880000");
    QCOMPARE(cellsOf(QStringList{"kernels", m_test} + scope, {"median_ns", "total_ns"}), "948500 80480000");
    QCOMPARE(cellsOf(m_pair + scope, {"verdict"}), "slower");
}

void TrapsCorpusTest::aChangedMixIsMarked()
{
    QCOMPARE(inMicroseconds(m_pair + QStringList{"--filter", "DtoD", "--by", "kernel"},
                 {"delta_ns", "count_effect_ns", "speed_effect_ns", "cause"}),
        "14981.7 116237.5 -101255.8 mix changed");
}

void TrapsCorpusTest::missingShapesAreTold()
{
    VERIFY_CONTAINS(run({"kernels", m_ns, "--by", "shape"}).err, "no launch in scope has a recorded shape");
    VERIFY_CONTAINS(
        run({"compare", m_control, m_ns}).err, "only the baseline records shapes, so shapes are not matched");
    QCOMPARE(cellsOf({"kernels", m_control, "--by", "shape", "--filter", "AllReduce"}, {"shape", "launches"}), "- 18");
}

void TrapsCorpusTest::labelsStayDistinct()
{
    std::vector<std::string> names;
    for (const nlohmann::json& row : rowsOf(QStringList{"kernels", m_control} + m_kernelsOnly)) {
        names.push_back(row["kernel"]);
    }
    QCOMPARE(std::ranges::max(names, {}, &std::string::size).size(), 1646);
    std::set<std::string> labels;
    for (const auto& [name, label] : distinctLabels({names.begin(), names.end()}, 50)) {
        labels.insert(label);
    }
    QCOMPARE(labels.size(), 170);
    QCOMPARE(run(QStringList{"kernels", m_control, "--format", "csv"} + m_kernelsOnly).out.count("\r\n\""), 112);
}

void TrapsCorpusTest::aTraceAgainstItselfIsTheSame()
{
    for (const QString& path : {m_test, corpusFile("xspace/tpu-v6e-offload.xplane.pb"),
             corpusFile("tt-ops-csv/bh_p100_dlv3.csv"), corpusFile("triton-ndjson/complex_mapped.ndjson.gz")}) {
        const QStringList verdicts = cellsOf({"compare", path, path}, {"verdict"}).split(" | ");
        QCOMPARE(verdicts.count("same"), verdicts.size());
    }
}

void TrapsCorpusTest::evenStepsAgainstOddOnes()
{
    for (const QString& path : {m_control, m_test, m_ns}) {
        const TracePtr trace = loadFile(path);
        const SelectionPtr even = everyOtherStep(trace, 0);
        const SelectionPtr odd = everyOtherStep(trace, 1);
        const auto isChange = [](const ComparisonRow& row) {
            return row.judgement.verdict == Verdict::Slower || row.judgement.verdict == Verdict::Faster;
        };
        const ComparisonPtr byShape = compare(even, odd, {.by = GroupBy::Shape});
        const auto matched = std::ranges::count_if(byShape->rows, &ComparisonRow::isMatched);
        const auto alarms = std::ranges::count_if(byShape->rows, isChange);

        // One kernel at a time is made a tenth slower.
        const ComparisonPtr byKernel = compare(even, odd, {.by = GroupBy::Kernel});
        std::array<std::array<int, 2>, 2> found{};
        for (const ComparisonRow& row : byKernel->rows) {
            const bool isFrequent = std::min(row.base.launches.size(), row.candidate.launches.size()) >= 200;
            found.at(isFrequent ? 1 : 0).at(verdictWhenSlowed(even, *odd, row.key.kernel) == Verdict::Slower ? 1 : 0)
                += 1;
        }
        qInfo("%s: alarms on %td of %td rows; slowdown found in %d of %d kernels with 200 launches a side, and %d of "
              "%d others",
            qPrintable(path.section('/', -1)), alarms, matched, found[1][1], found[1][0] + found[1][1], found[0][1],
            found[0][0] + found[0][1]);
        QVERIFY(100 * alarms <= matched);
        QVERIFY(10 * found[0][1] >= found[0][0] + found[0][1]);
    }
}

const bool hasTrapsCorpus = registerSuite<TrapsCorpusTest>("traps_corpus");

} // namespace kernlane::test

#include "traps_corpus_test.moc"

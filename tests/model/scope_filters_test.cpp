#include "model/base/errors.h"
#include "model/reports/compare/comparison.h"
#include "model/reports/steps/overview.h"
#include "model/scope/filters.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/synthetic_recording.h"

namespace kernlane::test {

class ScopeFiltersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFilterPrintsWhatItParsed();
    void badValuesAreRefused();
    void stepsCarryOverByPosition();
    void analysesCanBeCancelled();
};

void ScopeFiltersTest::everyFilterPrintsWhatItParsed()
{
    // A filter with a new syntax needs a sample here.
    const std::map<std::string_view, std::string> samples{{"", ""}, {"NAME", "iter"}, {"NAME[@N]", "start@1"},
        {"A[..B]", "2..4"}, {"FROM..TO", "1.5ms..2s"}, {"R,...", "0,2"}, {"D,...", "1"}, {"K,...", "compute,memory"},
        {"P,...", "prefill,mixed"}, {"TEXT", "/gemm|relu/"}};
    for (const ScopeFilter& filter : scopeFilters()) {
        Scope scope;
        QVERIFY(!scope.has(filter.effect));
        setFilter(scope, filter.name, samples.at(filter.valueName));
        QVERIFY(filterValues(scope) == (std::vector{std::pair(filter.name, samples.at(filter.valueName))}));
        QVERIFY(scope.has(filter.effect));
        QCOMPARE(filter.select == nullptr, filter.effect == FilterEffect::Signposts);
        filter.field.clear(scope);
        QVERIFY(scope == Scope());
    }
}

void ScopeFiltersTest::badValuesAreRefused()
{
    Scope scope;
    for (const auto& [name, text] : {std::pair("start", ""), {"filter", "/(/"}, {"steps", "4..2"}, {"kind", "io"},
             {"batch", "4..2"}, {"batch", "-1"}, {"batch", ""}, {"phase", ""}}) {
        QVERIFY_THROWS_EXCEPTION(UsageError, setFilter(scope, name, text));
    }
    setFilter(scope, "of-a-later-version", "1");
    QVERIFY(scope == Scope());
}

void ScopeFiltersTest::stepsCarryOverByPosition()
{
    SeededRandom random(1);
    const TracePtr from = selectionOf({{.firstStep = 1}}, random)->trace;
    const auto carriedTo = [&](int firstStep) {
        return carryOverSteps(
            {.steps = StepRange{2, 3}}, *from, *selectionOf({{.firstStep = firstStep}}, random)->trace)
            .steps;
    };
    QVERIFY(carriedTo(101) == (StepRange{102, 103}));
    QVERIFY(carriedTo(3) == (StepRange{2, 3}));

    Scratch scratch;
    const Outcome outcome = run({"compare", scratch.write("a.json", SyntheticRecording{.firstStep = 1}.json(random)),
        scratch.write("b.json", SyntheticRecording{.firstStep = 101}.json(random)), "--steps", "2..3"});
    QCOMPARE(outcome.exitCode, 0);
    VERIFY_CONTAINS(outcome.err, "by position: 102..103");
}

void ScopeFiltersTest::analysesCanBeCancelled()
{
    SeededRandom random(1);
    const SelectionPtr selection = selectionOf({SyntheticRecording()}, random);
    const std::stop_source source;
    source.request_stop();
    const std::stop_token stop = source.get_token();
    QVERIFY_THROWS_EXCEPTION(Cancelled, compare(selection, selection, {}, stop));
    QVERIFY_THROWS_EXCEPTION(Cancelled, listKernels(*selection, GroupBy::Kernel, stop));
    QVERIFY_THROWS_EXCEPTION(Cancelled, breakDownTime(*selection, BreakdownBy::Step, stop));
    QVERIFY_THROWS_EXCEPTION(Cancelled, overviewOf(selection, stop));
    QVERIFY_THROWS_EXCEPTION(Cancelled, longestGaps(selection, gapsListed, stop));
}

const bool hasScopeFilters = registerSuite<ScopeFiltersTest>("scope_filters");

} // namespace kernlane::test

#include "scope_filters_test.moc"

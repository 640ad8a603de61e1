#include "model/reports/compare/statistics/sampling.h"

#include "model/base/sorting.h"
#include "model/reports/kernels/statistics.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace kernlane {
namespace {

Sample unscaled(const std::vector<double>& values) { return {values.size(), values}; }

/// The unscaled steps of each recording.
using RecordingSamples = std::vector<Sample>;

/// Scales the sample so that its mean is `figure`.
Sample scaledTo(double figure, Sample sample)
{
    sample.scale = sample.figure() != 0 ? figure / sample.figure() : 1;
    return sample;
}

/// Trims the slowest fifth of the batches, and at least one if there are two or more.
Sample withoutSlowest(Sample sample)
{
    std::ranges::sort(sample.batches);
    sample.trimmed = (sample.batchCount() + 3) / 5;
    return sample;
}

/// One value for each recording. Unless `keepsSlowest`, each recording's slowest steps are trimmed first.
Sample sampleOfRecordings(const RecordingSamples& recordings, bool keepsSlowest)
{
    Sample sample{.units = recordings.size()};
    for (const Sample& steps : recordings) {
        const Sample own = keepsSlowest ? steps : withoutSlowest(steps);
        sample.batches.push_back(own.figure());
        // A few recordings can agree by chance, so the variance between their steps sets a lower bound.
        sample.leastVariance += own.variance() / static_cast<double>(recordings.size() * recordings.size());
    }
    return sample;
}

std::pair<Sample, Sample> allAndTypical(
    const RecordingSamples& recordings, double figure, SampleUnit unit, bool hasSteps)
{
    if (unit == SampleUnit::Step) {
        const Sample all = scaledTo(figure, recordings.front());
        return {all, withoutSlowest(all)};
    }
    Sample all = sampleOfRecordings(recordings, true);
    Sample typical = hasSteps ? sampleOfRecordings(recordings, false) : withoutSlowest(all);
    const double scale = all.figure() != 0 ? figure / all.figure() : 1;
    for (Sample* sample : {&all, &typical}) {
        sample->scale = scale;
        sample->leastVariance *= scale * scale;
    }
    return {all, typical};
}

Samples samplesOfRecordings(
    const RecordingSamples& base, double baseFigure, const RecordingSamples& candidate, double candidateFigure)
{
    const auto hasSeveral = [](const Sample& steps) { return steps.units > 1; };
    const bool hasSteps = std::ranges::any_of(base, hasSeveral) || std::ranges::any_of(candidate, hasSeveral);
    const SampleUnit unit = base.size() > 1 || candidate.size() > 1 ? SampleUnit::Recording : SampleUnit::Step;
    auto [allOfA, typicalOfA] = allAndTypical(base, baseFigure, unit, hasSteps);
    auto [allOfB, typicalOfB] = allAndTypical(candidate, candidateFigure, unit, hasSteps);
    return {unit, {std::move(allOfA), std::move(allOfB)}, SamplePair{std::move(typicalOfA), std::move(typicalOfB)}};
}

/// The steps that are not 0, and all steps.
std::pair<std::size_t, std::size_t> filledAndAll(std::span<const SparseSteps> recordings)
{
    std::pair<std::size_t, std::size_t> counts;
    for (const SparseSteps& steps : recordings) {
        counts = {counts.first + steps.values.size(), counts.second + steps.count};
    }
    return counts;
}

/// Keeps the zeros if all values are zero.
void dropZeros(std::vector<SparseSteps>& recordings)
{
    if (filledAndAll(recordings).first > 0) {
        for (SparseSteps& steps : recordings) {
            steps.count = 0;
            for (auto& [index, value] : steps.values) {
                index = steps.count++;
            }
        }
        std::erase_if(recordings, [](const SparseSteps& steps) { return steps.count == 0; });
    }
}

/// Also lists the zeros that have a counterpart in `other`, so that the two sides' batches can be paired.
RecordingSamples samplesOfSteps(
    std::span<const SparseSteps> recordings, std::span<const SparseSteps> other, bool listsZeros)
{
    RecordingSamples samples;
    for (const SparseSteps& steps : recordings) {
        Sample& sample = samples.emplace_back(Sample{.units = steps.count});
        if (listsZeros) {
            sample.batches.resize(steps.count);
            for (const auto& [index, value] : steps.values) {
                sample.batches[index] = value;
            }
            continue;
        }
        const bool isPaired = recordings.size() == 1 && other.size() == 1 && other.front().count == steps.count;
        auto counterparts = (isPaired ? other.front() : steps).values;
        for (auto& [index, value] : counterparts) {
            value = 0;
        }
        decltype(counterparts) listed;
        std::set_union(steps.values.begin(), steps.values.end(), counterparts.begin(), counterparts.end(),
            std::back_inserter(listed), [](const auto& left, const auto& right) { return left.first < right.first; });
        std::ranges::transform(
            listed, std::back_inserter(sample.batches), [](const auto& each) { return each.second; });
        sample.zeros = steps.count - listed.size();
    }
    return samples;
}

/// A row's launches in one step, or a part of them.
struct StepSum {
    std::size_t index = 0;
    double time = 0;
    double count = 0;

    void add(Maybe<Picoseconds> duration)
    {
        time += picosecondsOf(duration);
        count += duration ? 1 : 0;
    }
};

StepSum& sumAt(std::size_t index, std::vector<StepSum>& sums)
{
    return sums.empty() || sums.back().index != index ? sums.emplace_back(StepSum{index}) : sums.back();
}

SparseSteps totalsOfSteps(std::vector<StepSum> sums, std::size_t steps, Per per)
{
    sortMostlyOrdered(sums, &StepSum::index);
    SparseSteps totals{steps};
    for (auto sum = sums.begin(); sum != sums.end();) {
        StepSum all{sum->index};
        for (; sum != sums.end() && sum->index == all.index; ++sum) {
            all = {all.index, all.time + sum->time, all.count + sum->count};
        }
        if (all.time != 0) {
            totals.values.emplace_back(all.index, per == Per::Launch ? all.time / all.count : all.time);
        }
    }
    return totals;
}

Sample launchSample(const ComparedLaunches& side)
{
    // Few enough batches that each outlasts a slow drift, and enough to estimate a variance.
    constexpr std::ptrdiff_t mostBatches = 8;
    const std::vector<Picoseconds> durations = knownDurations(side.units());
    const std::ptrdiff_t batches = std::min(mostBatches, std::ssize(durations));
    Sample sample{.units = durations.size()};
    for (std::ptrdiff_t batch = 0; batch < batches; ++batch) {
        const auto first = durations.begin() + std::ssize(durations) * batch / batches;
        const auto end = durations.begin() + std::ssize(durations) * (batch + 1) / batches;
        const double sum
            = std::accumulate(first, end, 0.0, [](double all, Picoseconds each) { return all + picosecondsOf(each); });
        sample.batches.push_back(sum / static_cast<double>(end - first));
    }
    return scaledTo(picosecondsOf(side.time), std::move(sample));
}

} // namespace

Samples samplesFrom(const StepValues& base, double baseFigure, const StepValues& candidate, double candidateFigure)
{
    const auto listed = [](const StepValues& recordings) {
        RecordingSamples samples;
        std::ranges::transform(recordings, std::back_inserter(samples), unscaled);
        return samples;
    };
    return samplesOfRecordings(listed(base), baseFigure, listed(candidate), candidateFigure);
}

Samples samplesOfPairs(std::span<const double> base, double baseFigure, std::span<const double> candidate,
    double candidateFigure, std::span<const double> growth)
{
    std::vector<double> before;
    std::vector<double> after;
    std::vector<double> factors;
    for (std::size_t pair = 0; pair < base.size(); ++pair) {
        if (base[pair] != 0 || candidate[pair] != 0) {
            before.push_back(base[pair]);
            after.push_back(candidate[pair]);
            factors.push_back(growth[pair]);
        }
    }
    return {.unit = SampleUnit::Step,
        .all = {scaledTo(baseFigure, unscaled(before)), scaledTo(candidateFigure, unscaled(after))},
        .arePairs = true,
        .growth = std::move(factors)};
}

RowSampler::Side::Side(const ComparedSide& compared)
    : side(compared)
    , steps(compared.recordings)
    , missing(compared.processes.size())
{
    std::vector<std::vector<std::int64_t>> recorded;
    std::vector<std::set<std::int64_t>> all(side.recordings);
    for (std::uint32_t process = 0; process < side.processes.size(); ++process) {
        std::vector<std::int64_t>& own = recorded.emplace_back(side.processes[process].steps);
        std::erase_if(own, [&](std::int64_t step) { return side.allSteps().at(process, step).launches == 0; });
        if (!own.empty()) {
            all[*side.processes[process].recording].insert(own.begin(), own.end());
        }
    }
    std::ranges::transform(all, steps.begin(), [](const auto& set) { return std::vector(set.begin(), set.end()); });
    for (std::uint32_t process = 0; process < side.processes.size(); ++process) {
        const Maybe<std::uint32_t> recording = side.processes[process].recording;
        for (std::size_t index = 0; !recorded[process].empty() && index < steps[*recording].size(); ++index) {
            if (!std::ranges::binary_search(recorded[process], steps[*recording][index])) {
                missing[process].push_back(index);
            }
        }
    }
}

bool RowSampler::Side::areAllInSteps(const SelectedLaunches& launches) const
{
    StepFinder stepOf(side.allSteps());
    return std::ranges::all_of(
        launches, [&](const SelectedLaunch& launch) { return static_cast<bool>(stepOf(launch.ref)); });
}

/// The ranks of a step wait for each other, so they are summed. A rank that lacks the step adds its mean.
std::vector<SparseSteps> RowSampler::Side::valuesOf(const SelectedLaunches& units, Per per, bool usesSteps) const
{
    std::vector<std::vector<StepSum>> sums(steps.size());
    StepFinder stepOf(side.allSteps());
    for (auto unit = units.begin(), end = units.end(); unit != end;) {
        const std::uint32_t source = unit->ref.source;
        const std::uint32_t recording = *side.processOf(source).recording;
        const std::vector<std::int64_t>& numbers = steps[recording];
        std::vector<StepSum>& own = sums[recording];
        StepSum all;
        for (; unit != end && unit->ref.source == source; ++unit) {
            if (usesSteps && numbers[all.index] != *stepOf(unit->ref)) {
                all.index = std::ranges::lower_bound(numbers, *stepOf(unit->ref)) - numbers.begin();
            }
            sumAt(all.index, own).add(unit->duration);
            all.add(unit->duration);
        }
        const auto lacking
            = usesSteps ? std::span(missing[side.trace().processOf(source)]) : std::span<const std::size_t>();
        const auto recorded = static_cast<double>(numbers.size() - lacking.size());
        for (const std::size_t step : lacking) {
            own.push_back({step, all.time / recorded, all.count / recorded});
        }
    }
    std::vector<SparseSteps> recordings;
    for (std::size_t recording = 0; recording < steps.size(); ++recording) {
        if (const std::size_t count = usesSteps ? steps[recording].size() : 1; count > 0) {
            recordings.push_back(totalsOfSteps(std::move(sums[recording]), count, per));
        }
    }
    return recordings;
}

std::vector<double> RowSampler::Side::valuesOfPairs(const SelectedLaunches& units, Per per) const
{
    std::vector<double> times(side.pairs);
    std::vector<double> counts(side.pairs);
    for (PairShareFinder shareOf(side); const SelectedLaunch& unit : units) {
        const auto [pair, weight] = shareOf(unit.ref);
        times[pair] += weight * picosecondsOf(unit.duration);
        counts[pair] += unit.duration ? weight : 0;
    }
    std::ranges::transform(times, counts, times.begin(),
        [&](double time, double count) { return per == Per::Launch && count > 0 ? time / count : time * side.ranks; });
    return times;
}

RowSampler::RowSampler(const Comparison& comparison)
    : m_per(comparison.per)
    , m_base(comparison.base)
    , m_candidate(comparison.candidate)
{
}

Samples RowSampler::sample(const ComparisonRow& row, Per per, bool listsZeros) const
{
    if (m_base.side.pairs > 0) {
        return samplesOfPairs(m_base.valuesOfPairs(row.base.units(), per), picosecondsOf(row.base.time),
            m_candidate.valuesOfPairs(row.candidate.units(), per), picosecondsOf(row.candidate.time),
            m_candidate.side.growth);
    }
    const bool usesSteps = m_per == Per::Step
        || (m_base.areAllInSteps(row.base.launches) && m_candidate.areAllInSteps(row.candidate.launches));
    std::vector<SparseSteps> before = m_base.valuesOf(row.base.units(), per, usesSteps);
    std::vector<SparseSteps> after = m_candidate.valuesOf(row.candidate.units(), per, usesSteps);
    // A kernel that runs in every fifth step of both runs does so by design, so its zeros are not noise.
    const auto [filledBefore, allBefore] = filledAndAll(before);
    const auto [filledAfter, allAfter] = filledAndAll(after);
    if (per == Per::Launch || filledBefore * allAfter == filledAfter * allBefore) {
        dropZeros(before);
        dropZeros(after);
    }
    return samplesOfRecordings(samplesOfSteps(before, after, listsZeros), picosecondsOf(row.base.time),
        samplesOfSteps(after, before, listsZeros), picosecondsOf(row.candidate.time));
}

Samples RowSampler::finestSamplesOf(const ComparisonRow& row) const
{
    constexpr std::size_t fewestSteps = 4;
    Samples samples = sample(row, m_per, false);
    if (samples.unit == SampleUnit::Step && m_base.side.pairs < 2
        && samples.all.base.units + samples.all.candidate.units < fewestSteps) {
        return {SampleUnit::Launch, {launchSample(row.base), launchSample(row.candidate)}};
    }
    return samples;
}

} // namespace kernlane

#include "model/reports/compare/statistics/sampling.h"

#include "model/reports/kernels/statistics.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace kernlane {
namespace {

Sample unscaled(const std::vector<double>& values) { return {values.size(), values}; }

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
    sample.trimmed = (sample.batches.size() + 3) / 5;
    return sample;
}

/// One value for each recording. Unless `keepsSlowest`, each recording's slowest steps are trimmed first.
Sample sampleOfRecordings(const StepValues& recordings, bool keepsSlowest)
{
    Sample sample{.units = recordings.size()};
    for (const std::vector<double>& steps : recordings) {
        const Sample own = keepsSlowest ? unscaled(steps) : withoutSlowest(unscaled(steps));
        sample.batches.push_back(own.figure());
        // A few recordings can agree by chance, so the variance between their steps sets a lower bound.
        sample.leastVariance += own.variance() / static_cast<double>(recordings.size() * recordings.size());
    }
    return sample;
}

std::pair<Sample, Sample> allAndTypical(const StepValues& recordings, double figure, SampleUnit unit, bool hasSteps)
{
    if (unit == SampleUnit::Step) {
        const Sample all = scaledTo(figure, unscaled(recordings.front()));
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

std::pair<std::ptrdiff_t, std::ptrdiff_t> zerosAndValues(const StepValues& recordings)
{
    std::pair<std::ptrdiff_t, std::ptrdiff_t> counts;
    for (const std::vector<double>& steps : recordings) {
        counts = {counts.first + std::ranges::count(steps, 0.0), counts.second + std::ssize(steps)};
    }
    return counts;
}

/// Keeps the zeros if all values are zero.
void dropZeros(StepValues& recordings)
{
    if (const auto [zeros, values] = zerosAndValues(recordings); zeros < values) {
        for (std::vector<double>& steps : recordings) {
            std::erase(steps, 0.0);
        }
        std::erase_if(recordings, [](const std::vector<double>& steps) { return steps.empty(); });
    }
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
    const auto hasSeveral = [](const std::vector<double>& steps) { return steps.size() > 1; };
    const bool hasSteps = std::ranges::any_of(base, hasSeveral) || std::ranges::any_of(candidate, hasSeveral);
    const SampleUnit unit = base.size() > 1 || candidate.size() > 1 ? SampleUnit::Recording : SampleUnit::Step;
    auto [allOfA, typicalOfA] = allAndTypical(base, baseFigure, unit, hasSteps);
    auto [allOfB, typicalOfB] = allAndTypical(candidate, candidateFigure, unit, hasSteps);
    return {unit, {std::move(allOfA), std::move(allOfB)}, SamplePair{std::move(typicalOfA), std::move(typicalOfB)}};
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
StepValues RowSampler::Side::valuesOf(const SelectedLaunches& units, Per per, bool usesSteps) const
{
    StepValues times;
    for (const std::vector<std::int64_t>& numbers : steps) {
        times.emplace_back(usesSteps ? numbers.size() : 1);
    }
    StepValues counts = times;
    StepFinder stepOf(side.allSteps());
    for (auto unit = units.begin(), end = units.end(); unit != end;) {
        const std::uint32_t source = unit->ref.source;
        const std::uint32_t recording = *side.processOf(source).recording;
        const std::vector<std::int64_t>& numbers = steps[recording];
        std::size_t index = 0;
        double time = 0;
        double count = 0;
        for (; unit != end && unit->ref.source == source; ++unit) {
            if (usesSteps && numbers[index] != *stepOf(unit->ref)) {
                index = std::ranges::lower_bound(numbers, *stepOf(unit->ref)) - numbers.begin();
            }
            const double timed = unit->duration ? 1 : 0;
            times[recording][index] += picosecondsOf(unit->duration);
            counts[recording][index] += timed;
            time += picosecondsOf(unit->duration);
            count += timed;
        }
        const std::vector<std::size_t>& lacking = missing[side.trace().processOf(source)];
        for (const std::size_t step : usesSteps ? std::span(lacking) : std::span<const std::size_t>()) {
            times[recording][step] += time / static_cast<double>(numbers.size() - lacking.size());
            counts[recording][step] += count / static_cast<double>(numbers.size() - lacking.size());
        }
    }
    for (std::size_t recording = 0; per == Per::Launch && recording < times.size(); ++recording) {
        std::ranges::transform(times[recording], counts[recording], times[recording].begin(),
            [](double time, double count) { return count > 0 ? time / count : 0; });
    }
    std::erase_if(times, [](const std::vector<double>& values) { return values.empty(); });
    return times;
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

Samples RowSampler::samplesOf(const ComparisonRow& row, Per per) const
{
    if (m_base.side.pairs > 0) {
        return samplesOfPairs(m_base.valuesOfPairs(row.base.units(), per), picosecondsOf(row.base.time),
            m_candidate.valuesOfPairs(row.candidate.units(), per), picosecondsOf(row.candidate.time),
            m_candidate.side.growth);
    }
    const bool usesSteps = m_per == Per::Step
        || (m_base.areAllInSteps(row.base.launches) && m_candidate.areAllInSteps(row.candidate.launches));
    StepValues before = m_base.valuesOf(row.base.units(), per, usesSteps);
    StepValues after = m_candidate.valuesOf(row.candidate.units(), per, usesSteps);
    // A kernel that runs in every fifth step of both runs does so by design, so its zeros are not noise.
    const auto [zerosBefore, valuesBefore] = zerosAndValues(before);
    const auto [zerosAfter, valuesAfter] = zerosAndValues(after);
    if (per == Per::Launch || zerosBefore * valuesAfter == zerosAfter * valuesBefore) {
        dropZeros(before);
        dropZeros(after);
    }
    return samplesFrom(before, picosecondsOf(row.base.time), after, picosecondsOf(row.candidate.time));
}

Samples RowSampler::finestSamplesOf(const ComparisonRow& row) const
{
    constexpr std::size_t fewestSteps = 4;
    Samples samples = samplesOf(row, m_per);
    if (samples.unit == SampleUnit::Step && m_base.side.pairs < 2
        && samples.all.base.units + samples.all.candidate.units < fewestSteps) {
        return {SampleUnit::Launch, {launchSample(row.base), launchSample(row.candidate)}};
    }
    return samples;
}

} // namespace kernlane

#include "model/reports/compare/statistics/sampling.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace kernlane {
namespace {

double asReal(Maybe<Picoseconds> time) { return static_cast<double>(time.valueOr({}).count()); }

Sample unscaled(const std::vector<double>& values) { return {values.size(), values}; }

/// `keepsSlowest` false trims the steps of each recording, and not the recordings.
Sample sampleOfRecordings(const StepValues& recordings, bool keepsSlowest)
{
    Sample sample{.units = recordings.size()};
    for (const std::vector<double>& steps : recordings) {
        const Sample own = keepsSlowest ? unscaled(steps) : withoutSlowest(unscaled(steps));
        sample.batches.push_back(own.figure());
        // A few recordings can agree by luck, but their means are no surer than their steps make them.
        sample.leastVariance += own.variance() / static_cast<double>(recordings.size() * recordings.size());
    }
    return sample;
}

std::pair<Sample, Sample> allAndTypical(const StepValues& recordings, double figure, SampleUnit unit, bool hasSteps)
{
    if (unit == SampleUnit::Step) {
        const Sample all = sampleOf(recordings.front(), figure);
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

/// If nothing else would be left, the zeros are the values.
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
    std::vector<double> durations;
    durations.reserve(side.units().size());
    for (const SelectedLaunch& unit : side.units()) {
        if (unit.duration) {
            durations.push_back(asReal(unit.duration));
        }
    }
    return sampleOfLaunches(durations, asReal(side.time));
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

RowSampler::Side::Side(const ComparedSide& compared)
    : side(compared)
    , steps(compared.recordings)
    , missing(compared.processes.size())
{
    const auto recordedBy = [&](std::size_t process) {
        std::vector<std::int64_t> recorded = side.processes[process].steps;
        std::erase_if(
            recorded, [&](std::int64_t step) { return side.trace().processes()[process].step(step)->launches == 0; });
        return recorded;
    };
    std::vector<std::set<std::int64_t>> all(side.recordings);
    for (std::size_t process = 0; process < side.processes.size(); ++process) {
        for (const std::int64_t step : recordedBy(process)) {
            all[*side.processes[process].recording].insert(step);
        }
    }
    std::ranges::transform(all, steps.begin(), [](const auto& set) { return std::vector(set.begin(), set.end()); });
    for (std::size_t process = 0; process < side.processes.size(); ++process) {
        const std::vector<std::int64_t> recorded = recordedBy(process);
        for (std::size_t index = 0; !recorded.empty() && index < steps[*side.processes[process].recording].size();
            ++index) {
            if (!std::ranges::binary_search(recorded, steps[*side.processes[process].recording][index])) {
                missing[process].push_back(index);
            }
        }
    }
}

bool RowSampler::Side::holdsInSteps(const SelectedLaunches& launches) const
{
    StepFinder stepOf(side.trace());
    return std::ranges::all_of(
        launches, [&](const SelectedLaunch& launch) { return static_cast<bool>(stepOf(launch.ref)); });
}

/// The ranks of a step wait for each other, so together they make one value. A rank that lacks the step adds its mean.
StepValues RowSampler::Side::valuesOf(const SelectedLaunches& units, Per per, bool goesBySteps) const
{
    StepValues times;
    for (const std::vector<std::int64_t>& numbers : steps) {
        times.emplace_back(goesBySteps ? numbers.size() : 1);
    }
    StepValues counts = times;
    StepFinder stepOf(side.trace());
    for (auto unit = units.begin(), end = units.end(); unit != end;) {
        const std::uint32_t source = unit->ref.source;
        const std::uint32_t recording = *side.processOf(source).recording;
        const std::vector<std::int64_t>& numbers = steps[recording];
        std::size_t index = 0;
        double time = 0;
        double count = 0;
        for (; unit != end && unit->ref.source == source; ++unit) {
            if (goesBySteps && numbers[index] != *stepOf(unit->ref)) {
                index = std::ranges::lower_bound(numbers, *stepOf(unit->ref)) - numbers.begin();
            }
            const double timed = unit->duration ? 1 : 0;
            times[recording][index] += asReal(unit->duration);
            counts[recording][index] += timed;
            time += asReal(unit->duration);
            count += timed;
        }
        const std::vector<std::size_t>& lacking = missing[side.trace().processOf(source)];
        for (const std::size_t step : goesBySteps ? std::span(lacking) : std::span<const std::size_t>()) {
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

RowSampler::RowSampler(const Comparison& comparison)
    : m_per(comparison.per)
    , m_base(comparison.base)
    , m_candidate(comparison.candidate)
{
}

Samples RowSampler::samplesOf(const ComparisonRow& row, Per per) const
{
    const bool goesBySteps = m_per == Per::Step
        || (m_base.holdsInSteps(row.base.launches) && m_candidate.holdsInSteps(row.candidate.launches));
    StepValues before = m_base.valuesOf(row.base.units(), per, goesBySteps);
    StepValues after = m_candidate.valuesOf(row.candidate.units(), per, goesBySteps);
    // A kernel that runs in every fifth step of both runs does so by design, and its pauses are no noise.
    const auto [zerosBefore, valuesBefore] = zerosAndValues(before);
    const auto [zerosAfter, valuesAfter] = zerosAndValues(after);
    if (per == Per::Launch || zerosBefore * valuesAfter == zerosAfter * valuesBefore) {
        dropZeros(before);
        dropZeros(after);
    }
    return samplesFrom(before, asReal(row.base.time), after, asReal(row.candidate.time));
}

Samples RowSampler::finestSamplesOf(const ComparisonRow& row) const
{
    constexpr std::size_t fewestSteps = 4;
    Samples samples = samplesOf(row, m_per);
    if (samples.unit == SampleUnit::Step && samples.all.base.units + samples.all.candidate.units < fewestSteps) {
        return {SampleUnit::Launch, {launchSample(row.base), launchSample(row.candidate)}};
    }
    return samples;
}

} // namespace kernlane

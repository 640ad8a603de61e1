#include "model/scope/iterations.h"

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// The kernels in issue order, each as the index of its name among the distinct names.
struct KernelSequence {
    std::vector<std::uint32_t> names;
    /// How often each name occurs.
    std::vector<std::uint32_t> counts;
};

KernelSequence kernelSequenceOf(const Source& source)
{
    KernelSequence sequence;
    PerString<Maybe<std::uint32_t>> indices(source.strings);
    for (LaunchIndex launch = source.firstRecordedLaunch; launch < source.launches.size(); ++launch) {
        Maybe<std::uint32_t>& index = indices[source.launches.field(launch, &Launch::kernel)];
        if (!index) {
            index = static_cast<std::uint32_t>(sequence.counts.size());
            sequence.counts.push_back(0);
        }
        ++sequence.counts[sequence.names.emplace_back(*index)];
    }
    return sequence;
}

/// A stretch of the sequence. It may run past the end, and then goes on at the beginning.
struct Piece {
    std::size_t begin = 0;
    std::size_t length = 0;
};

std::vector<Piece> piecesCutAt(const KernelSequence& sequence, std::uint32_t name)
{
    std::vector<Piece> pieces;
    for (std::size_t position = 0; position < sequence.names.size(); ++position) {
        if (sequence.names[position] == name) {
            pieces.push_back({position});
        }
    }
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        const std::size_t end
            = index + 1 < pieces.size() ? pieces[index + 1].begin : pieces.front().begin + sequence.names.size();
        pieces[index].length = end - pieces[index].begin;
    }
    return pieces;
}

enum class Repetition : std::uint8_t { None, OfAPart, OfTheWhole };

Repetition repetitionOf(const KernelSequence& sequence, std::vector<Piece> pieces)
{
    const auto forEachName = [&](const Piece& piece, const auto& visit) {
        for (std::size_t position = piece.begin; position < piece.begin + piece.length; ++position) {
            visit(sequence.names[position - (position < sequence.names.size() ? 0 : sequence.names.size())]);
        }
    };
    const auto middle = pieces.begin() + std::ssize(pieces) / 2;
    std::ranges::nth_element(pieces, middle, {}, &Piece::length);
    std::vector<std::uint32_t> usual(sequence.counts.size());
    std::size_t distinct = 0;
    forEachName(*middle, [&](std::uint32_t name) { distinct += usual[name]++ == 0 ? 1 : 0; });

    std::vector<std::uint32_t> seen(usual.size());
    std::size_t alikePieces = 0;
    std::size_t alikeLaunches = 0;
    for (const Piece& piece : pieces) {
        std::size_t shared = 0;
        forEachName(piece, [&](std::uint32_t name) { shared += seen[name]++ < usual[name] ? 1 : 0; });
        forEachName(piece, [&](std::uint32_t name) { seen[name] = 0; });
        if (10 * shared >= 9 * (piece.length + middle->length - shared)) {
            ++alikePieces;
            alikeLaunches += piece.length;
        }
    }
    if (alikePieces < 2 || 10 * alikeLaunches < 6 * sequence.names.size()) {
        return Repetition::None;
    }
    // A model's layers repeat too, but lack the kernels that run before and after them.
    return 10 * distinct >= 8 * usual.size() ? Repetition::OfTheWhole : Repetition::OfAPart;
}

} // namespace

std::vector<LaunchIndex> findIterations(const Source& source)
{
    const KernelSequence sequence = kernelSequenceOf(source);
    std::vector<std::uint32_t> candidates(sequence.counts.size());
    std::iota(candidates.begin(), candidates.end(), 0U);
    std::erase_if(candidates, [&](std::uint32_t name) { return sequence.counts[name] < 2; });
    std::ranges::stable_sort(candidates, {}, [&](std::uint32_t name) { return sequence.counts[name]; });
    // Each try passes over all launches, so a long trace gets fewer tries.
    constexpr std::size_t launchesToPass = 20'000'000;
    constexpr std::size_t fewestTries = 8;
    candidates.resize(std::min(candidates.size(), fewestTries + launchesToPass / (sequence.names.size() + 1)));

    for (const std::uint32_t name : candidates) {
        const std::vector<Piece> pieces = piecesCutAt(sequence, name);
        const Repetition repetition = repetitionOf(sequence, pieces);
        if (repetition == Repetition::OfAPart) {
            break;
        }
        if (repetition == Repetition::OfTheWhole) {
            std::vector<LaunchIndex> firsts;
            std::ranges::transform(pieces, std::back_inserter(firsts), [&](const Piece& piece) {
                return source.firstRecordedLaunch + static_cast<LaunchIndex>(piece.begin - pieces.front().begin);
            });
            return firsts;
        }
    }
    return {};
}

std::size_t iterationCount(const Trace& trace)
{
    const auto source
        = std::ranges::find_if(trace.sources(), [](const Source& each) { return !each.launches.empty(); });
    return source != trace.sources().end() ? findIterations(*source).size() : 0;
}

SourceSteps stepsOfIterations(const Source& source)
{
    const std::vector<LaunchIndex> firsts = findIterations(source);
    SourceSteps steps;
    Maybe<std::int64_t> step;
    auto next = firsts.begin();
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        if (next != firsts.end() && *next == index) {
            step = next++ - firsts.begin();
        }
        steps.addLaunch(source.launches[index], step);
    }
    Maybe<Picoseconds> previousEnd;
    for (const StepRun& run : steps.runs) {
        if (!run.step) {
            continue;
        }
        StepMark& mark = steps.marks.emplace_back(StepMark{.step = *run.step, .isFinished = true});
        if (run.onDevice) {
            const Picoseconds begin = previousEnd.valueOr(run.onDevice->begin);
            previousEnd = std::max(begin, run.onDevice->end);
            mark.time = TimeRange{begin, *previousEnd};
        }
    }
    return steps;
}

} // namespace kernlane

#include "model/scope/iterations.h"

#include "model/base/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// The kernels in issue order, each as the index of its name among the distinct names. A name on another device is
/// another name.
struct KernelSequence {
    std::vector<std::uint32_t> names;
    /// How often each name occurs.
    std::vector<std::uint32_t> counts;
};

KernelSequence kernelSequenceOf(const Source& source)
{
    KernelSequence sequence;
    PerString<Maybe<std::uint32_t>> kernels(source.strings);
    std::vector<std::map<Maybe<std::int64_t>, std::uint32_t>> namesOfKernel;
    for (LaunchIndex launch = source.firstRecordedLaunch; launch < source.launches.size(); ++launch) {
        Maybe<std::uint32_t>& kernel = kernels[source.launches.field(launch, &Launch::kernel)];
        if (!kernel) {
            kernel = static_cast<std::uint32_t>(namesOfKernel.size());
            namesOfKernel.emplace_back();
        }
        const auto [name, isNew] = namesOfKernel[*kernel].try_emplace(
            source.launches.field(launch, &Launch::device), static_cast<std::uint32_t>(sequence.counts.size()));
        if (isNew) {
            sequence.counts.push_back(0);
        }
        ++sequence.counts[sequence.names.emplace_back(name->second)];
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

template <class Visit>
void forEachName(const KernelSequence& sequence, const Piece& piece, const Visit& visit)
{
    for (std::size_t position = piece.begin; position < piece.begin + piece.length; ++position) {
        visit(sequence.names[position - (position < sequence.names.size() ? 0 : sequence.names.size())]);
    }
}

/// The piece of median length.
struct UsualPiece {
    std::size_t length = 0;
    /// How often each name occurs in it.
    std::vector<std::uint32_t> counts;
};

UsualPiece usualPieceOf(const KernelSequence& sequence, std::vector<Piece> pieces)
{
    const auto middle = pieces.begin() + std::ssize(pieces) / 2;
    std::ranges::nth_element(pieces, middle, {}, &Piece::length);
    UsualPiece usual{middle->length, std::vector<std::uint32_t>(sequence.counts.size())};
    forEachName(sequence, *middle, [&](std::uint32_t name) { ++usual.counts[name]; });
    return usual;
}

enum class Repetition : std::uint8_t { None, OfAPart, OfTheWhole };

Repetition repetitionOf(const KernelSequence& sequence, const std::vector<Piece>& pieces, const UsualPiece& usual)
{
    std::vector<std::uint32_t> seen(usual.counts.size());
    std::size_t alikePieces = 0;
    std::size_t alikeLaunches = 0;
    for (const Piece& piece : pieces) {
        std::size_t shared = 0;
        forEachName(sequence, piece, [&](std::uint32_t name) { shared += seen[name]++ < usual.counts[name] ? 1 : 0; });
        forEachName(sequence, piece, [&](std::uint32_t name) { seen[name] = 0; });
        if (10 * shared >= 9 * (piece.length + usual.length - shared)) {
            ++alikePieces;
            alikeLaunches += piece.length;
        }
    }
    if (alikePieces < 2 || 10 * alikeLaunches < 6 * sequence.names.size()) {
        return Repetition::None;
    }
    // A model's layers repeat too, but lack the kernels that run before and after them.
    const auto lacking = static_cast<std::size_t>(std::ranges::count(usual.counts, 0U));
    return 5 * lacking <= usual.counts.size() ? Repetition::OfTheWhole : Repetition::OfAPart;
}

/// The positions at which the iterations begin, and the end of the last. Set-up and tear-down lie outside them.
std::vector<std::size_t> boundsOf(const KernelSequence& sequence, const std::vector<Piece>& pieces, UsualPiece usual)
{
    std::size_t first = pieces.front().begin;
    while (first > 0 && usual.counts[sequence.names[first - 1]] > 0) {
        --usual.counts[sequence.names[--first]];
    }
    std::vector<std::size_t> bounds;
    for (const Piece& piece : pieces) {
        // A name that occurs twice in an iteration cuts off a short piece, which stays with the next one.
        const std::size_t begin = piece.begin - (pieces.front().begin - first);
        if (bounds.empty() || 2 * (begin - bounds.back()) >= usual.length) {
            bounds.push_back(begin);
        }
    }
    const std::size_t rest = sequence.names.size() - bounds.back();
    const std::size_t length = std::max(usual.length, bounds.size() > 1 ? bounds[1] - bounds[0] : 0);
    bounds.push_back(bounds.back() + (10 * rest > 11 * length ? length : rest));
    return bounds;
}

} // namespace

std::vector<LaunchIndex> iterationBounds(const Source& source)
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
        const UsualPiece usual = usualPieceOf(sequence, pieces);
        const Repetition repetition = repetitionOf(sequence, pieces, usual);
        if (repetition == Repetition::OfAPart) {
            break;
        }
        if (repetition == Repetition::OfTheWhole) {
            std::vector<LaunchIndex> bounds;
            std::ranges::transform(boundsOf(sequence, pieces, usual), std::back_inserter(bounds),
                [&](std::size_t position) { return source.firstRecordedLaunch + static_cast<LaunchIndex>(position); });
            return bounds;
        }
    }
    return {};
}

SourceSteps stepsOfIterations(const Source& source)
{
    const std::vector<LaunchIndex> bounds = iterationBounds(source);
    SourceSteps steps;
    Maybe<std::int64_t> step;
    auto next = bounds.begin();
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        if (next != bounds.end() && *next == index) {
            step = next + 1 != bounds.end() ? Maybe<std::int64_t>(next - bounds.begin()) : std::nullopt;
            ++next;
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

void requireIterations(const Trace& trace, const Steps& steps, const Scope& scope)
{
    if (steps.numbers().empty()) {
        throw UsageError(fmt::format("the launches of {} do not repeat as a whole, so no steps were found. That needs "
                                     "two or more iterations and few other kernels. Name a signpost instead.",
            trace.name()));
    }
    const auto countOf = [&](std::uint32_t source) { return std::ssize(steps.ofSource(source).marks); };
    std::map<std::uint32_t, std::uint32_t> firstOfRecording;
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        if (countOf(source) == 0 || !scope.keepsRank(trace.source(source).rank)) {
            continue;
        }
        // The recording's end may cut one file's last iteration away.
        const std::uint32_t first = firstOfRecording.try_emplace(trace.recordingOf(source), source).first->second;
        if (std::abs(countOf(source) - countOf(first)) > 1) {
            throw UsageError(fmt::format("the launches repeat {} times in {} and {} times in {}, so their steps would "
                                         "not correspond. Choose one rank with --rank, or name a signpost.",
                countOf(first), trace.source(first).name, countOf(source), trace.source(source).name));
        }
    }
}

} // namespace kernlane

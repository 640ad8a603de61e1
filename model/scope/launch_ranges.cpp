#include "model/scope/launch_ranges.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/scope/iterations.h"
#include "model/scope/signpost_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr NoticeKind startWithoutStop{Severity::Note, "start signposts with no stop after them, left out"};

struct SignpostChoice {
    std::string_view name;
    std::optional<std::int64_t> occurrence;
    bool isAll = false;
    /// If known, the signposts of other devices are ignored.
    Maybe<std::int64_t> device;
    /// What `name` stands for.
    SignpostNames names;
};

using Signposts = std::vector<const Signpost*>;

std::optional<SignpostChoice> parseChoice(std::string_view text, const Trace& trace)
{
    if (text.empty()) {
        return std::nullopt;
    }
    SignpostChoice choice{.name = text};
    // A name may itself end in "@2", so the whole text is tried first.
    const std::size_t at = text.rfind('@');
    if (at != std::string_view::npos && !signpostNames(trace).contains(text)) {
        const std::string_view suffix = text.substr(at + 1);
        if (suffix == "all" || parseInteger(suffix)) {
            choice = {text.substr(0, at), parseInteger(suffix), suffix == "all"};
        }
    }
    choice.names = signpostsNamed(trace, choice.name);
    return choice;
}

/// The chosen occurrence, or every signpost of the name if no occurrence is chosen.
Signposts candidates(const Source& source, const SignpostChoice& choice)
{
    Signposts named;
    for (const Signpost& signpost : source.signposts) {
        const bool isOtherDevice = choice.device && signpost.device && signpost.device != choice.device;
        if (!isOtherDevice && choice.names.contains(source.strings[signpost.name])) {
            named.push_back(&signpost);
        }
    }
    if (named.empty()) {
        throw UsageError(fmt::format("no signpost \"{}\" in {}.", choice.name, source.name));
    }
    if (!choice.occurrence) {
        return named;
    }
    const std::int64_t count = std::ssize(named);
    if (*choice.occurrence < -count || *choice.occurrence >= count) {
        throw UsageError(fmt::format("no signpost \"{}@{}\" in {}. Its occurrences are 0..{}.", choice.name,
            *choice.occurrence, source.name, count - 1));
    }
    return {named[static_cast<std::size_t>((*choice.occurrence + count) % count)]};
}

/// A null `start` or `stop` leaves that end open.
LaunchRange launchRangeBetween(const Source& source, const Signpost* start, const Signpost* stop)
{
    LaunchRange range{source.firstRecordedLaunch, static_cast<LaunchIndex>(source.launches.size()),
        {Picoseconds::zero(), source.span.valueOr({})}};
    if (start != nullptr) {
        range.beginOrder = start->begin.order;
        range.firstLaunch = start->begin.nextLaunch;
        range.time.begin = start->begin.time.valueOr(range.time.begin);
    }
    if (stop != nullptr) {
        range.endOrder = stop->end.order;
        range.endLaunch = std::max(range.firstLaunch, stop->end.nextLaunch);
        range.time.end = std::max(range.time.begin, stop->end.time.valueOr(range.time.end));
    }
    return range;
}

/// Appends `range`, or merges it into the last range. It begins no earlier than any of `ranges`.
void unite(LaunchRanges& ranges, const LaunchRange& range)
{
    if (ranges.empty() || range.beginOrder >= ranges.back().endOrder) {
        // A device's signposts are ordered by device time, so two can share a stretch of the issue order.
        const LaunchIndex taken = ranges.empty() ? 0 : ranges.back().endLaunch;
        ranges.push_back(range);
        ranges.back().firstLaunch = std::max(range.firstLaunch, taken);
        ranges.back().endLaunch = std::max(range.endLaunch, taken);
        return;
    }
    ranges.back().endOrder = std::max(ranges.back().endOrder, range.endOrder);
    ranges.back().endLaunch = std::max(ranges.back().endLaunch, range.endLaunch);
    ranges.back().time.end = std::max(ranges.back().time.end, range.time.end);
}

LaunchRanges launchRangesBetween(
    const Source& source, const SignpostChoice& start, const SignpostChoice& stop, Diagnostics& diagnostics)
{
    Signposts starts = candidates(source, start);
    if (!start.isAll && !stop.isAll) {
        starts.resize(1);
    }
    const Signposts stops = candidates(source, stop);
    LaunchRanges ranges;
    auto next = stops.begin();
    for (const Signpost* from : starts) {
        next = std::find_if(next, stops.end(), [from](const Signpost* to) { return follows(*to, *from); });
        if (next != stops.end()) {
            unite(ranges, launchRangeBetween(source, from, *next));
        } else if (ranges.empty()) {
            throw UsageError(fmt::format("no signpost \"{}\"{} follows \"{}@{}\" in {}. Choose a later stop or an "
                                         "earlier start.",
                stop.name, stop.occurrence ? fmt::format(" number {}", *stop.occurrence) : "", start.name,
                start.occurrence.value_or(0), source.name));
        } else {
            diagnostics.count(startWithoutStop);
        }
    }
    return ranges;
}

LaunchRanges launchRangesWithin(const Source& source, const SignpostChoice& within)
{
    LaunchRanges ranges;
    for (const Signpost* signpost : candidates(source, within)) {
        if (signpost->isRange) {
            unite(ranges, launchRangeBetween(source, signpost, signpost));
        }
    }
    if (ranges.empty()) {
        throw UsageError(
            fmt::format("\"{}\" in {} is a point, and nothing lies within it. Use it as a start or a stop.",
                within.name, source.name));
    }
    return ranges;
}

LaunchRanges intersection(const LaunchRanges& left, const LaunchRanges& right)
{
    LaunchRanges both;
    for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
        const LaunchRange range{std::max(a->firstLaunch, b->firstLaunch), std::min(a->endLaunch, b->endLaunch),
            {std::max(a->time.begin, b->time.begin), std::min(a->time.end, b->time.end)},
            std::max(a->beginOrder, b->beginOrder), std::min(a->endOrder, b->endOrder)};
        if (range.beginOrder < range.endOrder) {
            both.push_back(range);
        }
        ++(a->endOrder < b->endOrder ? a : b);
    }
    return both;
}

struct SignpostChoices {
    std::optional<SignpostChoice> start;
    std::optional<SignpostChoice> stop;
    std::optional<SignpostChoice> within;
};

LaunchRanges launchRangesOf(const Source& source, const SignpostChoices& choices, Diagnostics& diagnostics)
{
    LaunchRanges ranges{launchRangeBetween(source, nullptr, nullptr)};
    if (choices.start && choices.stop) {
        ranges = launchRangesBetween(source, *choices.start, *choices.stop, diagnostics);
    } else if (choices.start) {
        ranges = {launchRangeBetween(source, candidates(source, *choices.start).front(), nullptr)};
    } else if (choices.stop) {
        const Signposts stops = candidates(source, *choices.stop);
        ranges = {launchRangeBetween(source, nullptr, choices.stop->isAll ? stops.back() : stops.front())};
    } else if (!choices.within) {
        ranges.front().firstLaunch = 0;
    }
    return choices.within ? intersection(ranges, launchRangesWithin(source, *choices.within)) : ranges;
}

bool namesDeviceSignpost(const Source& source, const SignpostChoices& choices)
{
    return std::ranges::any_of(source.signposts, [&](const Signpost& signpost) {
        const auto isNamedBy = [&](const std::optional<SignpostChoice>& choice) {
            return choice && choice->names.contains(source.strings[signpost.name]);
        };
        return signpost.device && (isNamedBy(choices.start) || isNamedBy(choices.stop) || isNamedBy(choices.within));
    });
}

LaunchRanges launchRangesByDevice(const Source& source, SignpostChoices choices, Diagnostics& diagnostics)
{
    LaunchRanges all;
    std::vector<std::int64_t> lacking;
    std::string failure;
    for (const std::int64_t device : deviceNumbers(source)) {
        for (std::optional<SignpostChoice>* choice : {&choices.start, &choices.stop, &choices.within}) {
            if (*choice) {
                (*choice)->device = device;
            }
        }
        try {
            for (const LaunchRange& range : launchRangesOf(source, choices, diagnostics)) {
                all.emplace_back(range).device = device;
            }
        } catch (const UsageError& error) {
            lacking.push_back(device);
            failure = failure.empty() ? error.what() : failure;
        }
    }
    if (all.empty() && !lacking.empty()) {
        throw UsageError(failure);
    }
    if (!lacking.empty()) {
        diagnostics.state(Severity::Note,
            fmt::format("{}: devices that lack these signposts, left out: {}", source.name, numberRangesText(lacking)));
    }
    return all;
}

/// The signposts that begin and end each step. A range is both.
std::vector<std::pair<const Signpost*, const Signpost*>> stepBounds(const Source& source, const SignpostNames& names)
{
    // Where one name is used in several ways, ranges take priority over points, and a device's over the host's.
    std::map<std::pair<bool, bool>, std::vector<const Signpost*>, std::greater<>> byPriority;
    for (const Signpost& signpost : source.signposts) {
        if (names.contains(source.strings[signpost.name])) {
            byPriority[{signpost.isRange, static_cast<bool>(signpost.device)}].push_back(&signpost);
        }
    }
    std::vector<std::pair<const Signpost*, const Signpost*>> bounds;
    std::map<Maybe<std::int64_t>, const Signpost*> previousOfDevice;
    for (const Signpost* signpost : byPriority.empty() ? std::span<const Signpost*>() : byPriority.begin()->second) {
        const Signpost*& previous = previousOfDevice[signpost->device];
        if (signpost->isRange && previous != nullptr && signpost->end.order <= previous->end.order) {
            continue;
        }
        if (const Signpost* first = signpost->isRange ? signpost : previous) {
            bounds.emplace_back(first, signpost);
        }
        previous = signpost;
    }
    return bounds;
}

SourceSteps markSteps(const Source& source, const SignpostNames& names)
{
    SourceSteps steps;
    std::vector<Maybe<std::int64_t>> stepOfLaunch(source.launches.size());
    std::map<Maybe<std::int64_t>, std::int64_t> countOfDevice;
    for (const auto& [first, last] : stepBounds(source, names)) {
        const StepMark& mark
            = steps.marks.emplace_back(stepMark(source, countOfDevice[first->device]++, *first, *last));
        for (LaunchIndex index = first->begin.nextLaunch; index < last->end.nextLaunch; ++index) {
            // Where steps overlap, the earlier one keeps the launch.
            if (!first->device || first->device == source.launches.field(index, &Launch::device)) {
                stepOfLaunch[index] = stepOfLaunch[index].valueOr(mark.step);
            }
        }
    }
    for (std::size_t index = 0; index < stepOfLaunch.size(); ++index) {
        steps.addLaunch(source.launches[index], stepOfLaunch[index]);
    }
    return steps;
}

} // namespace

std::vector<LaunchRanges> resolveLaunchRanges(const Trace& trace, const Scope& scope, Diagnostics& diagnostics)
{
    const SignpostChoices choices{
        parseChoice(scope.start, trace), parseChoice(scope.stop, trace), parseChoice(scope.within, trace)};
    std::vector<LaunchRanges> all(trace.sourceCount());
    std::vector<std::string> failures;
    bool someResolved = false;
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        const bool isTimelineOnly = source.launches.empty() && trace.launchCount() > 0;
        if (!scope.keepsRank(source.rank) || isTimelineOnly) {
            continue;
        }
        try {
            all[index] = namesDeviceSignpost(source, choices) ? launchRangesByDevice(source, choices, diagnostics)
                                                              : launchRangesOf(source, choices, diagnostics);
            someResolved = true;
        } catch (const UsageError& error) {
            failures.emplace_back(error.what());
        }
    }
    if (!someResolved && !failures.empty()) {
        throw UsageError(failures.front());
    }
    for (const std::string& failure : failures) {
        diagnostics.state(Severity::Warning, failure + " Its launches are left out.");
    }
    return all;
}

bool follows(const Signpost& stop, const Signpost& start)
{
    if (&stop == &start) {
        return stop.isRange;
    }
    // The signposts are stored in one vector, so their addresses break ties.
    return stop.end.order > start.begin.order || (stop.end.order == start.begin.order && &stop > &start);
}

std::string signpostReference(const Trace& trace, SignpostRef signpost)
{
    const Signpost& found = trace.signpost(signpost);
    return fmt::format("{}@{}", trace.source(signpost.source).strings[found.name], found.occurrence);
}

StepsPtr stepsAtSignposts(const Trace& trace, const Scope& scope, Diagnostics& diagnostics)
{
    const std::string& name = scope.stepMarks;
    const bool isAutomatic = name == automaticStepMarks && !signpostNames(trace).contains(name);
    const SignpostNames names = isAutomatic ? SignpostNames() : signpostsNamed(trace, name);
    std::vector<SourceSteps> sources;
    for (const Source& source : trace.sources()) {
        if (sources.emplace_back(isAutomatic ? stepsOfIterations(source) : markSteps(source, names)).marks.empty()
            && !source.launches.empty() && scope.keepsRank(source.rank)) {
            diagnostics.state(Severity::Warning,
                fmt::format("\"{}\" marks no step in {}, so its launches are in no step.", name, source.name));
        }
    }
    auto steps = std::make_shared<const Steps>(trace, std::move(sources), Steps::Origin::Chosen);
    if (isAutomatic) {
        requireIterations(trace, *steps, scope);
        diagnostics.state(Severity::Note,
            "the steps are repeats of the launches, and may begin elsewhere than the program's iterations");
    }
    if (steps->numbers().empty()) {
        throw UsageError(
            fmt::format("\"{}\" in {} is a single point, and a step needs a range or two points.", name, trace.name()));
    }
    return steps;
}

} // namespace kernlane

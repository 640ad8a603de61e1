#include "model/scope/signpost_windows.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

constexpr NoticeKind startWithoutStop{Severity::Note, "start signposts with no stop after them, left out"};

struct SignpostChoice {
    std::string_view name;
    std::optional<std::int64_t> occurrence;
    bool isAll = false;
    /// If known, the signposts of other devices are passed over.
    Maybe<std::int64_t> device;
};

using Signposts = std::vector<const Signpost*>;

std::vector<std::string_view> signpostNames(const Trace& trace)
{
    std::set<std::string_view> names;
    for (const Source& source : trace.sources()) {
        for (const Signpost& signpost : source.signposts) {
            if (signpost.occurrence == 0) {
                names.insert(source.strings[signpost.name]);
            }
        }
    }
    return {names.begin(), names.end()};
}

std::optional<SignpostChoice> parseChoice(std::string_view text, const Trace& trace)
{
    if (text.empty()) {
        return std::nullopt;
    }
    const std::vector<std::string_view> names = signpostNames(trace);
    SignpostChoice choice{.name = text};
    // A name may itself end in "@2", so the whole text is tried first.
    const std::size_t at = text.rfind('@');
    if (at != std::string_view::npos && !std::ranges::binary_search(names, text)) {
        const std::string_view suffix = text.substr(at + 1);
        if (suffix == "all" || parseInteger(suffix)) {
            choice = {text.substr(0, at), parseInteger(suffix), suffix == "all"};
        }
    }
    if (!std::ranges::binary_search(names, choice.name)) {
        throw UsageError(fmt::format("no signpost \"{}\" in {}. {}", choice.name, trace.name(),
            names.empty() ? "It has no signposts."
                          : fmt::format("The nearest are {}.", nearestNames(choice.name, names))));
    }
    return choice;
}

/// The chosen occurrence, or all of that name if none is chosen.
Signposts candidates(const Source& source, const SignpostChoice& choice)
{
    Signposts named;
    for (const Signpost& signpost : source.signposts) {
        const bool isOtherDevice = choice.device && signpost.device && signpost.device != choice.device;
        if (!isOtherDevice && source.strings[signpost.name] == choice.name) {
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

/// A null end is open.
Window windowBetween(const Source& source, const Signpost* start, const Signpost* stop)
{
    Window window{source.firstRecordedLaunch, static_cast<LaunchIndex>(source.launches.size()),
        {Picoseconds::zero(), source.span.valueOr({})}};
    if (start != nullptr) {
        window.beginOrder = start->begin.order;
        window.firstLaunch = start->begin.nextLaunch;
        window.time.begin = start->begin.time.valueOr(window.time.begin);
    }
    if (stop != nullptr) {
        window.endOrder = stop->end.order;
        window.endLaunch = std::max(window.firstLaunch, stop->end.nextLaunch);
        window.time.end = std::max(window.time.begin, stop->end.time.valueOr(window.time.end));
    }
    return window;
}

/// `window` begins no earlier than those in `windows`.
void unite(Windows& windows, const Window& window)
{
    if (windows.empty() || window.beginOrder >= windows.back().endOrder) {
        // A device's ranges go by its own time, so two can share a stretch of the issue order.
        const LaunchIndex taken = windows.empty() ? 0 : windows.back().endLaunch;
        windows.push_back(window);
        windows.back().firstLaunch = std::max(window.firstLaunch, taken);
        windows.back().endLaunch = std::max(window.endLaunch, taken);
        return;
    }
    windows.back().endOrder = std::max(windows.back().endOrder, window.endOrder);
    windows.back().endLaunch = std::max(windows.back().endLaunch, window.endLaunch);
    windows.back().time.end = std::max(windows.back().time.end, window.time.end);
}

Windows windowsBetween(
    const Source& source, const SignpostChoice& start, const SignpostChoice& stop, Diagnostics& diagnostics)
{
    Signposts starts = candidates(source, start);
    if (!start.isAll && !stop.isAll) {
        starts.resize(1);
    }
    const Signposts stops = candidates(source, stop);
    Windows windows;
    auto next = stops.begin();
    for (const Signpost* from : starts) {
        next = std::find_if(next, stops.end(), [from](const Signpost* to) { return follows(*to, *from); });
        if (next != stops.end()) {
            unite(windows, windowBetween(source, from, *next));
        } else if (windows.empty()) {
            throw UsageError(fmt::format("no signpost \"{}\"{} follows \"{}@{}\" in {}. Choose a later stop or an "
                                         "earlier start.",
                stop.name, stop.occurrence ? fmt::format(" number {}", *stop.occurrence) : "", start.name,
                from->occurrence, source.name));
        } else {
            diagnostics.count(startWithoutStop);
        }
    }
    return windows;
}

Windows windowsWithin(const Source& source, const SignpostChoice& within)
{
    Windows windows;
    for (const Signpost* signpost : candidates(source, within)) {
        if (signpost->isRange) {
            unite(windows, windowBetween(source, signpost, signpost));
        }
    }
    if (windows.empty()) {
        throw UsageError(
            fmt::format("\"{}\" in {} is a point, and nothing lies within it. Use it as a start or a stop.",
                within.name, source.name));
    }
    return windows;
}

Windows intersection(const Windows& left, const Windows& right)
{
    Windows both;
    for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
        const Window window{std::max(a->firstLaunch, b->firstLaunch), std::min(a->endLaunch, b->endLaunch),
            {std::max(a->time.begin, b->time.begin), std::min(a->time.end, b->time.end)},
            std::max(a->beginOrder, b->beginOrder), std::min(a->endOrder, b->endOrder)};
        if (window.beginOrder < window.endOrder) {
            both.push_back(window);
        }
        ++(a->endOrder < b->endOrder ? a : b);
    }
    return both;
}

struct WindowChoices {
    std::optional<SignpostChoice> start;
    std::optional<SignpostChoice> stop;
    std::optional<SignpostChoice> within;
};

Windows windowsOf(const Source& source, const WindowChoices& choices, Diagnostics& diagnostics)
{
    Windows windows{windowBetween(source, nullptr, nullptr)};
    if (choices.start && choices.stop) {
        windows = windowsBetween(source, *choices.start, *choices.stop, diagnostics);
    } else if (choices.start) {
        windows = {windowBetween(source, candidates(source, *choices.start).front(), nullptr)};
    } else if (choices.stop) {
        const Signposts stops = candidates(source, *choices.stop);
        windows = {windowBetween(source, nullptr, choices.stop->isAll ? stops.back() : stops.front())};
    } else if (!choices.within) {
        windows.front().firstLaunch = 0;
    }
    return choices.within ? intersection(windows, windowsWithin(source, *choices.within)) : windows;
}

bool namesDeviceSignpost(const Source& source, const WindowChoices& choices)
{
    return std::ranges::any_of(source.signposts, [&](const Signpost& signpost) {
        const auto namesIt = [&](const std::optional<SignpostChoice>& choice) {
            return choice && choice->name == source.strings[signpost.name];
        };
        return signpost.device && (namesIt(choices.start) || namesIt(choices.stop) || namesIt(choices.within));
    });
}

Windows windowsByDevice(const Source& source, WindowChoices choices, Diagnostics& diagnostics)
{
    Windows all;
    std::vector<std::int64_t> lacking;
    std::string failure;
    for (const std::int64_t device : deviceNumbers(source)) {
        for (std::optional<SignpostChoice>* choice : {&choices.start, &choices.stop, &choices.within}) {
            if (*choice) {
                (*choice)->device = device;
            }
        }
        try {
            for (const Window& window : windowsOf(source, choices, diagnostics)) {
                all.emplace_back(window).device = device;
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

} // namespace

std::vector<Windows> resolveWindows(const Trace& trace, const Scope& scope, Diagnostics& diagnostics)
{
    const WindowChoices choices{
        parseChoice(scope.start, trace), parseChoice(scope.stop, trace), parseChoice(scope.within, trace)};
    std::vector<Windows> all(trace.sourceCount());
    std::vector<std::string> failures;
    bool someResolved = false;
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        const bool onlyDraws = source.launches.empty() && trace.launchCount() > 0;
        if (!scope.keepsRank(source.rank) || onlyDraws) {
            continue;
        }
        try {
            all[index] = namesDeviceSignpost(source, choices) ? windowsByDevice(source, choices, diagnostics)
                                                              : windowsOf(source, choices, diagnostics);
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
    // Signposts lie in one vector, so their addresses break a tie in time.
    return stop.end.order > start.begin.order || (stop.end.order == start.begin.order && &stop > &start);
}

std::string signpostReference(const Trace& trace, SignpostRef signpost)
{
    const Signpost& found = trace.signpost(signpost);
    return fmt::format("{}@{}", trace.source(signpost.source).strings[found.name], found.occurrence);
}

Picoseconds assumedEnd(const Source& source, const Signpost& signpost)
{
    if (signpost.end.time || !signpost.begin.time) {
        return signpost.end.time.valueOr({});
    }
    Picoseconds end = std::max(source.span.valueOr({}), *signpost.begin.time);
    for (const Signpost& other : source.signposts) {
        if (signpost.step && other.step && other.begin.time && *other.begin.time > *signpost.begin.time) {
            end = std::min(end, *other.begin.time);
        }
    }
    return end;
}

} // namespace kernlane

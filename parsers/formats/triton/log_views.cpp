#include "parsers/formats/triton/log_views.h"

#include "model/base/text.h"
#include "model/trace/lanes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace kernlane::triton {
namespace {

void fillOccurrencesFromRanges(LogEvents& events)
{
    std::map<StringId, std::vector<LaunchIndex>> launchesOfHash;
    for (LaunchIndex index = 0; !events.places.empty() && index < events.source.launches.size(); ++index) {
        launchesOfHash[events.source.launches[index].hash].push_back(index);
    }
    for (const PlacesInRun& places : events.places) {
        const std::vector<LaunchIndex>& launches = launchesOfHash[places.hash];
        auto next = launches.begin();
        for (const auto& [first, last] : places.ranges) {
            for (std::int64_t before = first - 1; before < last && next != launches.end(); ++before, ++next) {
                events.extras[*next].occurrence = events.extras[*next].occurrence.valueOr(before + 1);
            }
        }
    }
}

std::vector<LaunchIndex> runOrder(LogEvents& events)
{
    fillOccurrencesFromRanges(events);
    std::vector<LaunchIndex> order(events.source.launches.size());
    std::iota(order.begin(), order.end(), 0U);
    const auto occurrenceOf = [&](LaunchIndex index) { return events.extras[index].occurrence; };
    if (std::ranges::all_of(order, [&](LaunchIndex index) { return static_cast<bool>(occurrenceOf(index)); })) {
        std::ranges::stable_sort(order, {}, occurrenceOf);
    }
    return order;
}

SliceId addMark(Source& source, std::size_t place, TrackId track, StringId name, Maybe<RecordId> record)
{
    Slice slice{.start = ordinalStep * static_cast<std::int64_t>(place),
        .duration = ordinalStep,
        .name = name,
        .record = record,
        .form = SliceForm::UnknownDuration};
    slice.track = track % mostTracks;
    return source.slices.add(slice);
}

/// "16, 32" for a setting with these values; empty if it has only one.
std::string valuesText(const std::vector<std::string_view>& values)
{
    constexpr std::size_t shown = 8;
    if (values.size() < 2) {
        return {};
    }
    const std::string more = values.size() > shown ? fmt::format(" and {} more", countText(values.size() - shown)) : "";
    return fmt::format("{}{}", fmt::join(std::span(values).first(std::min(shown, values.size())), "  |  "), more);
}

std::vector<std::pair<std::string, std::string>> differencesAmong(
    const std::set<StringId>& signatures, const StringPool& texts)
{
    std::vector<std::string_view> names;
    std::map<std::string_view, std::vector<std::string_view>> values;
    std::set<std::string_view> seenLines;
    for (const StringId signature : signatures) {
        for (const std::string_view line : split(texts[signature], '\n')) {
            if (line.empty() || !seenLines.insert(line).second) {
                continue;
            }
            const std::string_view name = line.substr(0, line.find('\t'));
            if (!values.contains(name)) {
                names.push_back(name);
            }
            values[name].push_back(line.substr(name.size() + 1));
        }
    }
    std::vector<std::pair<std::string, std::string>> differences;
    for (const std::string_view name : names) {
        if (std::string text = valuesText(values[name]); !text.empty()) {
            differences.emplace_back(name, std::move(text));
        }
    }
    return differences;
}

} // namespace

void drawInRunOrder(LogEvents& events, unsigned threads)
{
    Source& source = events.source;
    source.isOrdinal = true;
    source.tracks.push_back({.name = "Compilations"});
    std::map<std::pair<std::string_view, bool>, TrackId> tracks;
    std::map<StringId, std::size_t> firstPlaces;
    std::size_t place = 0;
    for (const LaunchIndex index : runOrder(events)) {
        Launch& launch = source.launches.whole()[index];
        const std::string_view kernel = source.strings[launch.kernel];
        const auto [track, isNew]
            = tracks.try_emplace({kernel, isTrial(launch)}, static_cast<TrackId>(source.tracks.size()));
        if (isNew) {
            source.tracks.push_back({.name = fmt::format("{}{}", kernel, isTrial(launch) ? " (trials)" : "")});
        }
        firstPlaces.try_emplace(launch.hash, place);
        launch.slice = addMark(source, place++, track->second, launch.kernel, launch.record);
    }
    for (const Compilation& compilation : events.compilations) {
        // At its first launch; those that were never launched come last.
        const auto first = firstPlaces.find(compilation.hash);
        addMark(
            source, first != firstPlaces.end() ? first->second : place++, 0, compilation.kernel, compilation.record);
        source.compilations.try_emplace(compilation.hash, compilation.record);
    }

    TrackGroup& group
        = source.trackGroups.emplace_back(TrackGroup{"In the order of the run; the log has no times", true, {0}});
    for (const auto& [key, track] : tracks) {
        group.tracks.push_back(track);
    }
    arrangeLanes(source, threads);
}

void describeDifferences(LogEvents& events)
{
    std::map<StringId, std::set<StringId>> signaturesOfKernel;
    for (LaunchIndex index = 0; index < events.source.launches.size(); ++index) {
        signaturesOfKernel[events.source.launches[index].kernel].insert(events.extras[index].signature);
    }
    for (const auto& [kernel, signatures] : signaturesOfKernel) {
        events.source.launchDifferences[kernel] = differencesAmong(signatures, events.signatures);
    }
}

} // namespace kernlane::triton

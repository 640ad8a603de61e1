#include "parsers/formats/triton/log_events.h"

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
    for (LaunchIndex index = 0; !events.occurrences.empty() && index < events.source.launches.size(); ++index) {
        launchesOfHash[events.source.launches[index].hash].push_back(index);
    }
    for (const OccurrenceRanges& occurrences : events.occurrences) {
        const std::vector<LaunchIndex>& launches = launchesOfHash[occurrences.hash];
        auto next = launches.begin();
        for (const auto& [first, last] : occurrences.ranges) {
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

SliceId addMark(Source& source, std::size_t position, TrackId track, StringId name, Maybe<RecordId> record)
{
    Slice slice{.start = ordinalStep * static_cast<std::int64_t>(position),
        .duration = ordinalStep,
        .name = name,
        .record = record,
        .form = SliceForm::UnknownDuration};
    slice.track = track % mostTracks;
    return source.slices.add(slice);
}

TritonLog::Differences differencesAmong(const std::set<StringId>& signatures, const StringPool& texts)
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
    TritonLog::Differences differences;
    for (const std::string_view name : names) {
        if (const std::span<const std::string_view> all = values[name]; all.size() > 1) {
            const std::size_t shown = std::min<std::size_t>(all.size(), 8);
            const std::string more = all.size() > shown ? " and " + countText(all.size() - shown) + " more" : "";
            differences.emplace_back(name, fmt::format("{}{}", fmt::join(all.first(shown), "  |  "), more));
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
    std::map<StringId, std::size_t> firstPositions;
    std::size_t position = 0;
    for (const LaunchIndex index : runOrder(events)) {
        Launch& launch = source.launches.whole()[index];
        const std::string_view kernel = source.strings[launch.kernel];
        const bool isTrial = source.launchValue(index, autotuneColumn) != ColumnValue();
        const auto [track, isNew] = tracks.try_emplace({kernel, isTrial}, static_cast<TrackId>(source.tracks.size()));
        if (isNew) {
            source.tracks.push_back({.name = fmt::format("{}{}", kernel, isTrial ? " (trials)" : "")});
        }
        firstPositions.try_emplace(launch.hash, position);
        launch.slice = addMark(source, position++, track->second, launch.kernel, launch.record);
    }
    for (const Compilation& compilation : events.compilations) {
        // A compilation is drawn at its first launch, or after all launches if its kernel was never launched.
        const auto first = firstPositions.find(compilation.hash);
        addMark(source, first != firstPositions.end() ? first->second : position++, 0, compilation.kernel,
            compilation.record);
        source.attachments.edit<TritonLog>().compilations.try_emplace(compilation.hash, compilation.record);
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
        events.source.attachments.edit<TritonLog>().differences[kernel]
            = differencesAmong(signatures, events.signatures);
    }
}

} // namespace kernlane::triton

#include "parsers/formats/chrome/merged_ranks.h"

#include "model/base/text.h"
#include "parsers/assembly/process_split.h"
#include "parsers/formats/chrome/dialect.h"

#include <set>

namespace kernlane::chrome {
namespace {

/// Empty if the process id has none.
std::string_view rankLabelOf(std::string_view process)
{
    if (process.starts_with('[')) {
        const std::size_t end = process.find("] ");
        return end != std::string_view::npos ? process.substr(0, end + 1) : "";
    }
    const std::size_t number = process.find_first_not_of(" _-", 4);
    if (!equalIgnoringCase(process.substr(0, 4), "rank") || number == std::string_view::npos
        || !isDigit(process[number])) {
        return {};
    }
    return process.substr(0, process.find_first_not_of("0123456789", number));
}

/// SGLang's TP number counts the ranks of a pipeline stage, and its DP and EP numbers are parts of those. Replicas
/// that repeat the TP numbers give the same rank twice.
Maybe<std::int64_t> rankInLabel(std::string_view label, std::int64_t stageSize)
{
    if (const Maybe<std::int64_t> tensor = numberBehind(label, "TP")) {
        return *tensor + stageSize * numberBehind(label, "PP").valueOr(0);
    }
    const std::size_t digits = label.find_first_of("0123456789");
    return digits != std::string_view::npos ? numberBehind(label.substr(digits), "") : std::nullopt;
}

RecordedRanks ranksOfLabels(const EventSet& events)
{
    std::set<std::string_view> labels;
    std::int64_t stageSize = 1;
    for (TrackId track = 0; track < events.tracks.size(); ++track) {
        const std::string_view label = rankLabelOf(events.strings[events.tracks.key(track).process]);
        labels.insert(label);
        stageSize = std::max(stageSize, numberBehind(label, "TP").valueOr(0) + 1);
    }
    RecordedRanks ranks;
    for (const std::string_view label : labels) {
        if (const Maybe<std::int64_t> rank = rankInLabel(label, stageSize)) {
            ranks.emplace(label, *rank);
        }
    }
    return ranks;
}

} // namespace

bool labelMergedRanks(EventSet& events)
{
    std::map<StringId, std::string_view> labels;
    std::set<std::string_view> distinct;
    for (TrackId track = 0; track < events.tracks.size(); ++track) {
        const StringId process = events.tracks.key(track).process;
        if (const std::string_view label = rankLabelOf(events.strings[process]); !label.empty()) {
            labels[process] = label;
            distinct.insert(label);
        }
    }
    if (distinct.size() < 2 || events.deviceEvents.empty()) {
        return false;
    }
    for (const auto& [process, label] : labels) {
        events.tracks.setLabel({TrackLabel::Field::Owner, process, {}, events.strings.intern(label)});
    }
    return true;
}

std::vector<Source> assembleMergedRanks(EventSet events, const ReadOptions& options)
{
    const RecordedRanks ranks = ranksOfLabels(events);
    std::vector<Source> sources = assembleProcesses(std::move(events), {formatNames::chromeJson}, options, ranks);
    for (Source& source : sources) {
        // As in the ranks' own files, a grid does not stand in for a shape that was not recorded.
        source.gridShapes.clear();
    }
    return sources;
}

} // namespace kernlane::chrome

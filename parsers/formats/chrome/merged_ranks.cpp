#include "parsers/formats/chrome/merged_ranks.h"

#include "model/base/text.h"
#include "parsers/assembly/process_split.h"

#include <set>

namespace kernlane::chrome {
namespace {

/// Empty if the process id has no rank label.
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

/// SGLang's TP number is the rank within a pipeline stage, and its DP and EP numbers subdivide the TP ranks. Replicas
/// that repeat the TP numbers give the same rank twice.
Maybe<std::int64_t> rankInLabel(std::string_view label, std::int64_t stageSize)
{
    if (const Maybe<std::int64_t> tensor = numberAfter(label, "TP")) {
        return *tensor + stageSize * numberAfter(label, "PP").valueOr(0);
    }
    const std::size_t digits = label.find_first_of("0123456789");
    return digits != std::string_view::npos ? numberAfter(label.substr(digits), "") : std::nullopt;
}

} // namespace

std::vector<Source> assembleMergedRanks(EventSet& events, const Assembly& how, const ReadOptions& options)
{
    std::map<std::string_view, std::set<StringId>> processesByLabel;
    std::int64_t stageSize = 1;
    for (TrackId track = 0; track < events.tracks.size(); ++track) {
        const StringId process = events.tracks.key(track).process;
        if (const std::string_view label = rankLabelOf(events.strings[process]); !label.empty()) {
            processesByLabel[label].insert(process);
            stageSize = std::max(stageSize, numberAfter(label, "TP").valueOr(0) + 1);
        }
    }
    if (processesByLabel.size() < 2 || events.deviceEvents.empty()) {
        return {};
    }
    RecordedRanks ranks;
    for (const auto& [label, processes] : processesByLabel) {
        for (const StringId process : processes) {
            events.tracks.setLabel({TrackLabel::Field::Owner, process, {}, events.strings.intern(label)});
        }
        if (const Maybe<std::int64_t> rank = rankInLabel(label, stageSize)) {
            ranks.emplace(label, *rank);
        }
    }
    std::vector<Source> sources = assembleProcesses(std::move(events), how, options, ranks);
    for (Source& source : sources) {
        // As in the ranks' own files, a grid does not stand in for a shape that was not recorded.
        source.gridShapes.clear();
    }
    return sources;
}

} // namespace kernlane::chrome

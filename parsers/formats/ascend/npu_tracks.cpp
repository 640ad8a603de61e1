#include "parsers/formats/ascend/npu_tracks.h"

#include "model/trace/lanes.h"

#include <fmt/core.h>

namespace kernlane::ascend {
namespace {

std::string npuTrackName(const NpuTrack& track)
{
    const auto& [hostGroup, device, isCollectives, number] = track;
    if (!hostGroup.empty()) {
        // The upper half of a globalTid is the process.
        return number ? fmt::format("Thread {}", static_cast<std::uint32_t>(*number)) : std::string(hostGroup);
    }
    if (isCollectives) {
        return "Communication";
    }
    return number ? fmt::format("Stream {}", *number) : "No stream";
}

} // namespace

void buildTracks(Source& source, const std::map<NpuTrack, TrackId>& tracks, unsigned threads)
{
    source.tracks.resize(tracks.size());
    for (const auto& [key, track] : tracks) {
        const std::string device = key.device ? fmt::format("NPU {}", *key.device) : "NPU";
        const std::string group(key.hostGroup.empty() ? device : key.hostGroup);
        if (source.trackGroups.empty() || source.trackGroups.back().name != group) {
            source.trackGroups.push_back({.name = group, .isDevice = key.hostGroup.empty()});
        }
        source.trackGroups.back().tracks.push_back(track);
        source.tracks[track].name = npuTrackName(key);
    }
    arrangeLanes(source, threads);
}

} // namespace kernlane::ascend

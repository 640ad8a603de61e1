#pragma once

#include "parsers/assembly/event_set.h"

#include <unordered_map>

namespace kernlane::perfetto {

/// A trace's tracks by their uuids. A descriptor can follow its track's events, so until `assignTracks` a TrackId is
/// only the order in which the track was first seen.
class TrackTree {
public:
    struct Counter {
        double unit = 1;
        /// Each value is a delta from the previous value.
        bool isIncremental = false;
    };

    /// Throws InputError past `mostTracks`.
    TrackId idOf(std::uint64_t uuid);
    /// `descriptor` is a TrackDescriptor message. Throws protozero::exception.
    void describe(std::string_view descriptor);
    [[nodiscard]] const Counter& counter(TrackId track) const { return m_nodes[track].counter; }

    /// Fills `events.tracks`, and gives the events their final track ids. Tracks with the same name and parent are
    /// merged, as in Perfetto's viewer, and launches move to their device's group.
    void assignTracks(EventSet& events) const;

private:
    struct Node {
        std::uint64_t uuid = 0;
        /// 0 for none.
        std::uint64_t parent = 0;
        std::string name;
        /// Known for the track of a process or a thread.
        Maybe<std::int64_t> pid;
        Maybe<std::int64_t> tid;
        std::string processName;
        Counter counter;
    };

    [[nodiscard]] TrackKey keyOf(TrackId track, TrackKind kind, EventSet& events) const;

    std::vector<Node> m_nodes;
    std::unordered_map<std::uint64_t, TrackId> m_ids;
};

} // namespace kernlane::perfetto

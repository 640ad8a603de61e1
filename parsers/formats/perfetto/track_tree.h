#pragma once

#include "parsers/assembly/event_set.h"

#include <unordered_map>

namespace kernlane::perfetto {

/// A trace's tracks by their uuids. Until `place`, a TrackId is only the order in which they were first seen, since a
/// descriptor can follow its track's events.
class TrackTree {
public:
    struct Counter {
        double unit = 1;
        /// Each value counts from the one before.
        bool isIncremental = false;
    };

    /// Throws InputError past `mostTracks`.
    TrackId idOf(std::uint64_t uuid);
    /// A TrackDescriptor message. Throws protozero::exception.
    void describe(std::string_view descriptor);
    [[nodiscard]] const Counter& counter(TrackId track) const { return m_nodes[track].counter; }

    /// Fills `events.tracks`, and moves the events onto those. Tracks of one name and parent become one, as in
    /// Perfetto's viewer, and those with launches go to their device.
    void place(EventSet& events) const;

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

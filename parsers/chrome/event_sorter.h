#pragma once

#include "parsers/assembly/event_set.h"

namespace kernlane::chrome {

/// The fields of one event that mean something to us, as text that lasts until the parser's next run.
struct JsonEvent {
    std::string_view phase;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view time;
    std::string_view duration;
    std::string_view id;
    std::string_view bindingPoint;
    std::string_view bindId;
    std::string_view flowIn;
    std::string_view flowOut;
    bool isLocalId = false;
    bool isEmpty = true;

    /// The whole `args` object, followed by what was picked from it.
    std::string_view arguments;
    std::string_view correlation;
    std::string_view device;
    std::string_view stream;
    std::string_view grid;
    std::string_view block;
    std::string_view inputDims;
    std::string_view inputTypes;
    std::string_view metadataValue;
    /// Set by any argument that only the TensorCast simulator writes.
    std::string_view simulation;
};

/// Files each event in an EventSet by what it means.
class EventSorter {
public:
    explicit EventSorter(EventSet& events)
        : m_events(events)
    {
    }

    /// `offset` is the event's place in the file.
    void add(const JsonEvent& event, std::uint64_t offset);

private:
    /// Neighbouring events mostly share these, which spares looking them up.
    struct Recent {
        StringId process{};
        StringId thread{};
        Maybe<TrackId> track;
        StringId category{};
        Role role = Role::Other;
    };

    void addTimed(const JsonEvent& event, Nanoseconds time, std::uint64_t offset);
    void addComplete(const JsonEvent& event, Maybe<Nanoseconds> time, Place place);
    SliceId addSlice(const JsonEvent& event, RawSlice slice, TrackId track);
    void addFlowPoint(const JsonEvent& event, Nanoseconds time);
    void addCounter(const JsonEvent& event, Nanoseconds time, Place place);
    void addLabel(const JsonEvent& event);
    Maybe<RecordId> recordOf(const JsonEvent& event);
    TrackId threadTrack(const JsonEvent& event);
    TrackId asyncTrack(const JsonEvent& event);

    EventSet& m_events;
    Recent m_recent;
};

} // namespace kernlane::chrome

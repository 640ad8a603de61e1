#pragma once

#include "model/trace/record_store.h"
#include "parsers/formats/xspace/wire.h"

namespace kernlane::xspace {

/// The decoded events of one piece of a line. Decoding needs only the plane's dictionary, so it runs on all threads.
struct EventBatch {
    struct Entry {
        std::string_view bytes;
        EventHead head;
        /// In `records`. Unknown for an event that is sure to have no arguments.
        Maybe<RecordId> record;
        /// The event's part of `stats` begins where that of the event before it ends.
        std::uint32_t statsEnd = 0;
        bool hasStats = false;
        bool isDamaged = false;
    };

    std::vector<Entry> events;
    /// Only the stats that the rules read.
    std::vector<std::pair<Stat, StatValue>> stats;
    /// Each record is `recordPrefix` and then the event's key and stats. Its times would hardly compress.
    RecordStore records;

    /// Replaces the batch with the events of `piece`, which is one of `Line::pieces`.
    void decode(std::string_view piece, const Dictionary& dictionary, std::string_view recordPrefix);
};

} // namespace kernlane::xspace

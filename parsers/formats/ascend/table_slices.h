#pragma once

#include "model/trace/source.h"
#include "parsers/sqlite/database_file.h"

namespace kernlane::ascend {

/// Draws the rows of a profile's database: it makes the slices and the tracks of a Source.
class TableSlices {
public:
    /// The columns that every table of events has.
    struct Times {
        explicit Times(const TableScan& table);

        TableScan::Column start;
        TableScan::Column end;
    };

    explicit TableSlices(Source& source)
        : m_source(source)
    {
    }

    TrackId stream(Maybe<std::int64_t> device, Maybe<std::int64_t> stream);
    TrackId collectives(Maybe<std::int64_t> device);
    /// `group` is a literal.
    TrackId thread(std::string_view group, Maybe<std::int64_t> globalTid);

    /// Adds the table's current row. The slice has no start until `finish`.
    SliceId add(TableScan& table, const Times& times, std::string_view name, TrackId track,
        SliceForm form = SliceForm::Complete);
    /// Sets the origin and the starts, names the tracks and fills their lanes.
    void finish(unsigned threads);

private:
    /// In the order in which tracks are shown.
    struct Key {
        /// Empty for a device.
        std::string_view hostGroup;
        Maybe<std::int64_t> device;
        bool isCollectives = false;
        /// The stream or the thread.
        Maybe<std::int64_t> number;

        auto operator<=>(const Key&) const = default;
        [[nodiscard]] std::string groupName() const;
        [[nodiscard]] std::string trackName() const;
    };

    TrackId trackOf(const Key& key);

    Source& m_source;
    std::map<Key, TrackId> m_tracks;
    /// Parallel to the slices.
    BlockVector<Maybe<Nanoseconds>> m_starts;
};

} // namespace kernlane::ascend

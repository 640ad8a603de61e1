#include "parsers/formats/ascend/table_slices.h"

#include "model/trace/lanes.h"
#include "model/trace/origin.h"
#include "parsers/format.h"

#include <fmt/core.h>

namespace kernlane::ascend {
namespace {

constexpr NoticeKind unplacedRow{Severity::Warning, "rows with no usable start, which are not drawn"};
constexpr NoticeKind untimedRow{Severity::Warning, "rows with no usable duration, counted without a time"};

Maybe<Nanoseconds> timeIn(TableScan& table, TableScan::Column column)
{
    const Maybe<std::int64_t> count = table.number(column);
    return count ? Nanoseconds(*count) : Maybe<Nanoseconds>();
}

} // namespace

TableSlices::Times::Times(const TableScan& table)
    : start(table.require({"startNs"}))
    , end(table.require({"endNs"}))
{
}

std::string TableSlices::Key::groupName() const
{
    if (!hostGroup.empty()) {
        return std::string(hostGroup);
    }
    return device ? fmt::format("NPU {}", *device) : "NPU";
}

std::string TableSlices::Key::trackName() const
{
    if (!hostGroup.empty()) {
        // The upper half of a globalTid is the process.
        return number ? fmt::format("Thread {}", static_cast<std::uint32_t>(*number)) : std::string(hostGroup);
    }
    if (isCollectives) {
        return "Communication";
    }
    return number ? fmt::format("Stream {}", *number) : "No stream";
}

TrackId TableSlices::stream(Maybe<std::int64_t> device, Maybe<std::int64_t> stream)
{
    return trackOf({.device = device, .number = stream});
}

TrackId TableSlices::collectives(Maybe<std::int64_t> device)
{
    return trackOf({.device = device, .isCollectives = true});
}

TrackId TableSlices::thread(std::string_view group, Maybe<std::int64_t> globalTid)
{
    return trackOf({.hostGroup = group, .number = globalTid});
}

TrackId TableSlices::trackOf(const Key& key)
{
    const auto [entry, isNew] = m_tracks.try_emplace(key, static_cast<TrackId>(m_tracks.size()));
    if (isNew) {
        requireRoomForTrack(entry->second);
    }
    return entry->second;
}

SliceId TableSlices::add(TableScan& table, const Times& times, std::string_view name, TrackId track, SliceForm form)
{
    const Maybe<Nanoseconds> start = timeIn(table, times.start);
    if (!start) {
        m_source.diagnostics.count(unplacedRow, table.place());
    }
    Slice slice{.name = m_source.strings.intern(name)};
    if (form == SliceForm::Complete) {
        const Maybe<Picoseconds> duration = sinceOrigin(start, timeIn(table, times.end));
        slice.duration = duration.valueOr({});
        if (!duration) {
            form = SliceForm::UnknownDuration;
            m_source.diagnostics.count(untimedRow, table.place());
        }
    }
    slice.track = track % mostTracks;
    slice.form = form;
    ++m_source.eventCount;
    m_starts.add(start);
    return m_source.slices.add(slice);
}

void TableSlices::finish(unsigned threads)
{
    m_source.origin = chooseOrigin([&](const auto& visit) {
        for (const Maybe<Nanoseconds> start : m_starts) {
            if (start) {
                visit(*start);
            }
        }
    });
    for (SliceId id = 0; id < m_source.slices.size(); ++id) {
        Slice& slice = m_source.slices[id];
        if (const Maybe<Picoseconds> start = sinceOrigin(m_source.origin, m_starts[id])) {
            slice.start = *start;
            continue;
        }
        slice.form = slice.isTimed() ? SliceForm::Unplaced : SliceForm::UnplacedAndUntimed;
        if (m_starts[id]) {
            m_source.diagnostics.count(strayTime);
        }
    }
    m_source.tracks.resize(m_tracks.size());
    for (const auto& [key, track] : m_tracks) {
        if (const std::string group = key.groupName();
            m_source.trackGroups.empty() || m_source.trackGroups.back().name != group) {
            m_source.trackGroups.push_back({.name = group, .isDevice = key.hostGroup.empty()});
        }
        m_source.trackGroups.back().tracks.push_back(track);
        m_source.tracks[track].name = key.trackName();
    }
    arrangeLanes(m_source, threads);
}

} // namespace kernlane::ascend

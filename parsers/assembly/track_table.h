#pragma once

#include "model/trace/source.h"

#include <map>

namespace kernlane {

enum class TrackKind : std::uint8_t { Thread, Async, Counter };

/// Ids are kept as text, since they can be numbers of any size or strings.
struct TrackKey {
    StringId process{};
    TrackKind kind = TrackKind::Thread;
    /// The thread's id, the async events' category or the counter's name.
    StringId part{};

    auto operator<=>(const TrackKey&) const = default;
};

/// What the file says of a process or a thread.
struct TrackLabel {
    /// The `Owner` of a device's tracks is the process that launched on them.
    enum class Field : std::uint8_t { Owner, ProcessName, ProcessLabels, ProcessOrder, ThreadName, ThreadOrder };

    Field field = Field::ProcessName;
    StringId process{};
    StringId thread{};
    StringId value{};
};

/// Numbers the tracks in order of first sight, and remembers what the file calls them.
class TrackTable {
public:
    /// Throws InputError past the limit.
    TrackId idOf(const TrackKey& key);
    void setLabel(const TrackLabel& label);
    /// Returns the ids here of the tracks of `later`, whose strings have these new ids.
    std::vector<TrackId> append(const TrackTable& later, const PerString<StringId>& newIds);

    /// Adds a track of `other` with its labels and its process's. `newId` gives the ids here of the strings there.
    TrackId adopt(const TrackTable& other, TrackId track, const std::function<StringId(StringId)>& newId);

    [[nodiscard]] const TrackKey& key(TrackId track) const { return m_keys[track]; }
    [[nodiscard]] std::size_t size() const { return m_keys.size(); }
    [[nodiscard]] StringId label(TrackLabel::Field field, StringId process, StringId thread = {}) const;

    /// Itself, if it has no `Owner`.
    [[nodiscard]] StringId ownerOf(StringId process) const;

    /// Names the Source's tracks and groups them by process: those with launches first, then as the file asks.
    void describe(Source& source) const;

    /// As `describe` gives them.
    [[nodiscard]] std::string trackName(TrackId track, const StringPool& strings) const;
    [[nodiscard]] std::string processName(StringId process, const StringPool& strings) const;

private:
    std::vector<TrackKey> m_keys;
    std::map<TrackKey, TrackId> m_ids;
    std::map<std::tuple<TrackLabel::Field, StringId, StringId>, StringId> m_labels;
};

} // namespace kernlane

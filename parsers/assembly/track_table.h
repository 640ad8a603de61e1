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

/// A name, label or sort order that the file gives to a process or a thread.
struct TrackLabel {
    /// The `Owner` of a device's tracks is the process that launched on them.
    enum class Field : std::uint8_t { Owner, ProcessName, ProcessLabels, ProcessOrder, ThreadName, ThreadOrder };

    Field field = Field::ProcessName;
    StringId process{};
    StringId thread{};
    StringId value{};
};

/// Numbers the tracks in order of first appearance, and stores their labels.
class TrackTable {
public:
    /// Throws InputError if a new track would exceed the track limit.
    TrackId idOf(const TrackKey& key);
    void setLabel(const TrackLabel& label);
    /// Merges `later` into this table, and returns the new id of each of its tracks. `newIds` maps its string ids.
    std::vector<TrackId> append(const TrackTable& later, const PerString<StringId>& newIds);

    /// Copies a track of `other` with its own and its process's labels. `newId` maps the string ids of `other`.
    TrackId adopt(const TrackTable& other, TrackId track, const std::function<StringId(StringId)>& newId);

    [[nodiscard]] const TrackKey& key(TrackId track) const { return m_keys[track]; }
    [[nodiscard]] std::size_t size() const { return m_keys.size(); }
    [[nodiscard]] StringId label(TrackLabel::Field field, StringId process, StringId thread = {}) const;

    /// Returns `process` itself if it has no `Owner` label.
    [[nodiscard]] StringId ownerOf(StringId process) const;

    /// Names the Source's tracks and groups them by process. Groups with launches come first, then the file's order.
    void describe(Source& source) const;

    /// These return the names that `describe` assigns.
    [[nodiscard]] std::string trackName(TrackId track, const StringPool& strings) const;
    [[nodiscard]] std::string processName(StringId process, const StringPool& strings) const;

private:
    std::vector<TrackKey> m_keys;
    std::map<TrackKey, TrackId> m_ids;
    std::map<std::tuple<TrackLabel::Field, StringId, StringId>, StringId> m_labels;
};

} // namespace kernlane

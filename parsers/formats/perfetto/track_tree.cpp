#include "parsers/formats/perfetto/track_tree.h"

#include "model/base/text.h"
#include "parsers/assembly/gpu_events.h"
#include "parsers/format.h"
#include "parsers/protobuf/fields.h"

#include <fmt/core.h>

#include <set>

namespace kernlane::perfetto {
namespace {

/// The counters that the SDK adds by itself have a type in place of a name.
TrackTree::Counter parseCounter(std::string_view descriptor, std::string& builtInName)
{
    if (const std::optional<std::uint64_t> type = findVarint(descriptor, 1)) {
        constexpr std::array names{"", "Thread time", "Thread instructions"};
        builtInName = names.at(*type < names.size() ? *type : 0);
    }
    return {.unit = static_cast<double>(std::max<std::int64_t>(1, findVarint<std::int64_t>(descriptor, 4).value_or(1))),
        .isIncremental = findVarint(descriptor, 5).value_or(0) != 0};
}

StringId processId(Maybe<std::int64_t> pid, StringPool& strings)
{
    return strings.intern(pid ? fmt::format("process {}", *pid) : "Global tracks");
}

} // namespace

TrackId TrackTree::idOf(std::uint64_t uuid)
{
    const auto [entry, isNew] = m_ids.try_emplace(uuid, static_cast<TrackId>(m_nodes.size()));
    if (isNew) {
        requireRoomForTrack(m_nodes.size());
        m_nodes.push_back({.uuid = uuid});
    }
    return entry->second;
}

void TrackTree::describe(std::string_view descriptor)
{
    Node node;
    std::string otherName;
    for (protozero::pbf_reader fields = messageIn(descriptor); fields.next();) {
        switch (fields.tag_and_type()) {
        case varintField(1):
            node.uuid = fields.get_uint64();
            break;
        case varintField(5):
            node.parent = fields.get_uint64();
            break;
        case bytesField(2):
        case bytesField(10):
        case bytesField(13):
            node.name = validUtf8(takeBytes(fields));
            break;
        case bytesField(3): {
            const std::string_view process = takeBytes(fields);
            node.pid = findVarint<std::int64_t>(process, 1);
            node.processName = validUtf8(findBytes(process, 6));
            break;
        }
        case bytesField(4): {
            const std::string_view thread = takeBytes(fields);
            node.pid = findVarint<std::int64_t>(thread, 1);
            node.tid = findVarint<std::int64_t>(thread, 2);
            otherName = validUtf8(findBytes(thread, 5));
            break;
        }
        case bytesField(8):
            node.counter = parseCounter(takeBytes(fields), otherName);
            break;
        default:
            fields.skip();
        }
    }
    // A writer repeats its descriptors, and not always with their names.
    Node& known = m_nodes[idOf(node.uuid)];
    node.name = node.name.empty() ? otherName : node.name;
    node.name = node.name.empty() ? known.name : node.name;
    node.processName = node.processName.empty() ? known.processName : node.processName;
    known = std::move(node);
}

TrackKey TrackTree::keyOf(TrackId track, TrackKind kind, EventSet& events) const
{
    // A damaged trace could have a cycle of parents.
    constexpr int deepestTrack = 16;
    const Node* node = &m_nodes[track];
    std::string path;
    const auto prepend
        = [&](const std::string& name) { path = name + (name.empty() || path.empty() ? "" : " / ") + path; };
    for (int depth = 0; depth < deepestTrack; ++depth) {
        if (node->tid) {
            prepend(fmt::format("{} {}", node->name.empty() ? "Thread" : node->name, *node->tid));
        } else if (!node->pid || depth == 0) {
            prepend(node->name);
        }
        const auto parent = node->pid || node->parent == 0 ? m_ids.end() : m_ids.find(node->parent);
        if (parent == m_ids.end()) {
            break;
        }
        node = &m_nodes[parent->second];
    }
    if (path.empty()) {
        path = kind == TrackKind::Counter ? fmt::format("Counter {}", m_nodes[track].uuid) : "Events";
    }
    const TrackKey key{processId(node->pid, events.strings), kind, events.strings.intern(path)};
    // Threads come first, by their ids.
    const std::int64_t order = m_nodes[track].tid.valueOr(std::numeric_limits<std::int64_t>::max());
    events.tracks.setLabel(
        {TrackLabel::Field::ThreadOrder, key.process, key.part, events.strings.intern(std::to_string(order))});
    return key;
}

void TrackTree::assignTracks(EventSet& events) const
{
    std::set<std::int64_t> pids;
    for (const Node& node : m_nodes) {
        if (node.pid) {
            pids.insert(*node.pid);
        }
        if (node.pid && !node.processName.empty()) {
            events.tracks.setLabel({TrackLabel::Field::ProcessName, processId(node.pid, events.strings), {},
                events.strings.intern(fmt::format("{} {}", node.processName, *node.pid))});
        }
    }
    if (pids.size() == 1) {
        events.tracks.setLabel({TrackLabel::Field::Owner, processId(std::nullopt, events.strings), {},
            processId(*pids.begin(), events.strings)});
    }
    std::map<std::tuple<TrackId, TrackKind, std::optional<Maybe<std::int64_t>>>, TrackId> finalIds;
    const auto finalTrack = [&](TrackId track, TrackKind kind, const DeviceEvent* launch) {
        const auto [entry, isNew]
            = finalIds.try_emplace({track, kind, launch != nullptr ? std::optional(launch->device) : std::nullopt});
        if (isNew) {
            TrackKey key = keyOf(track, kind, events);
            key.process = launch != nullptr ? addDeviceGroup(events, key.process, launch->device) : key.process;
            entry->second = events.tracks.idOf(key);
        }
        return entry->second;
    };

    std::size_t nextLaunch = 0;
    for (SliceId id = 0; id < events.slices.size(); ++id) {
        const bool isLaunch = nextLaunch < events.deviceEvents.size() && events.deviceEvents[nextLaunch].slice == id;
        RawSlice& slice = events.slices[id];
        const DeviceEvent* launch = isLaunch ? &events.deviceEvents[nextLaunch++] : nullptr;
        slice.track = finalTrack(slice.track, TrackKind::Thread, launch) % mostTracks;
    }
    for (FlowPoint& point : events.flowPoints) {
        point.track = point.slice ? TrackId{events.slices[*point.slice].track}
                                  : finalTrack(point.track, TrackKind::Thread, nullptr);
    }
    for (CounterPoint& point : events.counterPoints) {
        point.track = finalTrack(point.track, TrackKind::Counter, nullptr);
    }
}

} // namespace kernlane::perfetto

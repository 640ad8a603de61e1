#include "parsers/assembly/track_table.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "parsers/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

using LabelField = TrackLabel::Field;

/// A numeric id gets `noun` as a prefix. Any other id is used as the name.
std::string nameFromId(std::string_view noun, std::string_view id)
{
    return id.empty() || parseInteger(id) ? std::string(trimmed(fmt::format("{} {}", noun, id))) : std::string(id);
}

} // namespace

TrackId TrackTable::idOf(const TrackKey& key)
{
    const auto [entry, isNew] = m_ids.try_emplace(key, static_cast<TrackId>(m_keys.size()));
    if (isNew) {
        requireRoomForTrack(m_keys.size());
        m_keys.push_back(key);
    }
    return entry->second;
}

void TrackTable::setLabel(const TrackLabel& label)
{
    m_labels[{label.field, label.process, label.thread}] = label.value;
}

std::vector<TrackId> TrackTable::append(const TrackTable& later, const PerString<StringId>& newIds)
{
    std::vector<TrackId> ids;
    ids.reserve(later.m_keys.size());
    for (const TrackKey& key : later.m_keys) {
        ids.push_back(idOf({newIds[key.process], key.kind, newIds[key.part]}));
    }
    for (const auto& [key, value] : later.m_labels) {
        const auto& [field, process, thread] = key;
        setLabel({field, newIds[process], newIds[thread], newIds[value]});
    }
    return ids;
}

TrackId TrackTable::adopt(const TrackTable& other, TrackId track, const std::function<StringId(StringId)>& newId)
{
    using enum TrackLabel::Field;
    const TrackKey& key = other.key(track);
    for (const LabelField field : {Owner, ProcessName, ProcessLabels, ProcessOrder, ThreadName, ThreadOrder}) {
        const StringId thread = field >= ThreadName ? key.part : StringId::Empty;
        setLabel({field, newId(key.process), newId(thread), newId(other.label(field, key.process, thread))});
    }
    return idOf({newId(key.process), key.kind, newId(key.part)});
}

StringId TrackTable::label(TrackLabel::Field field, StringId process, StringId thread) const
{
    const auto found = m_labels.find({field, process, thread});
    return found != m_labels.end() ? found->second : StringId::Empty;
}

StringId TrackTable::ownerOf(StringId process) const
{
    const StringId owner = label(LabelField::Owner, process);
    return owner != StringId::Empty ? owner : process;
}

std::string TrackTable::trackName(TrackId track, const StringPool& strings) const
{
    const TrackKey& key = m_keys[track];
    if (key.kind == TrackKind::Async) {
        return std::string(trimmed(fmt::format("{} (async)", strings[key.part])));
    }
    if (key.kind == TrackKind::Counter) {
        return std::string(strings[key.part]);
    }
    const std::string_view name = trimmed(strings[label(LabelField::ThreadName, key.process, key.part)]);
    return name.empty() ? nameFromId("Thread", strings[key.part]) : std::string(name);
}

std::string TrackTable::processName(StringId process, const StringPool& strings) const
{
    const std::string_view given = trimmed(strings[label(LabelField::ProcessName, process)]);
    const std::string name = given.empty() ? nameFromId("Process", strings[process]) : std::string(given);
    const std::string_view labels = trimmed(strings[label(LabelField::ProcessLabels, process)]);
    return labels.empty() ? name : fmt::format("{} · {}", labels, name);
}

void TrackTable::describe(Source& source) const
{
    std::set<StringId> devices;
    std::vector<bool> hasLaunches(m_keys.size());
    for (std::size_t launch = 0; launch < source.launches.size(); ++launch) {
        if (const Maybe<SliceId> slice = source.launches.field(launch, &Launch::slice)) {
            hasLaunches[source.slices[*slice].track] = true;
        }
    }
    for (TrackId track = 0; track < m_keys.size(); ++track) {
        if (hasLaunches[track]) {
            devices.insert(m_keys[track].process);
        }
    }
    const auto numberIn = [&](StringId text) { return parseInteger(source.strings[text]); };
    const auto orderOf = [&](TrackId track) {
        const TrackKey& key = m_keys[track];
        return std::tuple(!devices.contains(key.process), !numberIn(key.process),
            numberIn(label(LabelField::ProcessOrder, key.process)).value_or(0), numberIn(key.process),
            source.strings[key.process], key.kind,
            numberIn(label(LabelField::ThreadOrder, key.process, key.part)).value_or(0), numberIn(key.part), track);
    };
    std::vector<decltype(orderOf(0))> order;
    order.reserve(m_keys.size());
    for (TrackId track = 0; track < m_keys.size(); ++track) {
        source.tracks[track].name = trackName(track, source.strings);
        order.push_back(orderOf(track));
    }
    std::ranges::sort(order);

    std::optional<StringId> process;
    for (const auto& entry : order) {
        const TrackId track = std::get<TrackId>(entry);
        if (process != m_keys[track].process) {
            process = m_keys[track].process;
            source.trackGroups.push_back({processName(*process, source.strings), devices.contains(*process)});
        }
        source.trackGroups.back().tracks.push_back(track);
    }
}

} // namespace kernlane

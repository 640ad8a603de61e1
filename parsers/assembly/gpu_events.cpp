#include "parsers/assembly/gpu_events.h"

#include "model/base/text.h"
#include "model/trace/origin.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

constexpr NoticeKind rowWithoutStart{Severity::Warning, "rows with no usable start, which are not drawn"};
constexpr NoticeKind rowWithoutEnd{Severity::Warning, "rows with no usable duration, counted without a time"};

} // namespace

RangeText::RangeText(std::string_view text)
    : name(text)
{
    for (const std::string_view suffix : {", seq = ", ", op_id = ", ", sizes = "}) {
        name = name.substr(0, name.find(suffix));
    }
    constexpr std::string_view sizesKey = ", sizes = ";
    if (const std::size_t key = text.find(sizesKey, name.size()); key != std::string_view::npos) {
        sizes = text.substr(key + sizesKey.size());
        sizes = sizes.substr(0, sizes.find(", input_op_ids = "));
    }
}

std::string sizesText(std::initializer_list<Maybe<std::int64_t>> sizes)
{
    std::string text;
    for (const Maybe<std::int64_t> size : sizes) {
        if (!size) {
            break;
        }
        text.append(text.empty() ? "" : ",").append(fmt::format_int(*size).c_str());
    }
    return text;
}

Maybe<std::int64_t> blocksOf(Maybe<std::int64_t> gridThreads, Maybe<std::int64_t> blockThreads)
{
    if (gridThreads.valueOr(-1) < 0 || blockThreads.valueOr(0) <= 0) {
        return std::nullopt;
    }
    return *gridThreads / *blockThreads + (*gridThreads % *blockThreads > 0 ? 1 : 0);
}

Maybe<std::int64_t> agentNumber(std::string_view agent)
{
    return wholeNumber(agent.substr(agent.find_last_of(" -") + 1));
}

bool isCopyToDevice(std::string_view name) { return name.ends_with("HOST_TO_DEVICE"); }

void GpuEvents::addLaunch(const GpuRow& row, DeviceEvent launch, std::string_view streamNoun, std::string_view category)
{
    launch.slice = addSlice(
        row, set.strings.intern(category), streamTrack(row.process, launch, streamNoun), SliceForm::Complete);
    launch.correlation = row.correlation;
    set.deviceEvents.add(launch);
}

void GpuEvents::addCall(const GpuRow& row, Maybe<std::int64_t> thread)
{
    const SliceId slice = addSlice(row, m_callCategory, threadTrack(row.process, thread), SliceForm::Complete);
    if (row.correlation) {
        set.hostCalls.add({*row.correlation, slice});
    }
}

void GpuEvents::addMark(const GpuRow& row, Maybe<std::int64_t> thread)
{
    addSlice(row, m_rangeCategory, threadTrack(row.process, thread), SliceForm::Instant);
}

void GpuEvents::addNestedRange(const GpuRow& row, std::int64_t thread, std::string_view sizes)
{
    set.hostOps.add({addRange(row, threadTrack(row.process, thread)), set.strings.intern(sizes)});
}

void GpuEvents::addFreeRange(const GpuRow& row)
{
    addRange(row, set.tracks.idOf({row.process, TrackKind::Async, set.strings.intern("Ranges")}));
}

void GpuEvents::nameProcess(StringId process, std::string_view name)
{
    set.tracks.setLabel({TrackLabel::Field::ProcessName, process, {}, set.strings.intern(name)});
}

void GpuEvents::nameThread(StringId process, std::int64_t thread, std::string_view name)
{
    set.tracks.setLabel({TrackLabel::Field::ThreadName, process, numberText(thread),
        set.strings.intern(fmt::format("{} {}", name, thread))});
}

StringId GpuEvents::numberText(Maybe<std::int64_t> number)
{
    return number ? set.strings.intern(fmt::format_int(*number).c_str()) : StringId::Empty;
}

SliceId GpuEvents::addSlice(const GpuRow& row, StringId category, TrackId track, SliceForm form)
{
    RawSlice slice{.start = asNanoseconds(row.startNs), .name = row.name, .category = category, .record = row.record};
    if (!row.startNs) {
        set.diagnostics.count(rowWithoutStart, row.position);
    }
    if (form == SliceForm::Complete) {
        const Maybe<Picoseconds> duration = sinceOrigin(slice.start, asNanoseconds(row.endNs));
        slice.duration = duration.valueOr({});
        if (!duration) {
            form = SliceForm::UnknownDuration;
            set.diagnostics.count(rowWithoutEnd, row.position);
        }
    }
    slice.track = track % mostTracks;
    slice.form = form;
    ++set.eventCount;
    return set.slices.add(slice);
}

SliceId GpuEvents::addRange(const GpuRow& row, TrackId track)
{
    if (row.endNs || !row.startNs) {
        return addSlice(row, m_rangeCategory, track, SliceForm::Complete);
    }
    const SliceId slice = addSlice(row, m_rangeCategory, track, SliceForm::Unfinished);
    set.spanEdges.add({.time = Nanoseconds(*row.startNs), .channel = slice, .begunSlice = slice});
    return slice;
}

TrackId GpuEvents::threadTrack(StringId process, Maybe<std::int64_t> thread)
{
    const auto [entry, isNew] = m_threads.try_emplace({process, thread});
    if (isNew) {
        entry->second = set.tracks.idOf({process, TrackKind::Thread, numberText(thread)});
    }
    return entry->second;
}

TrackId GpuEvents::streamTrack(StringId process, const DeviceEvent& launch, std::string_view noun)
{
    const auto [entry, isNew] = m_streams.try_emplace({process, launch.device, launch.stream, noun});
    if (isNew) {
        const StringId device = addDeviceGroup(set, process, launch.device);
        const StringId stream
            = set.strings.intern(launch.stream ? fmt::format("{} {}", noun, *launch.stream) : "No " + lowered(noun));
        set.tracks.setLabel({TrackLabel::Field::ThreadOrder, device, stream, numberText(launch.stream)});
        entry->second = set.tracks.idOf({device, TrackKind::Thread, stream});
    }
    return entry->second;
}

StringId addDeviceGroup(EventSet& events, StringId process, Maybe<std::int64_t> device)
{
    using enum TrackLabel::Field;
    const std::string name = device ? fmt::format("GPU {}", *device) : "GPU";
    const StringId group = events.strings.intern(fmt::format("{} on {}", events.strings[process], name));
    events.tracks.setLabel({Owner, group, {}, events.tracks.ownerOf(process)});
    events.tracks.setLabel({ProcessName, group, {}, events.strings.intern(name)});
    events.tracks.setLabel({ProcessOrder, group, {}, events.strings.intern(std::to_string(device.valueOr(0)))});
    return group;
}

} // namespace kernlane

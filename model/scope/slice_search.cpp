#include "model/scope/slice_search.h"

#include "model/base/errors.h"
#include "model/table/table_builder.h"
#include "model/table/text_filter.h"
#include "model/trace/arguments.h"
#include "model/trace/lanes.h"

#include <algorithm>

namespace kernlane {
namespace {

/// `flagsOf(source)` returns a flag for each slice of the Source, set if the slice matches.
template <class FlagsOf>
SliceMatchesPtr collectMatches(const TracePtr& trace, FlagsOf flagsOf)
{
    SliceMatches matches{trace};
    std::vector<std::pair<Picoseconds, SliceRef>> timed;
    for (std::uint32_t index = 0; index < trace->sourceCount(); ++index) {
        const std::vector<bool> flags = flagsOf(index);
        for (const Track& track : trace->source(index).tracks) {
            for (const Lane& lane : track.lanes) {
                Lane found;
                std::ranges::copy_if(lane, std::back_inserter(found), [&](SliceId id) { return flags[id]; });
                for (const SliceId id : found) {
                    timed.emplace_back(trace->timeOf({index, id}).begin, SliceRef{index, id});
                }
                if (!found.empty()) {
                    matches.lanes.emplace(&lane, std::move(found));
                }
            }
        }
    }
    std::ranges::sort(timed);
    std::ranges::transform(timed, std::back_inserter(matches.slices), [](const auto& entry) { return entry.second; });
    return std::make_shared<const SliceMatches>(std::move(matches));
}

} // namespace

SliceMatchesPtr searchSlices(
    const TracePtr& trace, std::string_view pattern, SearchIn where, const std::stop_token& stop)
{
    const TextFilter filter(pattern);
    const ArgumentReader arguments(*trace);
    return collectMatches(trace, [&](std::uint32_t index) {
        const Source& source = trace->source(index);
        PerString<std::optional<bool>> names(source.strings);
        std::vector<bool> flags(source.slices.size());
        for (SliceId id = 0; id < flags.size(); ++id) {
            throwIfStopped(stop);
            std::optional<bool>& isNamed = names[source.slices[id].name];
            isNamed = isNamed ? *isNamed : filter.matches(source.strings[source.slices[id].name]);
            flags[id] = *isNamed
                || (where == SearchIn::NamesAndArguments && filter.matches(arguments.of(SliceRef{index, id}).json()));
        }
        return flags;
    });
}

SliceMatchesPtr slicesAmong(const TracePtr& trace, std::span<const SliceRef> slices)
{
    return collectMatches(trace, [&](std::uint32_t index) {
        std::vector<bool> flags(trace->source(index).slices.size());
        for (const SliceRef ref : slices) {
            if (ref.source == index) {
                flags[ref.slice] = true;
            }
        }
        return flags;
    });
}

SliceMatchesPtr slicesOfKernel(const TracePtr& trace, std::string_view kernel, std::string_view shape)
{
    return collectMatches(trace, [&](std::uint32_t index) {
        const Source& source = trace->source(index);
        std::vector<bool> flags(source.slices.size());
        for (const Launch& launch : source.launches) {
            if (launch.slice && source.strings[launch.kernel] == kernel
                && (shape.empty() || source.strings[shapeOrGrid(source, launch)] == shape)) {
                flags[*launch.slice] = true;
            }
        }
        return flags;
    });
}

Table totalsWithin(const TracePtr& trace, TimeRange time, std::span<const TrackRef> tracks, const std::stop_token& stop)
{
    struct Total {
        std::string_view name;
        std::size_t events = 0;
        Maybe<Picoseconds> time;
    };
    std::map<std::string_view, Total> byName;
    std::map<std::pair<std::uint32_t, StringId>, Total*> byId;
    for (const auto [index, track] : tracks) {
        const Source& source = trace->source(index);
        const TimeRange own{time.begin - trace->offset(index), time.end - trace->offset(index)};
        for (const Lane& lane : source.tracks[track].lanes) {
            for (auto id = firstEndingFrom(source, lane, own.begin);
                id != lane.end() && source.slices[*id].start < own.end; ++id) {
                throwIfStopped(stop);
                const Slice& slice = source.slices[*id];
                Total*& total = byId[{index, slice.name}];
                total = total != nullptr
                    ? total
                    : &byName.try_emplace(source.strings[slice.name], source.strings[slice.name]).first->second;
                ++total->events;
                if (slice.isTimed()) {
                    total->time = checkedSum(
                        total->time.valueOr({}), std::min(slice.end(), own.end) - std::max(slice.start, own.begin));
                }
            }
        }
    }
    std::vector<Total> totals;
    std::ranges::transform(byName, std::back_inserter(totals), [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(totals, std::greater{}, &Total::time);

    TableBuilder table(std::move(totals), trace);
    table.add("name", "Name", ColumnType::KernelName, "The events' name",
        [](const Total& total) { return toCell(total.name); });
    table.add("events", "Events", ColumnType::Count, "The events that overlap the range",
        [](const Total& total) { return toCell(total.events); });
    table.add("total_ns", "Within the range", ColumnType::Duration,
        "The sum of what lies within the range; nested events each count",
        [](const Total& total) { return toCell(total.time); });
    return table.take();
}

} // namespace kernlane

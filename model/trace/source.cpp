#include "model/trace/source.h"

#include "model/base/searching.h"
#include "model/base/sorting.h"
#include "model/trace/message_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace kernlane {
namespace {

/// A launch with no time at all comes last.
Picoseconds issueTime(const Launch& launch) { return launch.issued.valueOr(launch.start.valueOr(Picoseconds::max())); }

/// `firstIssuedFrom`, for a result that is probably near `hint`.
LaunchIndex firstIssuedNear(const Source& source, LaunchIndex hint, Picoseconds time)
{
    return static_cast<LaunchIndex>(partitionPointNear(source.firstRecordedLaunch, source.launches.size(), hint,
        [&](std::size_t index) { return issueTime(source.launches[index]) < time; }));
}

/// Launches that differ only in a dropped column can then be packed together.
void eraseDroppedValues(Source& source)
{
    PerString<std::optional<StringId>> reduced(source.strings);
    std::vector<NamedValue> values(source.launchColumns.size());
    for (Launch& launch : source.launches.whole()) {
        std::optional<StringId>& id = reduced[launch.values];
        if (!id) {
            std::ranges::transform(source.launchColumns, values.begin(), [&](const ColumnKey& column) {
                return NamedValue{column.name, decodeValue(source.strings[launch.values], column)};
            });
            id = internValues(source.strings, values);
        }
        launch.values = *id;
    }
}

} // namespace

std::string_view kindName(LaunchKind kind)
{
    constexpr std::array<std::string_view, 3> names{"compute", "communication", "memory"};
    return names.at(static_cast<std::size_t>(kind));
}

void Source::requireLoaded(const ColumnKey& column) const
{
    if (column.role != ColumnRole::LaunchSetting && !loaded.wants(column.name)) {
        throw std::logic_error(fmt::format("the column {} is read, but no report or filter declares it", column.name));
    }
}

ColumnValue Source::launchValue(LaunchIndex launch, const ColumnKey& column) const
{
    const ColumnKey* own = findColumn(launchColumns, column.name);
    return own != nullptr ? decodeValue(strings[launches.field(launch, &Launch::values)], *own) : ColumnValue();
}

ColumnValue Source::sliceValue(SliceId slice, const ColumnKey& column) const
{
    const ColumnKey* own = findColumn(sliceColumns, column.name);
    const auto found = std::ranges::lower_bound(sliceValues, slice, {}, &SliceValues::slice);
    const bool hasValues = own != nullptr && found != sliceValues.end() && found->slice == slice;
    return hasValues ? decodeValue(strings[found->values], *own) : ColumnValue();
}

bool isOnWallClock(const Source& source)
{
    // No machine has been up for 30 years.
    return source.origin && *source.origin > std::chrono::years(30);
}

void useGridsAsShapes(Source& source)
{
    for (const Launch& launch : source.launches) {
        if (launch.shape != StringId::Empty) {
            source.gridShapes.clear();
            return;
        }
        if (launch.grid != StringId::Empty) {
            source.gridShapes.try_emplace({launch.grid, launch.block});
        }
    }
    for (auto& [sizes, text] : source.gridShapes) {
        text = source.strings.intern(
            fmt::format("grid {} block {}", source.strings[sizes.first], source.strings[sizes.second]));
    }
}

StringId shapeOrGrid(const Source& source, const Launch& launch)
{
    const auto found = source.gridShapes.find({launch.grid, launch.block});
    return found != source.gridShapes.end() ? found->second : launch.shape;
}

void keepNeededColumns(Source& source, const Needs& needs)
{
    source.loaded = needs;
    const auto isUnneeded = [&](const ColumnKey& column) { return !needs.wants(column.name); };
    std::erase_if(source.sliceColumns, isUnneeded);
    std::erase_if(source.launchColumns,
        [&](const ColumnKey& column) { return column.role != ColumnRole::LaunchSetting && isUnneeded(column); });
}

void keepLaunchesOnly(Source& source)
{
    // A comparison needs the slices to distinguish the ops of a simulation.
    if (source.launches.isPacked() || source.isSimulated || source.isTestReport || !source.sliceColumns.empty()) {
        return;
    }
    if (std::ranges::count(source.loaded.columns, collectiveColumn.name) > 0
        && findColumn(source.launchColumns, collectiveColumn.name) == nullptr) {
        return;
    }
    eraseDroppedValues(source);
    const StringPool all = std::exchange(source.strings, {});
    const StringMapping keep = [&](StringId id) { return source.strings.intern(all[id]); };
    // The chips of a mesh are merged in the order of issue.
    source.launches.pack(keep, source.isMesh);
    for (Signpost& signpost : source.signposts) {
        signpost.name = keep(signpost.name);
        signpost.record = std::nullopt;
    }
    source.signposts.shrink_to_fit();
    std::erase_if(source.attachments.all, [&](const auto& attachment) { return !attachment->shrink(keep); });
    for (const auto& [sizes, text] : std::exchange(source.gridShapes, {})) {
        source.gridShapes[{keep(sizes.first), keep(sizes.second)}] = keep(text);
    }
    source.records = {};
    source.slices = {};
    source.sliceValues = std::vector<SliceValues>();
    source.endRecords = decltype(source.endRecords)();
    source.flows = std::vector<Flow>();
    source.tracks.clear();
    source.trackGroups.clear();
}

void addLaunchSlice(Source& source, Launch& launch, TrackId track)
{
    Slice slice{.start = *launch.start,
        .duration = launch.duration.valueOr({}),
        .name = launch.kernel,
        .record = launch.record,
        .form = launch.duration ? SliceForm::Complete : SliceForm::UnknownDuration};
    slice.track = track % mostTracks;
    launch.slice = source.slices.add(slice);
}

void sortLaunchesByIssueTime(Source& source)
{
    // One graph call issues many launches at once; their starts give their order.
    using Key = std::tuple<Picoseconds, Maybe<Picoseconds>, LaunchIndex>;
    const auto keyOf = [&launches = source.launches.whole()](
                           LaunchIndex index) { return Key(issueTime(launches[index]), launches[index].start, index); };
    const auto indices = std::views::iota(LaunchIndex{0}, static_cast<LaunchIndex>(source.launches.size()));
    if (std::ranges::is_sorted(indices, {}, keyOf)) {
        return;
    }
    std::vector<Key> keys(indices.size());
    std::ranges::transform(indices, keys.begin(), keyOf);
    std::sort(keys.begin(), keys.begin() + source.firstRecordedLaunch);
    sortMostlyOrdered(std::ranges::subrange(keys.begin() + source.firstRecordedLaunch, keys.end()));

    std::vector<LaunchIndex> order(keys.size());
    std::ranges::transform(keys, order.begin(), [](const Key& key) { return std::get<LaunchIndex>(key); });
    source.launches.whole().reorder(std::move(order));
}

LaunchIndex firstIssuedFrom(const Source& source, Picoseconds time)
{
    return firstIssuedNear(source, source.firstRecordedLaunch, time);
}

Signpost timedSignpost(StringId name, Picoseconds begin, Maybe<Picoseconds> end)
{
    return {.name = name,
        .begin = {.order = begin.count(), .time = begin},
        .end = {.order = end.valueOr(begin).count(), .time = end.valueOr(begin)},
        .isRange = static_cast<bool>(end)};
}

void placeSignpostsByTime(Source& source)
{
    sortMostlyOrdered(source.signposts,
        [](const Signpost& signpost) { return std::pair(signpost.begin.order, -signpost.end.order); });
    LaunchIndex next = source.firstRecordedLaunch;
    for (Signpost& signpost : source.signposts) {
        next = firstIssuedNear(source, next, *signpost.begin.time);
        signpost.begin.nextLaunch = next;
        signpost.end.nextLaunch = firstIssuedNear(source, next, *signpost.end.time);
    }
    numberSignposts(source);
}

void assignSteps(Source& source)
{
    // Where steps overlap, the earlier keeps the launch, so that none counts twice.
    LaunchIndex next = 0;
    for (const Signpost& signpost : source.signposts) {
        if (!signpost.step || signpost.device) {
            continue;
        }
        for (next = std::max(next, signpost.begin.nextLaunch); next < signpost.end.nextLaunch; ++next) {
            Launch& launch = source.launches.whole()[next];
            launch.step = launch.step.valueOr(*signpost.step);
        }
    }
}

void numberSignposts(Source& source)
{
    std::map<std::pair<StringId, Maybe<std::int64_t>>, std::uint32_t> seen;
    for (Signpost& signpost : source.signposts) {
        signpost.occurrence = seen[{signpost.name, signpost.device}]++;
    }
}

std::vector<std::int64_t> stepNumbers(const Source& source)
{
    std::set<std::int64_t> steps(source.unmarkedSteps.begin(), source.unmarkedSteps.end());
    for (const Signpost& signpost : source.signposts) {
        if (signpost.step) {
            steps.insert(*signpost.step);
        }
    }
    return {steps.begin(), steps.end()};
}

std::vector<std::int64_t> deviceNumbers(const Source& source)
{
    std::set<std::int64_t> devices;
    Maybe<std::int64_t> last;
    for (std::size_t index = 0; index < source.launches.size(); ++index) {
        if (const Maybe<std::int64_t> device = source.launches.field(index, &Launch::device);
            device && std::exchange(last, device) != device) {
            devices.insert(*device);
        }
    }
    return {devices.begin(), devices.end()};
}

} // namespace kernlane

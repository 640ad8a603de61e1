#include "model/trace/source.h"

#include "model/base/sorting.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace kernlane {
namespace {

/// A launch with no time at all comes last.
Picoseconds issueTime(const Launch& launch) { return launch.issued.valueOr(launch.start.valueOr(Picoseconds::max())); }

LaunchIndex firstIssuedFrom(const Source& source, Picoseconds time)
{
    LaunchIndex low = source.firstRecordedLaunch;
    auto high = static_cast<LaunchIndex>(source.launches.size());
    while (low < high) {
        const LaunchIndex middle = std::midpoint(low, high);
        if (issueTime(source.launches[middle]) < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

} // namespace

std::string_view kindName(LaunchKind kind)
{
    switch (kind) {
    case LaunchKind::Communication:
        return "communication";
    case LaunchKind::Memory:
        return "memory";
    case LaunchKind::Compute:
        break;
    }
    return "compute";
}

bool VendorColumn::isLaunchSetting() const
{
    constexpr std::array<std::string_view, 7> settings{
        "core_count", "math_fidelity", "num_stages", "num_warps", "registers", "shared_memory", "vgprs"};
    return std::ranges::count(settings, name) > 0;
}

void ScriptLaunch::translateStrings(const PerString<StringId>& newIds)
{
    for (StringId* id : {&kernel, &shapeKey, &origin}) {
        *id = newIds[*id];
    }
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

void keepLaunchesOnly(Source& source)
{
    const StringPool all = std::exchange(source.strings, {});
    const auto keep = [&](StringId id) { return source.strings.intern(all[id]); };
    for (std::size_t column = 0; column < source.vendorColumns.size(); ++column) {
        VendorColumn& vendor = source.vendorColumns[column];
        // An export's columns have their names in the old pool.
        for (std::string_view* text : {&vendor.name, &vendor.title, &vendor.description}) {
            *text = source.strings[source.strings.intern(*text)];
        }
        // A scope can leave out autotune trials.
        if (!vendor.isLaunchSetting() && vendor.name != "autotune") {
            for (Launch& launch : source.launches.whole()) {
                launch.vendorValues.at(column) = StringId::Empty;
            }
        }
    }
    // The chips of a mesh are merged in the order of issue.
    source.launches.pack(keep, source.isMesh);
    for (Signpost& signpost : source.signposts) {
        signpost.name = keep(signpost.name);
        signpost.record = std::nullopt;
    }
    source.signposts.shrink_to_fit();
    for (UntimedOp& op : source.untimedOps) {
        op.kernel = keep(op.kernel);
    }
    for (const auto& [sizes, text] : std::exchange(source.gridShapes, {})) {
        source.gridShapes[{keep(sizes.first), keep(sizes.second)}] = keep(text);
    }
    source.records = {};
    source.slices = {};
    source.endRecords = decltype(source.endRecords)();
    source.flows = std::vector<Flow>();
    source.tracks.clear();
    source.trackGroups.clear();
    source.hasScriptFigures = false;
    source.scriptLaunches = {};
    source.compilations.clear();
    source.launchDifferences.clear();
    source.lloLines.clear();
    source.lloEvents = {};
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
    // One graph call issues many launches at once; their starts tell their order.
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

Signpost timedSignpost(StringId name, Picoseconds begin, Maybe<Picoseconds> end)
{
    return {.name = name,
        .begin = {.order = begin.count(), .time = begin},
        .end = {.order = end.valueOr(begin).count(), .time = end.valueOr(begin)},
        .isRange = static_cast<bool>(end)};
}

void placeSignpostsByTime(Source& source)
{
    std::ranges::stable_sort(source.signposts, {},
        [](const Signpost& signpost) { return std::pair(signpost.begin.order, -signpost.end.order); });
    for (Signpost& signpost : source.signposts) {
        signpost.begin.nextLaunch = firstIssuedFrom(source, *signpost.begin.time);
        signpost.end.nextLaunch = firstIssuedFrom(source, *signpost.end.time);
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

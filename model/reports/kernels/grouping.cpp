#include "model/reports/kernels/grouping.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace kernlane {
namespace {

/// Tells the groups of one Source apart without touching any text.
std::uint64_t localKey(const Source& source, LaunchIndex index, GroupBy by)
{
    const auto field = [&](auto member) { return source.launches.field(index, member); };
    switch (by) {
    case GroupBy::Kernel:
    case GroupBy::Family:
        return static_cast<std::uint64_t>(field(&Launch::kernel));
    case GroupBy::Shape:
        return static_cast<std::uint64_t>(field(&Launch::kernel)) << 32U
            | static_cast<std::uint64_t>(
                source.gridShapes.empty() ? field(&Launch::shape) : shapeOrGrid(source, source.launches[index]));
    case GroupBy::Op:
        return static_cast<std::uint64_t>(field(&Launch::op));
    case GroupBy::OpShape:
        return static_cast<std::uint64_t>(field(&Launch::op)) << 32U
            | static_cast<std::uint64_t>(field(&Launch::shape));
    case GroupBy::Kind:
        return static_cast<std::uint64_t>(field(&Launch::kind));
    case GroupBy::Device:
        return static_cast<std::uint64_t>(field(&Launch::device).valueOr(std::numeric_limits<std::int64_t>::min()));
    case GroupBy::Step:
        return static_cast<std::uint64_t>(field(&Launch::step).valueOr(std::numeric_limits<std::int64_t>::min()));
    case GroupBy::Rank:
        break;
    }
    return 0;
}

GroupKey groupKey(const Source& source, const Launch& launch, GroupBy by)
{
    switch (by) {
    case GroupBy::Kernel:
        return {.kernel = source.strings[launch.kernel]};
    case GroupBy::Shape:
        return {.kernel = source.strings[launch.kernel], .shape = source.strings[shapeOrGrid(source, launch)]};
    case GroupBy::Family:
        return {.family = kernelFamily(source.strings[launch.kernel])};
    case GroupBy::Op:
        return {.op = source.strings[launch.op]};
    case GroupBy::OpShape:
        return {
            .shape = launch.op != StringId::Empty ? source.strings[launch.shape] : "", .op = source.strings[launch.op]};
    case GroupBy::Kind:
        return {.kind = kindName(launch.kind)};
    case GroupBy::Device:
        return {.rank = source.rank, .source = source.name, .device = launch.device};
    case GroupBy::Step:
        return {.step = launch.step};
    case GroupBy::Rank:
        break;
    }
    return {.rank = source.rank};
}

} // namespace

std::string_view groupingName(GroupBy by)
{
    constexpr std::array<std::string_view, 9> names{
        "kernel", "shape", "op", "kind", "device", "rank", "family", "step", "op-shape"};
    return names.at(static_cast<std::size_t>(by));
}

std::string_view kernelFamily(std::string_view kernel)
{
    std::string_view name = kernel.substr(kernel.starts_with("void ") ? 5 : 0);
    name.remove_suffix(name.ends_with(".kd") ? 3 : 0);
    // The brackets of "Memcpy HtoD (Host -> Device)" and of "a::(anonymous namespace)::b" are part of the name.
    std::size_t end = name.find_first_of("<(", 1);
    while (end != std::string_view::npos && (name[end - 1] == ' ' || name[end - 1] == ':')) {
        end = name.find_first_of("<(", end + 1);
    }
    name = name.substr(0, end);
    const std::size_t dot = name.find_last_not_of("0123456789");
    name = dot != std::string_view::npos && name[dot] == '.' ? name.substr(0, dot) : name;
    return name.empty() ? kernel : name;
}

bool groupsByGrid(const Trace& trace)
{
    return std::ranges::any_of(trace.sources(), [](const Source& source) { return !source.gridShapes.empty(); });
}

LaunchGroups groupLaunches(const Trace& trace, const SelectedLaunches& launches, GroupBy by)
{
    // Counted first, so that no group has to grow or holds spare room.
    std::map<GroupKey, std::uint32_t> numbers;
    std::vector<std::size_t> sizes;
    std::vector<std::uint32_t> numberOfLaunch;
    numberOfLaunch.reserve(launches.size());
    std::unordered_map<std::uint64_t, std::uint32_t> known;
    for (std::uint32_t lastSource = 0; const SelectedLaunch& selected : launches) {
        if (std::exchange(lastSource, selected.ref.source) != selected.ref.source) {
            known.clear();
        }
        const Source& source = trace.source(selected.ref.source);
        const auto [entry, isNew] = known.try_emplace(localKey(source, selected.ref.index, by));
        if (isNew) {
            entry->second
                = numbers.try_emplace(groupKey(source, trace.launch(selected.ref), by), sizes.size()).first->second;
            sizes.resize(numbers.size());
        }
        ++sizes[entry->second];
        numberOfLaunch.push_back(entry->second);
    }
    std::vector<std::vector<std::uint32_t>> members(sizes.size());
    for (std::size_t number = 0; number < sizes.size(); ++number) {
        members[number].reserve(sizes[number]);
    }
    for (std::uint32_t index = 0; index < numberOfLaunch.size(); ++index) {
        members[numberOfLaunch[index]].push_back(index);
    }
    LaunchGroups groups;
    groups.reserve(numbers.size());
    for (const auto& [key, number] : numbers) {
        groups.emplace_back(key, launches.part(std::move(members[number])));
    }
    return groups;
}

} // namespace kernlane

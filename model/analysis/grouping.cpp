#include "model/analysis/grouping.h"

#include <algorithm>
#include <unordered_map>

namespace kernlane {
namespace {

/// Tells the groups of one Source apart without touching any text.
std::uint64_t localKey(const Source& source, const Launch& launch, GroupBy by)
{
    switch (by) {
    case GroupBy::Kernel:
    case GroupBy::Family:
        return static_cast<std::uint64_t>(launch.kernel);
    case GroupBy::Shape:
        return static_cast<std::uint64_t>(launch.kernel) << 32U
            | static_cast<std::uint64_t>(shapeOrGrid(source, launch));
    case GroupBy::Op:
        return static_cast<std::uint64_t>(launch.op);
    case GroupBy::Kind:
        return static_cast<std::uint64_t>(launch.kind);
    case GroupBy::Device:
        return static_cast<std::uint64_t>(launch.device.valueOr(std::numeric_limits<std::int64_t>::min()));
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
    case GroupBy::Kind:
        return {.kind = kindName(launch.kind)};
    case GroupBy::Device:
        return {.rank = source.rank, .source = source.name, .device = launch.device};
    case GroupBy::Rank:
        break;
    }
    return {.rank = source.rank};
}

} // namespace

std::string_view groupingName(GroupBy by)
{
    constexpr std::array<std::string_view, 7> names{"kernel", "shape", "op", "kind", "device", "rank", "family"};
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
    LaunchGroups groups;
    std::vector<std::unordered_map<std::uint64_t, SelectedLaunches*>> known(trace.sourceCount());
    for (const SelectedLaunch& selected : launches) {
        const Launch& launch = trace.launch(selected.ref);
        const Source& source = trace.source(selected.ref.source);
        SelectedLaunches*& group = known[selected.ref.source][localKey(source, launch, by)];
        if (group == nullptr) {
            group = &groups[groupKey(source, launch, by)];
        }
        group->push_back(selected);
    }
    return groups;
}

} // namespace kernlane

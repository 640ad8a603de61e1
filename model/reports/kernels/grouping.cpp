#include "model/reports/kernels/grouping.h"

#include "model/base/demangle.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/kernels/categories.h"
#include "model/scope/code_paths.h"
#include "model/table/kernel_labels.h"
#include "model/trace/column_access.h"
#include "model/vendors/tpu/tpu_data.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

namespace kernlane {
namespace {

/// Distinguishes the groups of one Source without reading any text.
std::uint64_t localKey(const Source& source, LaunchRef ref, GroupBy by, StepFinder& stepOf)
{
    const LaunchIndex index = ref.index;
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
    case GroupBy::OpShape:
        // Without an op, the launch's values tell whether it was replayed.
        if (field(&Launch::op) == StringId::Empty) {
            return static_cast<std::uint64_t>(field(&Launch::values));
        }
        return static_cast<std::uint64_t>(field(&Launch::op)) << 32U
            | static_cast<std::uint64_t>(by == GroupBy::OpShape ? field(&Launch::shape) : StringId::Empty);
    case GroupBy::Category:
        return static_cast<std::uint64_t>(field(&Launch::op)) << 32U
            ^ static_cast<std::uint64_t>(field(&Launch::kernel))
            ^ static_cast<std::uint64_t>(field(&Launch::kind)) << 62U;
    case GroupBy::Graph:
    case GroupBy::HloCategory:
        return static_cast<std::uint64_t>(field(&Launch::values));
    case GroupBy::Kind:
        return static_cast<std::uint64_t>(field(&Launch::kind));
    case GroupBy::Device:
        return static_cast<std::uint64_t>(field(&Launch::device).valueOr(std::numeric_limits<std::int64_t>::min()));
    case GroupBy::Step:
    case GroupBy::Phase:
        return static_cast<std::uint64_t>(stepOf(ref).valueOr(std::numeric_limits<std::int64_t>::min()));
    default:
        return 0;
    }
}

GroupKey groupKey(const Selection& selection, LaunchRef ref, GroupBy by, Maybe<std::int64_t> step)
{
    const Source& source = selection.trace->source(ref.source);
    const Launch& launch = source.launches[ref.index];
    switch (by) {
    case GroupBy::Kernel:
        return {.kernel = source.strings[launch.kernel]};
    case GroupBy::Shape:
        return {.kernel = source.strings[launch.kernel], .shape = source.strings[shapeOrGrid(source, launch)]};
    case GroupBy::Family:
        return {.family = kernelFamily(source.strings[launch.kernel])};
    case GroupBy::Op:
    case GroupBy::OpShape:
        if (launch.op == StringId::Empty) {
            return {.op = graphOf(source, ref.index).empty() ? std::string_view() : replayedGroup};
        }
        return {.shape = by == GroupBy::OpShape ? source.strings[launch.shape] : "", .op = source.strings[launch.op]};
    case GroupBy::Graph:
        return {.graph = graphOf(source, ref.index)};
    case GroupBy::Category:
        return {.category = categoryName(categoryOf(source, ref.index))};
    case GroupBy::HloCategory:
        return {.category = valueIn(*selection.trace, ref, hloCategoryColumn).value_or("")};
    case GroupBy::Phase:
        return {.phase = step ? selection.allSteps->at(selection.trace->processOf(ref.source), *step).phase() : ""};
    case GroupBy::Kind:
        return {.kind = kindName(launch.kind)};
    case GroupBy::Device:
        return {.rank = source.rank, .source = source.name, .device = launch.device};
    case GroupBy::Step:
        return {.step = step};
    default:
        return {.rank = source.rank};
    }
}

std::string equalsText(std::string_view column, std::string_view text)
{
    if (text.empty()) {
        return fmt::format("{} IS NULL", column);
    }
    // The SQL editor would change line ends and no-break spaces, and the query would then find nothing.
    static const RE2 visible(R"([\pL\pM\pN\pP\pS ]*)");
    const std::string literal(text);
    if (!RE2::FullMatch(literal, visible)) {
        return fmt::format("{} = CAST(x'{}' AS TEXT)", column, hexText(text));
    }
    return fmt::format("{} = '{}'", column, fmt::join(split(text, '\''), "''"));
}

std::string equalsNumber(std::string_view column, Maybe<std::int64_t> number)
{
    return number ? fmt::format("{} = {}", column, *number) : fmt::format("{} IS NULL", column);
}

std::string conditionOf(const Trace& trace, const GroupKey& key, LaunchRef first, GroupBy by)
{
    switch (by) {
    case GroupBy::Shape:
        if (groupsByGrid(trace) && trace.text(first, &Launch::shape).empty()) {
            return fmt::format("{} AND {} AND {}", equalsText("kernel", key.kernel),
                equalsText("grid", trace.text(first, &Launch::grid)),
                equalsText("block", trace.text(first, &Launch::block)));
        }
        return equalsText("kernel", key.kernel) + " AND " + equalsText("shape", key.shape);
    case GroupBy::Op:
    case GroupBy::OpShape:
        if (!key.hasOp()) {
            const std::string_view replayed = key.op.empty() ? " AND graph IS NULL" : " AND graph IS NOT NULL";
            return fmt::format("op IS NULL{}", hasColumn(trace, graphColumn) ? replayed : "");
        }
        return equalsText("op", key.op) + (by == GroupBy::OpShape ? " AND " + equalsText("shape", key.shape) : "");
    case GroupBy::Graph:
        return hasColumn(trace, graphColumn) ? equalsText("graph", key.graph) : "TRUE";
    case GroupBy::Category:
        return equalsText("kernel", trace.text(first, &Launch::kernel)) + " AND "
            + equalsText("op", trace.text(first, &Launch::op));
    case GroupBy::HloCategory:
        return hasColumn(trace, hloCategoryColumn) ? equalsText(hloCategoryColumn.name, key.category) : "TRUE";
    case GroupBy::Kind:
        return equalsText("kind", key.kind);
    case GroupBy::Device:
        return fmt::format("source_id = {} AND {}", first.source, equalsNumber("device", key.device));
    case GroupBy::Step:
        return equalsNumber("step", key.step);
    case GroupBy::Rank:
        return equalsNumber("rank", key.rank);
    default:
        return equalsText("kernel", key.kernel);
    }
}

} // namespace

std::string_view groupingName(GroupBy by)
{
    constexpr std::array<std::string_view, 15> names{"kernel", "shape", "op", "kind", "device", "rank", "family",
        "step", "op-shape", "phase", "graph", "category", "hlo_category", "module", "function"};
    return names.at(static_cast<std::size_t>(by));
}

std::string_view kernelFamily(std::string_view kernel)
{
    std::string_view name = withoutReturnType(demangled(kernel));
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

LaunchGroups groupLaunches(
    const Selection& selection, const SelectedLaunches& launches, GroupBy by, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    StepFinder stepOf(*selection.allSteps);
    // The groups are counted first, so that no group has to grow or holds spare capacity.
    std::map<GroupKey, std::uint32_t> numbers;
    std::vector<std::size_t> sizes;
    std::vector<std::uint32_t> numberOfLaunch;
    numberOfLaunch.reserve(launches.size());
    std::unordered_map<std::uint64_t, std::uint32_t> known;
    const CodeView view = by == GroupBy::Module ? CodeView::Module : CodeView::PortableFunction;
    const CodePaths* code = groupsByCode(by) ? &codePathsOf(trace, view, stop) : nullptr;
    const auto numberOf = [&](LaunchRef ref, std::uint64_t local) {
        const auto [entry, isNew] = known.try_emplace(local);
        if (isNew) {
            const GroupKey key = code != nullptr ? GroupKey{.path = code->nodes[local].path}
                                                 : groupKey(selection, ref, by, stepOf(ref));
            entry->second = numbers.try_emplace(key, sizes.size()).first->second;
            sizes.resize(numbers.size());
        }
        return entry->second;
    };
    // The keys of a batch are fetched before any is looked up, so that their cache misses overlap.
    std::array<std::uint64_t, 128> keys{};
    for (std::size_t first = 0, lastSource = 0; first < launches.size(); first += keys.size()) {
        throwIfStopped(stop);
        const std::size_t count = std::min(keys.size(), launches.size() - first);
        for (std::size_t index = 0; index < count; ++index) {
            const LaunchRef ref = launches[first + index].ref;
            keys[index] = code != nullptr ? code->nodeOf(ref) : localKey(trace.source(ref.source), ref, by, stepOf);
        }
        for (std::size_t index = 0; index < count; ++index) {
            const LaunchRef ref = launches[first + index].ref;
            if (std::exchange(lastSource, ref.source) != ref.source) {
                known.clear();
            }
            numberOfLaunch.push_back(numberOf(ref, keys[index]));
            ++sizes[numberOfLaunch.back()];
        }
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
        groups.emplace_back(key, launches.subset(std::move(members[number])));
    }
    return groups;
}

std::string stepCondition(const Selection& selection, const SelectedLaunches& launches)
{
    std::map<std::uint32_t, std::set<std::int64_t>> steps;
    std::set<std::string> conditions;
    std::optional<std::pair<std::uint32_t, Maybe<std::int64_t>>> last;
    for (StepFinder stepOf(*selection.allSteps); const SelectedLaunch& launch : launches) {
        const Maybe<std::int64_t> step = stepOf(launch.ref);
        if (std::exchange(last, {{launch.ref.source, step}}) == std::pair(launch.ref.source, step)) {
            continue;
        }
        if (step) {
            steps[launch.ref.source].insert(*step);
        } else {
            conditions.insert("step IS NULL");
        }
    }
    for (const auto& [source, numbers] : steps) {
        conditions.insert(fmt::format("source_id = {} AND step IN ({})", source, fmt::join(numbers, ", ")));
    }
    return fmt::format("{}", fmt::join(conditions, "\n   OR "));
}

std::string groupCondition(const Selection& selection, const SelectedLaunches& launches, GroupBy by)
{
    if (by == GroupBy::Phase) {
        return stepCondition(selection, launches);
    }
    std::set<std::string> conditions;
    if (groupsByCode(by)) {
        std::vector<std::int64_t> ids;
        for (const SelectedLaunch& launch : launches) {
            const std::optional<SliceRef> slice = selection.trace->sliceOf(launch.ref);
            ids.push_back(slice ? selection.trace->eventId(*slice) : -1);
        }
        return fmt::format("event_id IN ({})", fmt::join(ids, ", "));
    }
    // The table has no column for the family or the category, so they are spelled as their kernels.
    const bool isByKernel = by == GroupBy::Family || by == GroupBy::Category;
    for (const auto& [key, group] : groupLaunches(selection, launches, isByKernel ? GroupBy::Kernel : by)) {
        if (by != GroupBy::Category) {
            conditions.insert(conditionOf(*selection.trace, key, group.front().ref, by));
            continue;
        }
        for (const auto& [op, ofOp] : groupLaunches(selection, group, GroupBy::Op)) {
            conditions.insert(conditionOf(*selection.trace, op, ofOp.front().ref, by));
        }
    }
    return fmt::format("{}", fmt::join(conditions, "\n   OR "));
}

} // namespace kernlane

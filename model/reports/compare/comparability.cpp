#include "model/reports/compare/stages.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/filters.h"
#include "model/table/kernel_labels.h"
#include "model/trace/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kernlane {
namespace {

template <class... Values>
void addCaution(Diagnostics& cautions, fmt::format_string<Values...> format, Values&&... values)
{
    cautions.state(Severity::Caution, fmt::format(format, std::forward<Values>(values)...));
}

std::vector<std::int64_t> ranksInScope(const Selection& side)
{
    std::vector<std::int64_t> ranks = side.trace->ranks();
    std::erase_if(ranks, [&](std::int64_t rank) { return !side.scope.keepsRank(rank); });
    return ranks;
}

/// The device models of the files in scope, separated by commas.
std::string deviceModelsOf(const Selection& side)
{
    std::set<std::string_view> models;
    for (const Source& source : side.trace->sources()) {
        if (!source.deviceModel.empty() && side.scope.keepsRank(source.rank)) {
            models.insert(source.deviceModel);
        }
    }
    return fmt::format("{}", fmt::join(models, ", "));
}

void checkMachines(const Comparison& comparison, Diagnostics& cautions)
{
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    if (isSimulationAgainstMeasurement(comparison)) {
        addCaution(cautions, "a simulation is compared with a measurement, and the simulation is {}",
            a.trace->isSimulated() ? "A" : "B");
    }
    if (const std::string ofA = deviceModelsOf(a), ofB = deviceModelsOf(b);
        !ofA.empty() && !ofB.empty() && ofA != ofB) {
        addCaution(cautions, "the devices differ: {} → {}", ofA, ofB);
    }
    const Maybe<std::int64_t> worldA = a.trace->sources().back().worldSize;
    const Maybe<std::int64_t> worldB = b.trace->sources().back().worldSize;
    if (worldA && worldB && worldA != worldB) {
        addCaution(cautions, "the world sizes differ: {} → {}", *worldA, *worldB);
    }
    const std::vector<std::int64_t> ranksA = ranksInScope(a);
    const std::vector<std::int64_t> ranksB = ranksInScope(b);
    const std::size_t countA = std::max<std::size_t>(1, ranksA.size());
    const std::size_t countB = std::max<std::size_t>(1, ranksB.size());
    if (countA != countB) {
        addCaution(cautions, "kernel times are sums over different numbers of ranks: {} → {}", countA, countB);
    } else if (!ranksA.empty() && !ranksB.empty() && ranksA != ranksB) {
        addCaution(cautions, "the ranks differ: {} → {}", numberRangesText(ranksA), numberRangesText(ranksB));
    }
}

void checkSettings(const Comparison& comparison, Diagnostics& cautions)
{
    const Source& a = comparison.base.trace().sources().back();
    const Source& b = comparison.candidate.trace().sources().back();
    std::vector<std::string> versions;
    for (const auto& [name, version] : a.versions) {
        if (const auto other = b.versions.find(name); other != b.versions.end() && other->second != version) {
            versions.push_back(fmt::format("{} {} → {}", name, version, other->second));
        }
    }
    if (!versions.empty()) {
        addCaution(cautions, "the library versions differ: {}", fmt::join(versions, ", "));
    }
    if (a.profilerOptions && b.profilerOptions && a.profilerOptions != b.profilerOptions) {
        const auto textOf = [](const std::string& options) { return options.empty() ? "none" : options; };
        addCaution(cautions, "the profiler options differ, and each option slows the host: {} → {}",
            textOf(*a.profilerOptions), textOf(*b.profilerOptions));
    }
}

void checkScopes(const Comparison& comparison, Diagnostics& cautions)
{
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    const auto stepsOf = [](const Selection& side) {
        return std::ranges::max(side.stepsOfProcess, {}, &std::vector<std::int64_t>::size).size();
    };
    if (stepsOf(a) != stepsOf(b) && comparison.base.pairs == 0) {
        addCaution(cautions, "the numbers of steps differ: {} → {}{}", stepsOf(a), stepsOf(b),
            comparison.per == Per::Total ? ", so the totals are of different lengths" : "");
    }
    const auto untimed = [](const ComparedLaunches& side) {
        return static_cast<std::size_t>(
            std::ranges::count(side.launches, Maybe<Picoseconds>(), &SelectedLaunch::duration));
    };
    const ComparisonRow& total = comparison.total;
    if ((total.base.time || total.candidate.time) && untimed(total.base) + untimed(total.candidate) > 0) {
        addCaution(cautions, "some launches have no duration, so the times are too low: {} → {}",
            countText(untimed(total.base)), countText(untimed(total.candidate)));
    }
    const auto differs = [&](const ScopeFilter& filter) {
        const std::optional<std::string> ofA = filter.field.print(a.scope);
        const std::optional<std::string> ofB = filter.field.print(b.scope);
        // Each run has its own signpost names, step numbers, times and ranks, so those values may differ.
        return filter.effect <= FilterEffect::Signposts ? ofA.has_value() != ofB.has_value()
                                                        : filter.effect >= FilterEffect::MergesLaunches && ofA != ofB;
    };
    if (std::ranges::any_of(scopeFilters(), differs)) {
        addCaution(cautions, "the scopes differ: the two sides do not use the same filters or signposts");
    }
}

/// Cautions about the first outlier step of each kind that still distorts a figure.
void checkSteps(const Comparison& comparison, Diagnostics& cautions)
{
    Diagnostics ignored;
    const std::array forStepTime = comparedSides(comparison.base.selection, comparison.candidate.selection,
        naturalBasis(*comparison.base.selection, *comparison.candidate.selection), ComparedTime::Elapsed, ignored);
    for (const auto& [forLaunches, forElapsed] :
        {std::pair(&comparison.base, &forStepTime.front()), {&comparison.candidate, &forStepTime.back()}}) {
        std::optional<OutlierKind> reported;
        for (const OutlierStep& outlier : outlierSteps(*forLaunches->selection)) {
            const ComparedSide& side = outlier.isInLaunches ? *forLaunches : *forElapsed;
            if (std::ranges::binary_search(side.processes[outlier.process].steps, outlier.step->number)
                && std::exchange(reported, outlier.kind) != outlier.kind) {
                addCaution(cautions, "in the {}, {}", side.role, outlier.text);
            }
        }
    }
}

using TimeByShape = std::map<std::string_view, std::map<std::string_view, Picoseconds>>;

/// A different batch size also changes kernel names, so shapes are keyed by the op where a launch has one.
TimeByShape timeByShapeOf(const Trace& trace, const SelectedLaunches& launches)
{
    TimeByShape times;
    for (auto selected = launches.begin(), end = launches.end(); selected != end;) {
        const std::uint32_t source = selected->ref.source;
        const StringPool& strings = trace.source(source).strings;
        std::unordered_map<std::uint64_t, Picoseconds*> known;
        for (; selected != end && selected->ref.source == source; ++selected) {
            const Launch& launch = trace.launch(selected->ref);
            if (launch.shape == StringId::Empty) {
                continue;
            }
            const StringId name = launch.op != StringId::Empty ? launch.op : launch.kernel;
            Picoseconds*& time
                = known[static_cast<std::uint64_t>(name) << 32U | static_cast<std::uint64_t>(launch.shape)];
            time = time != nullptr ? time : &times[strings[name]][strings[launch.shape]];
            *time += selected->duration.valueOr(Picoseconds(1));
        }
    }
    return times;
}

void checkShapes(const Comparison& comparison, Diagnostics& cautions)
{
    const auto [a, b] = forBothSides(comparison, [&](const ComparedSide& side, auto half) {
        return timeByShapeOf(side.trace(), (comparison.total.*half).launches);
    });
    Picoseconds shared{};
    Picoseconds changed{};
    std::tuple<Picoseconds, std::string_view, std::string_view, std::string_view> largest;
    for (const auto& [name, shapes] : a) {
        const auto other = b.find(name);
        if (other == b.end()) {
            continue;
        }
        const auto newShape = std::ranges::max_element(other->second, {},
            [&known = shapes](const auto& entry) { return std::pair(!known.contains(entry.first), entry.second); });
        for (const auto& [shape, time] : shapes) {
            shared += time;
            if (!other->second.contains(shape) && !shapes.contains(newShape->first)) {
                changed += time;
                largest = std::max(largest, {time, name, shape, newShape->first});
            }
        }
    }
    if (changed > shared / 4) {
        const auto& [time, name, before, after] = largest;
        addCaution(cautions, "the shapes differ, as with another batch size: {} has {} → {}",
            elided(shortKernelName(name), 50), elided(shapeText(before), 50), elided(shapeText(after), 50));
    }
}

void checkMatch(const Comparison& comparison, bool suggestsOtherKey, Diagnostics& cautions, const std::stop_token& stop)
{
    constexpr double goodShare = 80;
    const std::optional<MatchedShares> shares = matchedShares(comparison.rows);
    if (!shares || shares->lesser() >= goodShare || isSimulationAgainstMeasurement(comparison)) {
        return;
    }
    std::string offer;
    constexpr double worthwhileGain = 3;
    double best = shares->lesser();
    for (const GroupBy by : suggestsOtherKey ? keysToTry(comparison) : std::vector<GroupBy>()) {
        const std::optional<MatchedShares> other
            = by == comparison.by ? std::nullopt : matchedShares(joinedRows(comparison, comparison.total, by, stop));
        if (other && other->lesser() >= best + worthwhileGain) {
            best = other->lesser();
            offer = fmt::format(
                "; matching by {} pairs {:.0f}% and {:.0f}%", groupingName(by), other->base, other->candidate);
        }
    }
    addCaution(cautions, "{}{:.0f}% of the baseline's {} and {:.0f}% of the candidate's found a partner{}",
        shares->base < 99.5 ? "only " : "", shares->base, comparison.total.base.time ? "time" : "launches",
        shares->candidate, offer);
}

using SettingValues = std::set<std::string>;
/// By the setting's column name.
using Settings = std::map<std::string_view, SettingValues>;

Settings settingsOf(const Trace& trace, const SelectedLaunches& launches)
{
    Settings settings;
    using Ids = std::tuple<std::uint32_t, StringId, StringId, StringId>;
    // The launches lie far apart in memory. A loop that only fetches lets the cache misses overlap.
    std::vector<Ids> all(launches.size());
    std::ranges::transform(launches, all.begin(), [&](const SelectedLaunch& launch) {
        return Ids(launch.ref.source, trace.field(launch.ref, &Launch::grid), trace.field(launch.ref, &Launch::block),
            trace.field(launch.ref, &Launch::values));
    });
    // Most launches repeat the one before them.
    all.erase(std::ranges::unique(all).begin(), all.end());
    for (const auto& [index, grid, block, values] : std::set(all.begin(), all.end())) {
        const Source& source = trace.source(index);
        const auto add = [&](std::string_view name, std::string_view value) {
            if (!value.empty()) {
                settings[name].emplace(value);
            }
        };
        add("grid", source.strings[grid]);
        add("block", source.strings[block]);
        for (const ColumnKey& column : source.launchColumns) {
            if (column.role == ColumnRole::LaunchSetting) {
                add(column.name, valueText(decodeValue(source.strings[values], column)));
            }
        }
    }
    return settings;
}

/// The values that the other side lacks, or all values if one side's values include the other side's.
std::string ownValuesText(const SettingValues& values, const SettingValues& others)
{
    constexpr std::size_t shown = 2;
    std::vector<std::string_view> own;
    std::ranges::set_difference(values, others, std::back_inserter(own));
    if (own.empty() || std::ranges::includes(values, others)) {
        own.assign(values.begin(), values.end());
    }
    std::ranges::sort(own, naturallyBefore);
    return fmt::format("{}{}", fmt::join(std::span(own).first(std::min(shown, own.size())), " or "),
        own.size() > shown ? fmt::format(" or {} more", own.size() - shown) : "");
}

/// "grid 8,1,1 → 16,1,1; registers 64 → 96": each setting that both sides of a matched row record, and that differs.
std::string changedSettingsOf(const Comparison& comparison, const ComparisonRow& row)
{
    // Different kernels on different hardware differ in every setting, and vendors define the grid differently.
    const std::string& modelOfA = comparison.base.trace().source(row.base.launches.front().ref.source).deviceModel;
    const std::string& modelOfB
        = comparison.candidate.trace().source(row.candidate.launches.front().ref.source).deviceModel;
    if (row.base.kernels != row.candidate.kernels && !modelOfA.empty() && !modelOfB.empty() && modelOfA != modelOfB) {
        return {};
    }
    Settings before = settingsOf(comparison.base.trace(), row.base.launches);
    // A grid follows the size of the step.
    if (comparison.base.pairs > 1 || comparison.base.hasUnequalShapes) {
        before.erase("grid");
    }
    const Settings after = settingsOf(comparison.candidate.trace(), row.candidate.launches);
    std::vector<std::string> changes;
    for (const auto& [name, values] : before) {
        if (const auto other = after.find(name); other != after.end() && other->second != values) {
            std::string words(name);
            std::ranges::replace(words, '_', ' ');
            changes.push_back(fmt::format(
                "{} {} → {}", words, ownValuesText(values, other->second), ownValuesText(other->second, values)));
        }
    }
    return fmt::format("{}", fmt::join(changes, "; "));
}

} // namespace

Diagnostics comparabilityCautions(const Comparison& comparison, bool suggestsOtherKey, const std::stop_token& stop)
{
    Diagnostics cautions;
    checkMachines(comparison, cautions);
    for (const MissingData& missing : missingDataOf(comparison)) {
        // checkMachines has already reported differing ranks.
        if (!missing.isRankMismatch) {
            addCaution(cautions, "{}", missing.problem);
        }
    }
    checkSettings(comparison, cautions);
    checkScopes(comparison, cautions);
    checkSteps(comparison, cautions);
    throwIfStopped(stop);
    if (!comparison.base.hasUnequalShapes) {
        checkShapes(comparison, cautions);
    }
    checkMatch(comparison, suggestsOtherKey, cautions, stop);
    return cautions;
}

void findChangedSettings(Comparison& comparison, Diagnostics& notes, const std::stop_token& stop)
{
    std::vector<ComparisonRow>& rows = comparison.rows;
    parallelFor(comparison.threads, rows.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        rows[index].changedSettings
            = rows[index].isMatched() && comparison.by != GroupBy::Kind && comparison.by < GroupBy::Category
            ? changedSettingsOf(comparison, rows[index])
            : "";
    });
    const auto differs = [](const ComparisonRow& row) { return !row.changedSettings.empty(); };
    if (const auto first = std::ranges::find_if(rows, differs); first != rows.end()) {
        notes.state(Severity::Note,
            fmt::format("launch settings differ in {}, such as {}: {}",
                counted(std::ranges::count_if(rows, differs), "row", "rows"), labelOf(first->key, 60),
                first->changedSettings));
    }
}

} // namespace kernlane

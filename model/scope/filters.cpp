#include "model/scope/filters.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/scope/code_paths.h"
#include "model/scope/launch_ranges.h"
#include "model/table/text_filter.h"
#include "model/trace/column_access.h"
#include "model/vendors/tenstorrent/device_merge.h"
#include "model/vendors/triton/triton_log.h"

#include <fmt/format.h>

#include <set>

namespace kernlane {
namespace {

template <auto member, auto print>
std::optional<std::string> printedIfSet(const Scope& scope)
{
    return scope.*member != Scope().*member ? std::optional<std::string>(print(scope.*member)) : std::nullopt;
}

template <auto member, auto parse, auto print>
constexpr FilterField typedField{printedIfSet<member, print>,
    [](Scope& scope, std::string_view text) { scope.*member = parse(text); }, [](Scope& scope) { scope.*member = {}; }};

template <auto member>
constexpr FilterField switchField
    = typedField<member, [](std::string_view) { return true; }, [](bool) { return std::string(); }>;

template <auto member, auto parse, auto print>
constexpr FilterField optionalField
    = typedField<member, parse, [](const auto& value) { return value ? print(*value) : std::string(); }>;

std::string parseSignpostName(std::string_view text)
{
    // An unset shell variable must not quietly widen the scope to the whole trace.
    if (text.empty()) {
        throw UsageError("a signpost's name is empty. `kernlane signposts TRACE` lists the names.");
    }
    return std::string(text);
}

std::string parseKernelPattern(std::string_view text)
{
    const TextFilter compiled(text);
    return std::string(text);
}

template <auto member>
constexpr FilterField signpostField = typedField<member, parseSignpostName, std::identity{}>;

[[noreturn]] void throwMissing(
    const Trace& trace, std::string_view noun, std::string_view wanted, std::span<const std::int64_t> present)
{
    throw UsageError(fmt::format("no {} {} in {}. {}", noun, wanted, trace.name(),
        present.empty() ? fmt::format("It records no {}s.", noun)
                        : fmt::format("Its {}s are {}.", noun, numberRangesText(present))));
}

void requireNumbers(const Trace& trace, std::string_view noun, std::span<const std::int64_t> wanted,
    std::span<const std::int64_t> present)
{
    for (const std::int64_t number : wanted) {
        if (!std::ranges::binary_search(present, number)) {
            throwMissing(trace, noun, std::to_string(number), present);
        }
    }
}

template <auto isWanted>
bool hasSignpostWhere(const Trace& trace)
{
    return std::ranges::any_of(
        trace.sources(), [](const Source& source) { return std::ranges::any_of(source.signposts, isWanted); });
}

constexpr auto hasAnyRange = hasSignpostWhere<[](const Signpost& signpost) { return signpost.isRange; }>;
constexpr auto hasAnySignpost = hasSignpostWhere<[](const Signpost&) { return true; }>;
constexpr auto hasAnyLaunch = [](const Trace& trace) { return trace.launchCount() > 0; };

bool offersOtherSteps(const Trace& trace)
{
    return hasSignpostWhere<[](const Signpost& signpost) { return !signpost.step; }>(trace)
        || (trace.steps().empty() && hasAnyLaunch(trace));
}

void selectSteps(FilterPass& pass)
{
    const StepRange steps = pass.scope.steps.value_or(StepRange());
    const auto isKept = [steps](std::int64_t step) { return steps.contains(step); };
    if (const std::vector<std::int64_t>& all = pass.selection.allSteps->numbers(); std::ranges::none_of(all, isKept)) {
        throwMissing(pass.trace, "step", stepRangeText(steps), all);
    }
    pass.keepSteps("steps", [&](const StepTime& step) { return isKept(step.number); });
}

bool hasServingSteps(const Trace& trace) { return trace.recordedSteps()->areOfServing(); }

void requireServingSteps(const FilterPass& pass, std::string_view flag)
{
    if (!pass.selection.allSteps->areOfServing()) {
        throw UsageError(fmt::format("--{} needs the steps that vLLM or SGLang marks, {}.", flag,
            hasServingSteps(pass.trace) ? "which --step-marks replaces" : "and " + pass.trace.name() + " has none"));
    }
}

void selectPhases(FilterPass& pass)
{
    requireServingSteps(pass, "phase");
    std::set<std::string_view> known{prefillPhase, decodePhase, mixedPhase};
    for (const Source& source : pass.trace.sources()) {
        for (const auto& [number, load] : source.stepLoads) {
            known.insert(load.phase);
        }
    }
    known.erase("");
    for (const std::string& phase : pass.scope.phases) {
        if (!known.contains(phase)) {
            throw UsageError(fmt::format("no phase \"{}\". The phases are {}.", phase, fmt::join(known, ", ")));
        }
    }
    pass.keepSteps(
        "phase", [&](const StepTime& step) { return std::ranges::count(pass.scope.phases, step.phase()) > 0; });
}

void selectBatchSizes(FilterPass& pass)
{
    requireServingSteps(pass, "batch");
    pass.keepSteps("batch size", [sizes = pass.scope.batch.value_or(StepRange())](const StepTime& step) {
        return step.load != nullptr && step.load->batch && sizes.contains(*step.load->batch);
    });
}

void selectTimeRange(FilterPass& pass)
{
    pass.keepLaunches("range", [&, range = pass.scope.range.value_or(TimeRange())](LaunchRef ref) {
        const Maybe<Picoseconds> start = pass.trace.aligned(ref.source, pass.trace.field(ref, &Launch::start));
        return start && range.contains(*start);
    });
}

void selectDevices(FilterPass& pass)
{
    requireNumbers(pass.trace, "device", pass.scope.devices, pass.trace.devices());
    pass.keepLaunches(
        "device", [&](LaunchRef ref) { return pass.scope.keepsDevice(pass.trace.field(ref, &Launch::device)); });
}

void selectKinds(FilterPass& pass)
{
    pass.keepLaunches("kind",
        [&](LaunchRef ref) { return std::ranges::count(pass.scope.kinds, pass.trace.field(ref, &Launch::kind)) > 0; });
}

void selectMatchingKernels(FilterPass& pass)
{
    const TextFilter filter(pass.scope.filter);
    std::vector<PerString<std::optional<bool>>> matches;
    for (const Source& source : pass.trace.sources()) {
        matches.emplace_back(source.strings);
    }
    pass.keepLaunches("filter", [&](LaunchRef ref) {
        std::optional<bool>& match = matches[ref.source][pass.trace.field(ref, &Launch::kernel)];
        match = match ? *match : filter.matches(pass.trace.text(ref, &Launch::kernel));
        return *match;
    });
}

void selectMergedOps(FilterPass& pass)
{
    Diagnostics& notes = pass.selection.diagnostics;
    if (pass.trace.isMesh()) {
        pass.launches = mergeDevices(pass.trace, pass.launches, pass.selection.launchRanges, notes);
    } else {
        notes.state(
            Severity::Note, pass.trace.name() + " is not a profile of a multi-chip mesh, so no devices are merged");
    }
}

bool recordsAutotuneTrials(const Trace& trace) { return hasColumn(trace, autotuneColumn); }

void dropAutotuneTrials(FilterPass& pass)
{
    if (recordsAutotuneTrials(pass.trace)) {
        pass.keepLaunches("autotune filter", [&](LaunchRef ref) { return !valueIn(pass.trace, ref, autotuneColumn); });
    } else {
        pass.selection.diagnostics.state(Severity::Note,
            pass.trace.name() + " does not record which launches are autotune trials, so none are left out");
    }
}

std::string parseCodePath(std::string_view text) { return std::string(trimmed(text)); }

bool mayHaveStacks(const Trace& trace) { return hasAnyLaunch(trace) && !trace.isOrdinal() && !trace.isMesh(); }

void selectLaunchesUnder(FilterPass& pass)
{
    const std::vector<std::vector<bool>> kept = launchesUnder(pass.trace, pass.scope.under, pass.stop);
    pass.keepLaunches("module or function", [&](LaunchRef ref) { return kept[ref.source][ref.index]; });
}

constexpr std::array declaredFilters{
    ScopeFilter{"start", "NAME[@N]", "Keep what was issued from this signpost on (@0 first, @-1 last, @all)", "From",
        signpostField<&Scope::start>, FilterEffect::Signposts, hasAnySignpost, nullptr},
    ScopeFilter{"stop", "NAME[@N]", "Keep what was issued before this signpost", "To", signpostField<&Scope::stop>,
        FilterEffect::Signposts, hasAnySignpost, nullptr},
    ScopeFilter{"within", "NAME[@N]", "Keep what was issued inside the ranges of this name", "Within",
        signpostField<&Scope::within>, FilterEffect::Signposts, hasAnyRange, nullptr},
    ScopeFilter{"step-marks", "NAME",
        "Make a step of each range with this name, or of the time between two signposts with this name; auto finds "
        "repeating launches",
        "Step marks", signpostField<&Scope::stepMarks>, FilterEffect::DefinesSteps, offersOtherSteps,
        [](FilterPass& pass) {
            pass.selection.allSteps = stepsAtSignposts(pass.trace, pass.scope, pass.selection.diagnostics);
        }},
    ScopeFilter{"steps", "A[..B]", "Keep the steps with these numbers", "Steps",
        optionalField<&Scope::steps, parseStepRange, stepRangeText>, FilterEffect::KeepsSteps,
        [](const Trace& trace) { return !trace.steps().empty(); }, selectSteps},
    ScopeFilter{"phase", "P,...", "Keep the serving steps of these phases: prefill, decode, mixed", "Phase",
        typedField<&Scope::phases, parsePhases, phaseListText>, FilterEffect::KeepsSteps, hasServingSteps,
        selectPhases},
    ScopeFilter{"batch", "A[..B]", "Keep the serving steps with this many requests", "Batch",
        optionalField<&Scope::batch, parseBatchRange, batchRangeText>, FilterEffect::KeepsSteps, hasServingSteps,
        selectBatchSizes},
    ScopeFilter{"range", "FROM..TO", "Keep what starts on the device in this range, such as 1.5ms..2s", "Range",
        optionalField<&Scope::range, parseTimeRange, timeRangeText>, FilterEffect::KeepsTime,
        [](const Trace& trace) { return !trace.isOrdinal(); }, selectTimeRange},
    // `resolveLaunchRanges` has already left out the other ranks, so this only checks that the ranks exist.
    ScopeFilter{"rank", "R,...", "Keep these ranks", "Rank", typedField<&Scope::ranks, parseNumberList, numberListText>,
        FilterEffect::KeepsHardware, [](const Trace& trace) { return trace.ranks().size() > 1; },
        [](FilterPass& pass) { requireNumbers(pass.trace, "rank", pass.scope.ranks, pass.trace.ranks()); }},
    ScopeFilter{"device", "D,...", "Keep these devices", "Device",
        typedField<&Scope::devices, parseNumberList, numberListText>, FilterEffect::KeepsHardware,
        [](const Trace& trace) { return trace.devices().size() > 1; }, selectDevices},
    ScopeFilter{"kind", "K,...", "Keep these kinds: compute, communication, memory", "Kind",
        typedField<&Scope::kinds, parseKinds, kindListText>, FilterEffect::KeepsLaunches, hasAnyLaunch, selectKinds},
    ScopeFilter{"filter", "TEXT", "Keep kernels whose name contains TEXT; /.../ is a regular expression", "Filter",
        typedField<&Scope::filter, parseKernelPattern, std::identity{}>, FilterEffect::KeepsLaunches, hasAnyLaunch,
        selectMatchingKernels},
    ScopeFilter{"under", "NAME", "Keep what was issued under this module, function, op or annotation", "Under",
        typedField<&Scope::under, parseCodePath, std::identity{}>, FilterEffect::KeepsLaunches, mayHaveStacks,
        selectLaunchesUnder, nullptr, true},
    ScopeFilter{"merge-devices", "", "Merge the launches of an op on all chips of a mesh into one launch",
        "Merge chips", switchField<&Scope::mergeDevices>, FilterEffect::MergesLaunches,
        [](const Trace& trace) { return trace.isMesh() && (trace.devices().size() > 1 || trace.sourceCount() > 1); },
        selectMergedOps},
    ScopeFilter{"no-autotune", "", "Leave out the trials of Triton's autotuner", "No autotuning",
        switchField<&Scope::noAutotune>, FilterEffect::DropsLaunches, recordsAutotuneTrials, dropAutotuneTrials,
        &autotuneColumn},
};

} // namespace

std::span<const ScopeFilter> scopeFilters() { return declaredFilters; }

std::vector<std::pair<std::string_view, std::string>> filterValues(const Scope& scope)
{
    std::vector<std::pair<std::string_view, std::string>> values;
    for (const ScopeFilter& filter : scopeFilters()) {
        if (std::optional<std::string> text = filter.field.print(scope)) {
            values.emplace_back(filter.name, std::move(*text));
        }
    }
    return values;
}

Needs needsWithScope(Needs needs, const Scope& scope)
{
    for (const ScopeFilter& filter : scopeFilters()) {
        if (filter.field.print(scope)) {
            needs.events = needs.events || filter.needsEvents;
            needs.columns.insert(needs.columns.end(), filter.column != nullptr ? 1 : 0,
                filter.column != nullptr ? filter.column->name : "");
        }
    }
    return needs;
}

void setFilter(Scope& scope, std::string_view name, std::string_view text)
{
    for (const ScopeFilter& filter : scopeFilters()) {
        if (filter.name == name) {
            filter.field.parse(scope, text);
        }
    }
}

bool Scope::has(FilterEffect effect) const
{
    return std::ranges::any_of(
        scopeFilters(), [&](const ScopeFilter& entry) { return entry.effect == effect && entry.field.print(*this); });
}

bool Scope::filtersLaunches() const
{
    return has(FilterEffect::MergesLaunches) || has(FilterEffect::KeepsLaunches) || has(FilterEffect::DropsLaunches);
}

Scope carryOverSteps(Scope scope, const Trace& from, const Trace& to)
{
    // Steps that a scope defines count from 0 in both runs.
    if (!scope.steps || scope.has(FilterEffect::DefinesSteps)) {
        return scope;
    }
    const auto first = std::ranges::lower_bound(from.steps(), scope.steps->first) - from.steps().begin();
    const auto end = std::ranges::upper_bound(from.steps(), scope.steps->last) - from.steps().begin();
    const bool sharesNumbers = std::ranges::find_first_of(to.steps(), from.steps()) != to.steps().end();
    if (!sharesNumbers && first < end && first < std::ssize(to.steps())) {
        scope.steps = {to.steps()[first], to.steps()[std::min(end, std::ssize(to.steps())) - 1]};
    }
    return scope;
}

} // namespace kernlane

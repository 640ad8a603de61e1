#include "model/scope/filters.h"

#include "model/base/errors.h"
#include "model/table/text_filter.h"

namespace kernlane {
namespace {

/// `print` is called only for a member that differs from its default.
template <auto member, auto parse, auto print>
constexpr FilterField typedField{
    [](const Scope& scope) {
        return scope.*member != Scope().*member ? std::optional<std::string>(print(scope.*member)) : std::nullopt;
    },
    [](Scope& scope, std::string_view text) { scope.*member = parse(text); }};

template <auto member>
constexpr FilterField switchField
    = typedField<member, [](std::string_view) { return true; }, [](bool) { return std::string(); }>;

template <auto member, auto parse>
constexpr FilterField textField = typedField<member, parse, std::identity{}>;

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

constexpr std::array declaredFilters{
    ScopeFilter{"start", "NAME[@N]", "Keep what was issued from this signpost on (@0 first, @-1 last, @all)",
        textField<&Scope::start, parseSignpostName>},
    ScopeFilter{
        "stop", "NAME[@N]", "Keep what was issued before this signpost", textField<&Scope::stop, parseSignpostName>},
    ScopeFilter{"within", "NAME[@N]", "Keep what was issued inside the ranges of this name",
        textField<&Scope::within, parseSignpostName>},
    ScopeFilter{"steps", "A[..B]", "Keep these steps, by the trace's own numbers",
        optionalField<&Scope::steps, parseStepRange, stepRangeText>},
    ScopeFilter{"range", "FROM..TO", "Keep what starts on the device in this range, such as 1.5ms..2s",
        optionalField<&Scope::range, parseTimeRange, timeRangeText>},
    ScopeFilter{"rank", "R,...", "Keep these ranks", typedField<&Scope::ranks, parseNumberList, numberListText>},
    ScopeFilter{"device", "D,...", "Keep these devices", typedField<&Scope::devices, parseNumberList, numberListText>},
    ScopeFilter{"kind", "K,...", "Keep these kinds: compute, communication, memory",
        typedField<&Scope::kinds, parseKinds, kindListText>},
    ScopeFilter{"filter", "TEXT", "Keep kernels whose name contains TEXT; /.../ is a regular expression",
        textField<&Scope::filter, parseKernelPattern>},
    ScopeFilter{
        "merge-devices", "", "One launch for each op across the chips of a mesh", switchField<&Scope::mergeDevices>},
    ScopeFilter{"no-autotune", "", "Leave out the trials of Triton's autotuner", switchField<&Scope::noAutotune>},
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

void setFilter(Scope& scope, std::string_view name, std::string_view text)
{
    for (const ScopeFilter& filter : scopeFilters()) {
        if (filter.name == name) {
            filter.field.parse(scope, text);
        }
    }
}

} // namespace kernlane

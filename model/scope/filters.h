#pragma once

#include "model/scope/selection.h"

#include <functional>

namespace kernlane {

/// Reads and writes one member of a Scope as the text that a user types.
struct FilterField {
    /// Nothing if the filter is off. A switch that is on has an empty text.
    std::optional<std::string> (*print)(const Scope&);
    /// Throws UsageError.
    void (*parse)(Scope&, std::string_view text);
    void (*clear)(Scope&);
};

/// The Selection that is being built, which each filter narrows in turn.
struct FilterPass {
    const Trace& trace;
    const Scope& scope;
    const std::stop_token& stop;
    Selection& selection;
    std::vector<SelectedLaunch> launches;

    /// `filter` names the filter in the summary, if it leaves no launch.
    void keepLaunches(std::string_view filter, const std::function<bool(LaunchRef)>& isKept);
    /// Keeps these steps with their launches and their elapsed time.
    void keepSteps(std::string_view filter, const std::function<bool(const StepTime&)>& isKept);
};

/// The one declaration of a scope filter, from which its flag, help, workspace key and control are made.
struct ScopeFilter {
    /// The flag without its dashes, and the workspace key.
    std::string_view name;
    /// The flag's value as the help shows it. Empty for a switch.
    std::string_view valueName;
    std::string_view help;
    /// In the scope bar.
    std::string_view label;
    FilterField field;
    FilterEffect effect;
    /// Whether the filter can be of use for this trace. If not, the scope bar hides its control.
    bool (*applies)(const Trace&);
    /// Called if the filter is on. Null for the signposts, which `resolveLaunchRanges` takes together.
    void (*select)(FilterPass&);
    /// The optional column that `select` reads, if any. A load keeps that column while the filter is on.
    const ColumnKey* column = nullptr;
    /// Whether `select` reads host events, which a load then keeps.
    bool needsEvents = false;
};

std::span<const ScopeFilter> scopeFilters();

/// The name and typed value of each filter that is on. The value of a switch is empty.
std::vector<std::pair<std::string_view, std::string>> filterValues(const Scope& scope);

/// Adds what a load must keep for the filters of this scope.
Needs needsWithScope(Needs needs, const Scope& scope);

/// Sets a filter from its typed value, or turns a switch on. An unknown name is ignored. Throws UsageError.
void setFilter(Scope& scope, std::string_view name, std::string_view text);

/// Adapts a scope from one trace to another. If the traces share no step numbers, steps are mapped by position.
Scope carryOverSteps(Scope scope, const Trace& from, const Trace& to);

} // namespace kernlane

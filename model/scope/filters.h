#pragma once

#include "model/scope/scope.h"

namespace kernlane {

/// Reads and writes one member of a Scope as the text that a user types.
struct FilterField {
    /// Nothing if the filter is off. A switch that is on has an empty text.
    std::optional<std::string> (*print)(const Scope&);
    /// Throws UsageError.
    void (*parse)(Scope&, std::string_view text);
};

/// The one declaration of a scope filter. Its flag, help, workspace key and "Copy as command" text come from here.
struct ScopeFilter {
    /// The flag without its dashes, and the workspace key.
    std::string_view name;
    /// The flag's value as the help shows it. Empty for a switch.
    std::string_view valueName;
    std::string_view help;
    FilterField field;
};

std::span<const ScopeFilter> scopeFilters();

/// The name and typed value of each filter that is on. The value of a switch is empty.
std::vector<std::pair<std::string_view, std::string>> filterValues(const Scope& scope);

/// Sets a filter from its typed value, or turns a switch on. An unknown name is ignored. Throws UsageError.
void setFilter(Scope& scope, std::string_view name, std::string_view text);

} // namespace kernlane

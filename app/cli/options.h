#pragma once

#include "app/open_request.h"
#include "model/reports/params.h"
#include "model/scope/filters.h"

namespace kernlane {

class KindRules;

/// The scope flags as typed, by the name of their filter.
using FilterTexts = std::map<std::string_view, std::string>;

/// The parsed command line.
struct Options {
    std::vector<std::string> traces;
    std::vector<std::string> baselines;
    FilterTexts filters;
    FilterTexts baseFilters;
    FilterTexts candidateFilters;

    LoadFlags load;
    LaunchChoices choices;
    /// The rules that were read from `choices.rulesFile`.
    std::shared_ptr<const KindRules> kindRules;

    std::string format;
    std::string output;
    std::string sort;
    std::optional<std::int64_t> top;

    /// The subcommand's own flags.
    Params params;
    /// The flags that only `open` has.
    OpenRequest window;

    /// Returns the scope of the baseline or the candidate, whose flags override the common flags. Throws UsageError.
    [[nodiscard]] Scope scopeWith(FilterTexts sideFilters) const
    {
        sideFilters.insert(filters.begin(), filters.end());
        Scope scope;
        for (const auto& [name, text] : sideFilters) {
            setFilter(scope, name, text);
        }
        return scope;
    }
};

} // namespace kernlane

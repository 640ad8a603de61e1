#pragma once

#include "app/gui/runs/run_origin.h"
#include "model/trace/trace.h"
#include "parsers/loading/loader.h"

namespace kernlane {

// From paths to runs. All of it is slow, and knows no widget.

struct LoadedRun {
    TracePtr trace;
    RunOrigin origin;
    /// The index of the recipe that it was loaded by.
    std::size_t recipe = 0;
};

struct LoadedRuns {
    std::vector<LoadedRun> runs;
    std::vector<std::string> errors;
};

/// With no slash at its end.
std::filesystem::path absolutePath(const std::filesystem::path& path);
/// All that the paths hold, as one run that is named after them.
RunRecipe recipeFor(const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices = {});
/// "before" or "after".
RunRecipe exampleRecipe(const std::string& side);
/// One for each recording of the run, or for each file if it has one recording.
std::vector<RunRecipe> splitRecipes(const Trace& trace, const RunOrigin& origin);
RunRecipe mergedRecipe(const std::vector<RunRecipe>& recipes);

/// Sorts the files into the runs that they seem to be.
LoadedRuns loadGuessing(
    const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices, const LoadOptions& options);
/// A recipe gives its run, or an error if any part is missing. An input that several share is read once.
LoadedRuns loadRecipes(const std::vector<RunRecipe>& recipes, const LoadOptions& options);

} // namespace kernlane

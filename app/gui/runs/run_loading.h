#pragma once

#include "app/gui/runs/run_origin.h"
#include "model/trace/trace.h"
#include "parsers/loading/loader.h"

namespace kernlane {

// These functions turn paths into runs. They use no widgets, so they can run in the background.

struct LoadedRun {
    TracePtr trace;
    RunOrigin origin;
    std::size_t recipeIndex = 0;
};

struct LoadedRuns {
    std::vector<LoadedRun> runs;
    std::vector<std::string> errors;
};

/// The result is normalised and has no trailing slash.
std::filesystem::path absolutePath(const std::filesystem::path& path);
/// Makes one run of everything at `paths`, as the command line does.
RunRecipe recipeFor(const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices = {});
/// `side` is "before", "after", "serving-before", "serving-after" or "ranks".
RunRecipe exampleRecipe(const std::string& side);
/// Makes a recipe for each recording of the run or, if there is only one recording, for each file.
std::vector<RunRecipe> splitRecipes(const Trace& trace, const RunOrigin& origin);
RunRecipe mergedRecipe(const std::vector<RunRecipe>& recipes);

/// Loads the files and groups them into runs by `asSeparateRuns`.
LoadedRuns loadAndGroup(
    const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices, const LoadOptions& options);
/// A recipe for each path, in the order of the names, if the paths are runs and not the ranks or parts of one. Only the
/// first two are read to find that out.
std::vector<RunRecipe> recipesIfEachIsARun(
    std::vector<std::filesystem::path> paths, const LaunchChoices& choices, LoadOptions options);
/// Each recipe gives a run, or an error if a part is missing. Consecutive recipes with the same inputs share one load.
LoadedRuns loadRecipes(const std::vector<RunRecipe>& recipes, const LoadOptions& options);

} // namespace kernlane

#include "app/gui/runs/opener.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/runs/load_queue.h"
#include "model/reports/sweep/sweep.h"
#include "model/scope/filters.h"
#include "model/trace/column_access.h"
#include "model/vendors/gpu/graphs.h"
#include "parsers/loading/memory_watch.h"
#include "views/common/qt_text.h"

#include <QPointer>
#include <QWidget>

namespace kernlane {
namespace {

/// Of more runs than this, only two are opened, and the sweep loads the others in turn.
constexpr std::size_t mostRunsOpened = 8;

/// What opening some paths comes to. At most one of the members is not empty.
struct OpenedPaths {
    std::vector<SurveyedFile> tooLarge;
    std::vector<RunRecipe> toSweep;
    LoadedRuns loaded;
};

OpenedPaths loadUnlessTooMuch(const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices,
    std::uint64_t memory, const LoadOptions& options)
{
    std::vector<SurveyedFile> files = filesIfTooLarge(paths, memory, options.read.stop);
    if (paths.size() > mostRunsOpened || (paths.size() >= fewestRunsInSweep && !files.empty())) {
        if (std::vector<RunRecipe> recipes = recipesIfEachIsARun(paths, choices, options); !recipes.empty()) {
            return {.toSweep = std::move(recipes)};
        }
    }
    if (!files.empty()) {
        return {.tooLarge = std::move(files)};
    }
    OpenedPaths opened{.loaded = loadAndGroup(paths, choices, options)};
    if (opened.loaded.runs.size() > mostRunsOpened) {
        for (const LoadedRun& run : std::exchange(opened.loaded.runs, {})) {
            opened.toSweep.push_back({run.trace->name(), run.origin.inputs, choices});
        }
    }
    return opened;
}

/// Finds an open run that was read from the same, unchanged files with the same choices.
Run* openCopyOf(const RunSet& runs, const RunOrigin& origin)
{
    const auto isSame = [](const RunInput& left, const RunInput& right) {
        return left.path == right.path && left.members == right.members && left.fingerprint == right.fingerprint;
    };
    const auto found = std::ranges::find_if(runs.all(), [&](const Run* run) {
        return std::ranges::equal(run->origin().inputs, origin.inputs, isSame)
            && run->origin().choices == origin.choices && !run->origin().hasChangedOnDisk();
    });
    return found != runs.all().end() ? *found : nullptr;
}

void warnOfChangedInputs(RunOrigin& origin, const RunRecipe& recipe)
{
    for (const RunInput& saved : recipe.inputs) {
        const auto now = std::ranges::find(origin.inputs, saved.path, &RunInput::path);
        if (!saved.fingerprint.empty() && now != origin.inputs.end()
            && (now->size != saved.size || now->fingerprint != saved.fingerprint)) {
            origin.notices.push_back({Severity::Warning,
                saved.path.string()
                    + ": it has changed since the workspace was saved, so the scope and the signposts may no longer "
                      "fit"});
        }
    }
}

/// As on the command line, a --steps for both runs goes by position if the runs share no step numbers.
Scope scopeInPair(const OpenRequest& request, const Run& baseline, const Run& run)
{
    if (&run == &baseline) {
        return request.baselineScope;
    }
    const Scope& scope = request.scope;
    return scope.steps == request.baselineScope.steps && scope.stepMarks == request.baselineScope.stepMarks
        ? carryOverSteps(scope, *baseline.trace(), *run.trace())
        : scope;
}

std::string firstPageOf(const std::vector<Run*>& runs)
{
    const Trace& trace = *runs[runs.size() > 1 ? 1 : 0]->trace();
    if (trace.hasOpTests()) {
        return "ops";
    }
    if (runs.size() > 1) {
        return runs.size() >= fewestRunsInSweep ? "sweep" : "compare";
    }
    // Without launches, the overview has nothing to say about a trace that has times.
    const bool hasTracks
        = std::ranges::any_of(trace.sources(), [](const Source& source) { return !source.tracks.empty(); });
    return trace.launchCount() == 0 && hasTracks && !trace.isOrdinal() ? "timeline" : "overview";
}

/// Whether `loaded`, from `paths`, holds only capture traces that the run's graph replays have not been offered yet.
bool areCapturesFor(const Run* run, const std::vector<std::filesystem::path>& paths, const LoadedRuns& loaded)
{
    const auto isCapture
        = [](const LoadedRun& each) { return std::ranges::all_of(each.trace->sources(), &Source::isCaptureTrace); };
    return run != nullptr && hasColumn(*run->trace(), graphColumn) && !loaded.runs.empty()
        && std::ranges::all_of(loaded.runs, isCapture)
        && std::ranges::find_first_of(paths, run->origin().choices.captures) == paths.end();
}

} // namespace

Opener::Opener(RunSet& runs, LoadQueue& queue, QWidget* window)
    : QObject(window)
    , m_runs(runs)
    , m_queue(queue)
    , m_window(window)
{
    connect(&queue, &LoadQueue::failed, this, &Opener::failed);
}

void Opener::open(const OpenRequest& request)
{
    m_latestChoices = request.choices;
    const OnRuns show = [this, request](const std::vector<Run*>& runs) { showRuns(runs, request); };
    if (request.opensDemo) {
        openRecipes({exampleRecipe("before"), exampleRecipe("after")}, show);
    }
    if (request.example == "ranks") {
        openRecipes({exampleRecipe(request.example)}, show);
    } else if (request.example == "serving") {
        openRecipes({exampleRecipe("serving-before"), exampleRecipe("serving-after")}, show);
    }
    if (!request.baselinePaths.empty()) {
        openRecipes(
            {recipeFor(request.baselinePaths, m_latestChoices), recipeFor(request.paths, m_latestChoices)}, show);
    } else if (!request.paths.empty()) {
        openPaths(request.paths, show, request.screenshot.empty());
    }
}

void Opener::compareWithActive(const std::vector<std::filesystem::path>& paths)
{
    openPaths(paths, [this, baseline = QPointer(m_runs.active())](std::vector<Run*> runs) {
        if (!baseline.isNull() && !runs.empty()) {
            std::erase(runs, baseline);
            runs.insert(runs.begin(), baseline);
        }
        showRuns(runs, {});
    });
}

void Opener::openRecipes(const std::vector<RunRecipe>& recipes, const OnRuns& onRuns)
{
    std::vector<QPointer<Run>> found;
    std::vector<RunRecipe> toLoad;
    std::vector<std::size_t> recipeIndices;
    for (const RunRecipe& recipe : recipes) {
        if (found.emplace_back(openCopyOf(m_runs, {recipe.inputs, recipe.choices})).isNull()) {
            toLoad.push_back(recipe);
            recipeIndices.push_back(found.size() - 1);
        }
    }
    m_queue.enqueue([toLoad](const LoadOptions& options) { return loadRecipes(toLoad, options); },
        [this, toLoad, found, recipeIndices, onRuns](LoadedRuns loaded) {
            for (LoadedRun& run : loaded.runs) {
                warnOfChangedInputs(run.origin, toLoad[run.recipeIndex]);
            }
            const std::vector<Run*> added = addRuns(loaded);
            std::vector<Run*> runs(found.begin(), found.end());
            for (std::size_t index = 0; index < added.size(); ++index) {
                runs[recipeIndices[loaded.runs[index].recipeIndex]] = added[index];
            }
            onRuns(runs);
        });
}

void Opener::toggleLaunchesFrom(Run* run, const std::string& track)
{
    RunRecipe recipe = run->recipe();
    if (std::erase(recipe.choices.launchesFrom, track) == 0) {
        recipe.choices.launchesFrom.push_back(track);
    }
    replaceRuns({run}, {recipe});
}

void Opener::merge(const std::vector<Run*>& runs)
{
    std::vector<RunRecipe> recipes;
    std::ranges::transform(runs, std::back_inserter(recipes), &Run::recipe);
    replaceRuns(runs, {mergedRecipe(recipes)});
}

void Opener::replaceRuns(const std::vector<Run*>& old, const std::vector<RunRecipe>& recipes)
{
    m_queue.enqueue([recipes](const LoadOptions& options) { return loadRecipes(recipes, options); },
        [this, watched = std::vector<QPointer<Run>>(old.begin(), old.end()), count = recipes.size()](
            LoadedRuns loaded) {
            const std::vector<Run*> before = stillOpen(watched);
            if (before.size() < watched.size()) {
                return;
            }
            if (loaded.runs.size() < count) {
                loaded.runs.clear();
                loaded.errors.push_back(tr("%1 was not changed.").arg(before.front()->name()).toStdString());
            }
            if (const std::vector<Run*> after = addRuns(loaded); !after.empty()) {
                m_runs.replace(before, after);
            }
        });
}

void Opener::openPaths(const std::vector<std::filesystem::path>& paths, const OnRuns& onRuns, bool mayAsk)
{
    std::vector<QPointer<Run>> alreadyOpen;
    std::vector<std::filesystem::path> toLoad;
    for (const std::filesystem::path& path : paths) {
        const auto holdsInput
            = [input = absolutePath(path)](const Run* run) { return run->origin().isCurrentCopyOf(input); };
        if (const auto run = std::ranges::find_if(m_runs.all(), holdsInput); run == m_runs.all().end()) {
            toLoad.push_back(absolutePath(path));
        } else if (std::ranges::count(alreadyOpen, *run, &QPointer<Run>::data) == 0) {
            alreadyOpen.emplace_back(*run);
        }
    }
    const OnRuns onAdded = [alreadyOpen, onRuns](const std::vector<Run*>& added) {
        std::vector<Run*> runs = stillOpen(alreadyOpen);
        runs.insert(runs.end(), added.begin(), added.end());
        onRuns(runs);
    };
    const std::uint64_t memory = freeMemory();
    m_queue.enqueue(
        [toLoad, memory, mayAsk, choices = m_latestChoices](const LoadOptions& options) {
            return loadUnlessTooMuch(
                toLoad, choices, mayAsk ? memory : std::numeric_limits<std::uint64_t>::max(), options);
        },
        [this, toLoad, memory, onAdded](const OpenedPaths& result) {
            const auto& [files, toSweep, loaded] = result;
            if (!files.empty()) {
                askWhichFiles(files, memory, onAdded);
            } else if (!toSweep.empty()) {
                addRuns(loaded);
                openAsSweep(toSweep, onAdded);
            } else if (areCapturesFor(m_runs.active(), toLoad, loaded)) {
                RunRecipe recipe = m_runs.active()->recipe();
                std::ranges::copy(toLoad, std::back_inserter(recipe.choices.captures));
                replaceRuns({m_runs.active()}, {recipe});
            } else {
                onAdded(addUnlessOpen(loaded));
            }
        });
}

void Opener::askWhichFiles(const std::vector<SurveyedFile>& files, std::uint64_t memory, const OnRuns& onRuns)
{
    std::vector<ChecklistEntry> entries;
    std::uint64_t needed = 0;
    for (const SurveyedFile& file : files) {
        needed += file.estimatedMemory;
        entries.push_back({displayText(file.path.string()), toQString(file.format), file.size, needed <= memory});
    }
    askWhichToOpen(m_window,
        tr("These %1 files may need %2 of memory, and %3 is free.")
            .arg(files.size())
            .arg(sizeText(needed), sizeText(memory)),
        entries, [this, files, onRuns](const std::vector<std::size_t>& chosen) {
            std::vector<std::filesystem::path> paths;
            std::ranges::transform(
                chosen, std::back_inserter(paths), [&](std::size_t index) { return files[index].path; });
            openPaths(paths, onRuns, false);
        });
}

void Opener::openAsSweep(std::vector<RunRecipe> recipes, const OnRuns& onRuns)
{
    const std::vector ends{recipes.front(), recipes.back()};
    openRecipes(ends, [this, recipes = std::move(recipes), onRuns](const std::vector<Run*>& runs) {
        m_openedForSweep.clear();
        m_runs.setSweepList(recipes);
        m_hasNewSweep = std::ranges::count(runs, nullptr) < std::ssize(runs);
        onRuns(runs);
    });
}

void Opener::compareSwept(const RunRecipe& baseline, const RunRecipe& candidate, const Scope& scope)
{
    const auto show = [this, scope, before = std::vector<QPointer<Run>>(m_runs.all().begin(), m_runs.all().end())](
                          const std::vector<Run*>& runs) {
        if (std::ranges::count(runs, nullptr) > 0) {
            return;
        }
        const Run* scoped = m_runs.active() != nullptr ? m_runs.active() : runs.front();
        for (Run* run : runs) {
            run->setScope(carryOverSteps(scope, *scoped->trace(), *run->trace()));
        }
        showRuns(runs, {.page = "compare"});
        // Otherwise each comparison would keep two more runs in memory. A run that holds the user's work stays.
        for (Run* run : stillOpen(m_openedForSweep)) {
            if (std::ranges::count(runs, run) == 0 && run->marks().empty() && run->state().label.isEmpty()) {
                m_runs.close(run);
            }
        }
        std::ranges::copy_if(runs, std::back_inserter(m_openedForSweep),
            [&](Run* run) { return std::ranges::count(before, run, &QPointer<Run>::data) == 0; });
    };
    // An open run is named by its own recipe, so that it is not loaded again.
    std::vector recipes{baseline, candidate};
    for (const SweptRun& run : m_runs.swept()) {
        for (RunRecipe& recipe : recipes) {
            recipe = run.open != nullptr && run.recipe.name == recipe.name
                    && run.recipe.inputs.front().path == recipe.inputs.front().path
                ? run.open->recipe()
                : recipe;
        }
    }
    openRecipes(recipes, show);
}

std::vector<Run*> Opener::addRuns(const LoadedRuns& loaded)
{
    std::vector<Run*> runs;
    for (const LoadedRun& each : loaded.runs) {
        const Run* run = runs.emplace_back(m_runs.add(each.trace, each.origin));
        std::vector<Notice> warnings = run->notices();
        std::erase_if(warnings, [](const Notice& notice) { return notice.severity != Severity::Warning; });
        if (!warnings.empty()) {
            const QString first = displayText(warnings.front().text());
            Q_EMIT warned(warnings.size() == 1
                    ? first
                    : tr("%1 (%2 more under Notices)").arg(first, QString::number(warnings.size() - 1)));
        }
    }
    for (const std::string& error : loaded.errors) {
        Q_EMIT failed(displayText(error));
    }
    return runs;
}

std::vector<Run*> Opener::addUnlessOpen(const LoadedRuns& loaded)
{
    std::vector<Run*> runs;
    std::ranges::transform(loaded.runs, std::back_inserter(runs),
        [this](const LoadedRun& each) { return openCopyOf(m_runs, each.origin); });
    for (std::size_t index = 0; index < runs.size(); ++index) {
        runs[index] = runs[index] != nullptr ? runs[index] : addRuns({.runs = {loaded.runs[index]}}).front();
    }
    addRuns({.errors = loaded.errors});
    return runs;
}

void Opener::showRuns(std::vector<Run*> runs, const OpenRequest& request)
{
    std::erase(runs, nullptr);
    if (runs.empty()) {
        return;
    }
    const bool isPair = runs.size() > 1;
    QStringList paths;
    for (Run* run : runs) {
        if (const Scope scope = isPair ? scopeInPair(request, *runs.front(), *run) : request.scope; scope != Scope()) {
            run->setScope(scope);
        }
        for (const RunInput& input : run->origin().inputs) {
            if (!input.isExample()) {
                paths << QString::fromStdString(input.path.string());
            }
        }
    }
    if (isPair) {
        m_runs.markBaseline(runs[0]);
        m_runs.markCandidate(runs[1]);
    }
    m_runs.activate(runs[isPair ? 1 : 0]);
    const std::string page = std::exchange(m_hasNewSweep, false) ? "sweep" : firstPageOf(runs);
    Q_EMIT opened(request.page.empty() ? page : request.page, paths);
}

} // namespace kernlane

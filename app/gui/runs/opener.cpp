#include "app/gui/runs/opener.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/runs/load_queue.h"
#include "model/scope/filters.h"
#include "model/trace/column_access.h"
#include "model/vendors/gpu/graphs.h"
#include "parsers/loading/memory_watch.h"
#include "views/common/qt_text.h"

#include <QPointer>
#include <QWidget>

namespace kernlane {
namespace {

constexpr std::ptrdiff_t maxRunsWithoutAsking = 8;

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
        return "compare";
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
            const auto files
                = mayAsk ? filesIfTooLarge(toLoad, memory, options.read.stop) : std::vector<SurveyedFile>();
            return std::pair(files, files.empty() ? loadAndGroup(toLoad, choices, options) : LoadedRuns());
        },
        [this, toLoad, memory, mayAsk, onAdded](const std::pair<std::vector<SurveyedFile>, LoadedRuns>& result) {
            const auto& [files, loaded] = result;
            const auto isNew = [this](const LoadedRun& run) { return openCopyOf(m_runs, run.origin) == nullptr; };
            if (!files.empty()) {
                askWhichFiles(files, memory, onAdded);
            } else if (areCapturesFor(m_runs.active(), toLoad, loaded)) {
                RunRecipe recipe = m_runs.active()->recipe();
                std::ranges::copy(toLoad, std::back_inserter(recipe.choices.captures));
                replaceRuns({m_runs.active()}, {recipe});
            } else if (mayAsk && std::ranges::count_if(loaded.runs, isNew) > maxRunsWithoutAsking) {
                askWhichRuns(loaded, onAdded);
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

void Opener::askWhichRuns(const LoadedRuns& loaded, const OnRuns& onRuns)
{
    addRuns({.errors = loaded.errors});
    std::vector<ChecklistEntry> entries;
    for (const LoadedRun& run : loaded.runs) {
        ChecklistEntry& entry
            = entries.emplace_back(displayText(run.trace->name()), toQString(run.trace->source(0).format));
        for (const RunInput& input : run.origin.inputs) {
            entry.size += input.size;
        }
        entry.isChecked = entries.size() + 2 > loaded.runs.size() || openCopyOf(m_runs, run.origin) != nullptr;
    }
    askWhichToOpen(m_window, tr("There are %1 runs, the oldest first.").arg(entries.size()), entries,
        [this, loaded, onRuns](const std::vector<std::size_t>& chosen) {
            LoadedRuns kept;
            std::ranges::transform(
                chosen, std::back_inserter(kept.runs), [&](std::size_t index) { return loaded.runs[index]; });
            onRuns(addUnlessOpen(kept));
        });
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
    Q_EMIT opened(request.page.empty() ? firstPageOf(runs) : request.page, paths);
}

} // namespace kernlane

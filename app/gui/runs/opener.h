#pragma once

#include "app/gui/runs/file_survey.h"
#include "app/gui/runs/run_loading.h"
#include "app/gui/runs/run_set.h"
#include "app/open_request.h"

namespace kernlane {

class LoadQueue;

/// Turns paths into open runs, and decides which are compared and what is shown first. Opening closes no run.
class Opener : public QObject {
    Q_OBJECT

public:
    /// The callback gets the run of each recipe, or null for a recipe that failed to load.
    using OnRuns = std::function<void(const std::vector<Run*>&)>;

    Opener(RunSet& runs, LoadQueue& queue, QWidget* window);

    /// One run opens on the overview, or on the timeline if it has no launches. Two runs open on the
    /// comparison, more on the sweep, and an op report opens on its tests. A capture trace goes to the active run, if
    /// that replays graphs.
    void open(const OpenRequest& request);
    /// Makes the active run the baseline, and the run at `paths` the candidate.
    void compareWithActive(const std::vector<std::filesystem::path>& paths);
    /// Opens two runs of the sweep on the comparison. The sweep's runs that were opened for the last one are closed.
    void compareSwept(const RunRecipe& baseline, const RunRecipe& candidate, const Scope& scope);
    /// A run whose files differ from its recipe's fingerprints gets a notice.
    void openRecipes(const std::vector<RunRecipe>& recipes, const OnRuns& onRuns);

    // The next four functions read the files again. If the load fails, the runs stay as they are.

    /// The run keeps its scope, signposts and viewport.
    void reload(Run* run) { replaceRuns({run}, {run->recipe()}); }
    /// Switches whether the slices of `track` count as launches.
    void toggleLaunchesFrom(Run* run, const std::string& track);
    void split(Run* run) { replaceRuns({run}, splitRecipes(*run->trace(), run->origin())); }
    void merge(const std::vector<Run*>& runs);

Q_SIGNALS:
    /// `paths` are the inputs on disk that gave the runs.
    void opened(const std::string& page, const QStringList& paths);
    void failed(const QString& message);
    /// A run opened, but some of its data was skipped or damaged.
    void warned(const QString& message);

private:
    void openPaths(const std::vector<std::filesystem::path>& paths, const OnRuns& onRuns, bool mayAsk = true);
    void askWhichFiles(const std::vector<SurveyedFile>& files, std::uint64_t memory, const OnRuns& onRuns);
    /// Lists the runs for the sweep, and opens only the first and the last.
    void openAsSweep(std::vector<RunRecipe> recipes, const OnRuns& onRuns);
    void replaceRuns(const std::vector<Run*>& old, const std::vector<RunRecipe>& recipes);
    std::vector<Run*> addRuns(const LoadedRuns& loaded);
    /// Keeps the order of `loaded`. A run that is already open is returned instead of being added again.
    std::vector<Run*> addUnlessOpen(const LoadedRuns& loaded);
    void showRuns(std::vector<Run*> runs, const OpenRequest& request);

    RunSet& m_runs;
    LoadQueue& m_queue;
    QWidget* m_window;
    LaunchChoices m_latestChoices;
    std::vector<QPointer<Run>> m_openedForSweep;
    bool m_hasNewSweep = false;
};

} // namespace kernlane

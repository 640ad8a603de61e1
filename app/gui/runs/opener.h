#pragma once

#include "app/gui/runs/file_survey.h"
#include "app/gui/runs/run_loading.h"
#include "app/gui/runs/run_set.h"
#include "app/open_request.h"

class QWidget;

namespace kernlane {

class LoadQueue;

/// Turns paths into open runs, and decides which are compared and what is shown first. Opening only ever adds.
class Opener : public QObject {
    Q_OBJECT

public:
    /// For each recipe its run, or null if that failed.
    using OnRuns = std::function<void(const std::vector<Run*>&)>;

    Opener(RunSet& runs, LoadQueue& queue, QWidget* window);

    /// One run opens on the overview, or on the timeline if it has no launches. Two or more open on the comparison,
    /// and op reports on their tests.
    void open(const OpenRequest& request);
    /// Makes the active run the baseline, and what these paths hold the candidate.
    void compareWithActive(const std::vector<std::filesystem::path>& paths);
    /// A run whose files differ from its recipe's fingerprints gets a notice.
    void openRecipes(const std::vector<RunRecipe>& recipes, const OnRuns& onRuns);

    // These read the files again. If that fails, the runs stay as they are.

    /// It keeps its scope, signposts and place.
    void reload(Run* run);
    /// Reloads it with the slices of that track as launches, or without them if they were.
    void toggleLaunchesFrom(Run* run, const std::string& track);
    /// Into a run for each file.
    void split(Run* run);
    void merge(const std::vector<Run*>& runs);

    /// In place of the memory that is free.
    void limitMemory(std::uint64_t bytes) { m_memoryLimit = bytes; }

Q_SIGNALS:
    /// `paths` are the inputs on disk that gave the runs.
    void opened(kernlane::View view, const QStringList& paths);
    void failed(const QString& message);
    /// A run opened, but part of its data did not.
    void warned(const QString& message);

private:
    void openGuessing(const std::vector<std::filesystem::path>& paths, const OnRuns& onRuns, bool mayAsk = true);
    void askWhichFiles(const std::vector<SurveyedFile>& files, std::uint64_t memory, const OnRuns& onRuns);
    void askWhichRuns(const LoadedRuns& loaded, const OnRuns& onRuns);
    void replaceRuns(const std::vector<Run*>& old, const std::vector<RunRecipe>& recipes);
    std::vector<Run*> adopt(const LoadedRuns& loaded);
    /// In the same order. One that is open already stands for its copy.
    std::vector<Run*> adoptUnlessOpen(const LoadedRuns& loaded);
    void present(std::vector<Run*> runs, const OpenRequest& request);

    RunSet& m_runs;
    LoadQueue& m_queue;
    QWidget* m_window;
    std::optional<std::uint64_t> m_memoryLimit;
    /// Those of the latest request.
    LaunchChoices m_choices;
};

} // namespace kernlane

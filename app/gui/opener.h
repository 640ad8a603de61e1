#pragma once

#include "app/gui/load_queue.h"
#include "app/open_request.h"

namespace kernlane {

/// Turns paths into open runs, and decides which are compared and what is shown first. Opening only ever adds.
class Opener : public QObject {
    Q_OBJECT

public:
    Opener(RunSet& runs, LoadQueue& queue, QObject* parent);

    /// One run opens on the overview, two or more on the comparison, and op reports on their tests.
    void open(const OpenRequest& request);
    /// Makes the active run the baseline, and what these paths hold the candidate.
    void compareWithActive(const std::vector<std::filesystem::path>& paths);
    /// Reads the active run's files again. It keeps its scope, signposts and place, and stays as it is if that fails.
    void reloadActive();

Q_SIGNALS:
    /// `paths` are the inputs on disk that gave the runs.
    void opened(kernlane::View view, const QStringList& paths);
    void failed(const QString& message);
    /// A run opened, but part of its data did not.
    void warned(const QString& message);

private:
    using OnRuns = std::function<void(const std::vector<Run*>&)>;

    void openGuessing(const std::vector<std::filesystem::path>& paths, const OnRuns& onRuns);
    std::vector<Run*> adopt(LoadedRuns loaded);
    void present(const std::vector<Run*>& runs, const OpenRequest& request);

    RunSet& m_runs;
    LoadQueue& m_queue;
};

} // namespace kernlane

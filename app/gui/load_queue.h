#pragma once

#include "app/gui/run_set.h"
#include "parsers/loader.h"

#include <QWidget>

#include <deque>

class QLabel;
class QProgressBar;
class QTimer;

namespace kernlane {

struct LoadedRuns {
    std::vector<std::pair<TracePtr, RunOrigin>> runs;
    std::vector<std::string> errors;
};

struct LoadTask {
    enum class Grouping : std::uint8_t {
        /// The files are sorted into the runs that they seem to be.
        Guess,
        /// Each batch is one run.
        RunPerBatch,
    };

    std::vector<std::vector<Input>> batches;
    Grouping grouping = Grouping::Guess;
    std::function<void(LoadedRuns)> onDone;
};

/// Loads in the background, one task after the other, and shows the progress with a Cancel button.
class LoadQueue : public QWidget {
    Q_OBJECT

public:
    LoadQueue(unsigned threads, QWidget* parent);

    void enqueue(LoadTask task);
    /// Drops the running task and all that wait.
    void cancel();

Q_SIGNALS:
    void cancelled();

private:
    struct SharedProgress;

    void startNext();
    void finishTask(LoadedRuns loaded);
    void showProgress();

    unsigned m_threads;
    std::deque<LoadTask> m_tasks;
    std::shared_ptr<SharedProgress> m_progress;
    QLabel* m_label;
    QProgressBar* m_bar;
    QTimer* m_timer;
    BackgroundJob m_job;
};

} // namespace kernlane

#pragma once

#include "parsers/loading/loader.h"
#include "views/background_job.h"

#include <QWidget>

#include <deque>

class QLabel;
class QProgressBar;
class QTimer;

namespace kernlane {

/// Loads in the background, one task after the other, and shows the progress with a Cancel button.
class LoadQueue : public QWidget {
    Q_OBJECT

public:
    /// It adds to `options` a way to stop and to show progress.
    LoadQueue(LoadOptions options, QWidget* parent);

    /// `load(LoadOptions)` must own all that it reads. `onDone` gets its result on the GUI thread.
    template <class Load, class OnDone>
    void enqueue(const Load& load, const OnDone& onDone)
    {
        enqueueTask([load, onDone](const LoadOptions& options) -> Completion {
            return [onDone, result = load(options)] { onDone(result); };
        });
    }
    /// Drops the running task and all that wait.
    void cancel();

Q_SIGNALS:
    void cancelled();
    void failed(const QString& message);

private:
    struct SharedProgress;
    using Completion = std::function<void()>;
    using Task = std::function<Completion(const LoadOptions&)>;

    void enqueueTask(Task task);
    void startNext();
    void finishTask(const Completion& completion);
    void showProgress();

    LoadOptions m_options;
    std::deque<Task> m_tasks;
    std::shared_ptr<SharedProgress> m_progress;
    QLabel* m_label;
    QProgressBar* m_bar;
    QTimer* m_timer;
    BackgroundJob m_job;
};

} // namespace kernlane

#pragma once

#include "parsers/loading/loader.h"
#include "views/common/background_job.h"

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
    /// Each task gets `options`, with its own stop token and progress callback.
    LoadQueue(LoadOptions options, QWidget* parent);

    /// `load(LoadOptions)` must own the data that it reads. `onDone` gets the result on the GUI thread.
    template <class Load, class OnDone>
    void enqueue(const Load& load, const OnDone& onDone)
    {
        m_tasks.emplace_back([load, onDone](const LoadOptions& options) -> Completion {
            return [onDone, result = load(options)] { onDone(result); };
        });
        if (m_tasks.size() == 1) {
            startNext();
        }
    }

Q_SIGNALS:
    void cancelled();
    void failed(const QString& message);

private:
    struct SharedProgress;
    using Completion = std::function<void()>;
    using Task = std::function<Completion(const LoadOptions&)>;

    void cancelAll();
    void startNext();
    void finishTask(const Completion& completion);
    void showProgress();

    LoadOptions m_options;
    std::deque<Task> m_tasks;
    std::shared_ptr<SharedProgress> m_progress;
    QLabel* m_label;
    QProgressBar* m_bar;
    QTimer* m_timer;
    BackgroundJob m_job{this, BackgroundJob::Kind::Other};
};

} // namespace kernlane

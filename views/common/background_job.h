#pragma once

#include <QString>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

class QWidget;

namespace kernlane {

/// Runs one task at a time off the GUI thread. Starting another task or destroying the job requests a stop and drops
/// the old task's result. The callbacks run on the GUI thread, and may therefore use the job's owner.
class BackgroundJob {
public:
    using OnFailure = std::function<void(const QString& message)>;

    /// The status bar shows that an analysis runs, and can cancel it. Other jobs have their own controls, or are not
    /// waited for.
    enum class Kind : std::uint8_t { Analysis, Other };

    BackgroundJob() = default;
    /// `view` is the widget that shows the result, if only one does.
    explicit BackgroundJob(const QWidget* view, Kind kind = Kind::Analysis)
        : m_view(view)
        , m_kind(kind)
    {
    }
    BackgroundJob(const BackgroundJob&) = delete;
    BackgroundJob& operator=(const BackgroundJob&) = delete;
    ~BackgroundJob() { cancel(); }

    /// `work(stop_token)` must own the data that it reads. `onDone` gets the result, and `onFailure` an error message.
    template <class Work, class OnDone>
    void start(Work work, OnDone onDone, OnFailure onFailure)
    {
        startErased(
            [work = std::move(work), onDone = std::move(onDone)](const std::stop_token& stop) -> Completion {
                auto result = std::make_shared<decltype(work(stop))>(work(stop));
                return [onDone, result] { onDone(std::move(*result)); };
            },
            std::move(onFailure));
    }

    void cancel();
    /// For an owner that does more than to start the job. Without this, an interrupted task is simply run again.
    void setRestart(std::function<void()> restart) { m_restart = std::move(restart); }

    /// How long the oldest analysis has been running. Zero if none runs.
    static std::chrono::milliseconds ageOfAnalyses();
    /// Stops the running analyses, and gives `interruptedMessage` to the `onFailure` of each.
    static void interruptAnalyses();
    static QString interruptedMessage();
    /// Is given the view of an analysis, which may be null.
    using IsWanted = std::function<bool(const QWidget* view)>;
    /// Both skip an interrupted analysis whose owner has since cancelled it or started another.
    static bool canResumeAnalyses(const IsWanted& isWanted);
    static void resumeAnalyses(const IsWanted& isWanted);

    /// Whether every job of the program has ended and delivered its result.
    static bool areAllIdle() { return runningJobs == 0; }

private:
    using Completion = std::function<void()>;

    struct Task {
        std::function<Completion(const std::stop_token&)> work;
        OnFailure onFailure;
    };

    void startErased(std::function<Completion(const std::stop_token&)> work, OnFailure onFailure);

    /// Only the GUI thread uses these, so they need no lock.
    static inline int runningJobs = 0;
    /// The oldest first.
    static inline std::vector<BackgroundJob*> runningAnalyses;
    static inline std::vector<BackgroundJob*> interruptedAnalyses;

    const QWidget* m_view = nullptr;
    Kind m_kind = Kind::Analysis;
    std::function<void()> m_restart;
    std::stop_source m_stop;
    /// Null unless the job runs or was interrupted.
    std::shared_ptr<const Task> m_task;
    std::chrono::steady_clock::time_point m_started;
};

} // namespace kernlane

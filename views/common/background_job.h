#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <stop_token>

namespace kernlane {

/// Runs one task at a time off the GUI thread. Starting another task or destroying the job requests a stop and drops
/// the old task's result. The callbacks run on the GUI thread, and may therefore use the job's owner.
class BackgroundJob {
public:
    using OnFailure = std::function<void(const QString& message)>;

    BackgroundJob() = default;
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

    void cancel() { m_stop.request_stop(); }

    /// Whether every job of the program has ended and delivered its result.
    static bool areAllIdle() { return runningJobs == 0; }

private:
    using Completion = std::function<void()>;

    void startErased(std::function<Completion(const std::stop_token&)> work, OnFailure onFailure);

    /// Only the GUI thread uses this count, so it needs no lock.
    static inline int runningJobs = 0;
    std::stop_source m_stop;
};

} // namespace kernlane

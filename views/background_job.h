#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <stop_token>

namespace kernlane {

/// Runs one piece of work at a time off the GUI thread. A newer request stops the older one and drops its result, as
/// does destroying the job. So its callbacks, which run on the GUI thread, may use the object that owns it.
class BackgroundJob {
public:
    using OnFailure = std::function<void(const QString& message)>;

    BackgroundJob() = default;
    BackgroundJob(const BackgroundJob&) = delete;
    BackgroundJob& operator=(const BackgroundJob&) = delete;
    ~BackgroundJob() { cancel(); }

    /// `work(stop_token)` must own all that it reads. `onDone` gets its result; `onFailure` the text of its exception.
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
    static bool areAllIdle();

private:
    using Completion = std::function<void()>;

    void startErased(std::function<Completion(const std::stop_token&)> work, OnFailure onFailure);

    std::stop_source m_stop;
};

} // namespace kernlane

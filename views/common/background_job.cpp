#include "views/common/background_job.h"

#include "views/common/qt_text.h"

#include <QCoreApplication>
#include <QThreadPool>

#include <algorithm>

namespace kernlane {

void BackgroundJob::startErased(std::function<Completion(const std::stop_token&)> work, OnFailure onFailure)
{
    cancel();
    m_stop = {};
    m_task = std::make_shared<Task>(Task{std::move(work), std::move(onFailure)});
    m_started = std::chrono::steady_clock::now();
    ++runningJobs;
    if (m_kind == Kind::Analysis) {
        runningAnalyses.push_back(this);
    }

    // A load and an export must not keep a table waiting, however few cores there are.
    constexpr int minThreads = 4;
    QThreadPool* pool = QThreadPool::globalInstance();
    pool->setMaxThreadCount(std::max(pool->maxThreadCount(), minThreads));

    pool->start([this, task = m_task, stop = m_stop.get_token(), application = QCoreApplication::instance()] {
        const OnFailure& fail = task->onFailure;
        Completion completion;
        try {
            completion = stop.stop_requested() ? Completion() : task->work(stop);
        } catch (const std::bad_alloc&) {
            completion = [fail] { fail(QCoreApplication::translate("BackgroundJob", "There is not enough memory.")); };
        } catch (const std::exception& error) {
            completion = [fail, message = sentence(error.what())] { fail(message); };
        }
        QMetaObject::invokeMethod(
            application,
            [this, completion, stop] {
                // A job that has been destroyed has asked for a stop.
                if (!stop.stop_requested()) {
                    std::erase(runningAnalyses, this);
                    m_task = nullptr;
                    completion();
                }
                --runningJobs;
            },
            Qt::QueuedConnection);
    });
}

void BackgroundJob::cancel()
{
    m_stop.request_stop();
    m_task = nullptr;
    std::erase(runningAnalyses, this);
    std::erase(interruptedAnalyses, this);
}

std::chrono::milliseconds BackgroundJob::ageOfAnalyses()
{
    using namespace std::chrono;
    return runningAnalyses.empty() ? milliseconds::zero()
                                   : ceil<milliseconds>(steady_clock::now() - runningAnalyses.front()->m_started);
}

QString BackgroundJob::interruptedMessage() { return QCoreApplication::translate("BackgroundJob", "Cancelled."); }

void BackgroundJob::interruptAnalyses()
{
    // An owner's `onFailure` may cancel or start any job.
    for (BackgroundJob* job : std::vector(runningAnalyses)) {
        if (std::ranges::count(runningAnalyses, job) == 0) {
            continue;
        }
        const std::shared_ptr<const Task> task = job->m_task;
        job->cancel();
        task->onFailure(interruptedMessage());
        if (!job->m_task) {
            job->m_task = task;
            interruptedAnalyses.push_back(job);
        }
    }
}

bool BackgroundJob::canResumeAnalyses(const IsWanted& isWanted)
{
    return std::ranges::any_of(interruptedAnalyses, isWanted, &BackgroundJob::m_view);
}

void BackgroundJob::resumeAnalyses(const IsWanted& isWanted)
{
    while (canResumeAnalyses(isWanted)) {
        BackgroundJob* const job = *std::ranges::find_if(interruptedAnalyses, isWanted, &BackgroundJob::m_view);
        const std::shared_ptr<const Task> task = job->m_task;
        job->cancel();
        job->m_restart ? std::function(job->m_restart)() : job->startErased(task->work, task->onFailure);
    }
}

} // namespace kernlane

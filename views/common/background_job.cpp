#include "views/common/background_job.h"

#include "views/common/qt_text.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace kernlane {

void BackgroundJob::startErased(std::function<Completion(const std::stop_token&)> work, OnFailure onFailure)
{
    cancel();
    m_stop = {};
    ++runningJobs;

    // A load and an export must not keep a table waiting, however few cores there are.
    constexpr int minThreads = 4;
    QThreadPool* pool = QThreadPool::globalInstance();
    pool->setMaxThreadCount(std::max(pool->maxThreadCount(), minThreads));

    pool->start([work = std::move(work), onFailure = std::move(onFailure), stop = m_stop.get_token(),
                    application = QCoreApplication::instance()] {
        Completion completion;
        try {
            completion = stop.stop_requested() ? Completion() : work(stop);
        } catch (const std::bad_alloc&) {
            completion = [onFailure] {
                onFailure(QCoreApplication::translate("BackgroundJob", "There is not enough memory."));
            };
        } catch (const std::exception& error) {
            completion = [onFailure, message = sentence(error.what())] { onFailure(message); };
        }
        QMetaObject::invokeMethod(
            application,
            [completion, stop] {
                if (!stop.stop_requested()) {
                    completion();
                }
                --runningJobs;
            },
            Qt::QueuedConnection);
    });
}

} // namespace kernlane

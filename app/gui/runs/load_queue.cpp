#include "app/gui/runs/load_queue.h"

#include "app/gui/common/checklist.h"
#include "views/look.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

#include <mutex>

namespace kernlane {

struct LoadQueue::SharedProgress {
    std::mutex mutex;
    LoadProgress latest;
};

LoadQueue::LoadQueue(LoadOptions options, QWidget* parent)
    : QWidget(parent)
    , m_options(std::move(options))
    , m_label(new QLabel(this))
    , m_bar(new QProgressBar(this))
    , m_timer(new QTimer(this))
{
    m_label->setTextFormat(Qt::PlainText);
    m_bar->setAccessibleName(tr("Loading"));
    m_bar->setFixedWidth(fontMetrics().averageCharWidth() * 28);
    auto* cancelButton = new QToolButton(this);
    cancelButton->setText(tr("Cancel"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_label);
    layout->addWidget(m_bar);
    layout->addWidget(cancelButton);
    hide();

    connect(cancelButton, &QToolButton::clicked, this, &LoadQueue::cancel);
    connect(m_timer, &QTimer::timeout, this, &LoadQueue::showProgress);
}

void LoadQueue::enqueueTask(Task task)
{
    m_tasks.push_back(std::move(task));
    if (m_tasks.size() == 1) {
        startNext();
    }
}

void LoadQueue::cancel()
{
    m_job.cancel();
    m_tasks.clear();
    startNext();
    Q_EMIT cancelled();
}

void LoadQueue::startNext()
{
    if (m_tasks.empty()) {
        m_timer->stop();
        hide();
        return;
    }
    m_progress = std::make_shared<SharedProgress>();
    m_timer->start(150); // A load that ends sooner shows no bar at all.
    m_job.start(
        [task = m_tasks.front(), given = m_options, progress = m_progress](const std::stop_token& stop) {
            const auto report = [&](const LoadProgress& now) {
                const std::scoped_lock lock(progress->mutex);
                progress->latest = now;
            };
            LoadOptions options = given;
            options.read.stop = stop;
            options.onProgress = report;
            return task(options);
        },
        [this](const Completion& completion) { finishTask(completion); },
        [this](const QString& message) { finishTask([&] { Q_EMIT failed(message); }); });
}

void LoadQueue::finishTask(const Completion& completion)
{
    m_tasks.pop_front();
    startNext();
    completion();
}

void LoadQueue::showProgress()
{
    const std::scoped_lock lock(m_progress->mutex);
    const LoadProgress& now = m_progress->latest;
    const QString file
        = fontMetrics().elidedText(displayText(now.file).section('/', -1), Qt::ElideMiddle, m_bar->width() * 2);
    const bool isReading = now.bytesRead < now.bytesInAll;
    m_label->setText(isReading ? tr("Reading %1: %2 of %3").arg(file, sizeText(now.bytesRead), sizeText(now.bytesInAll))
                               : tr("Arranging %1").arg(file));
    m_bar->setRange(0, isReading ? 100 : 0);
    m_bar->setValue(isReading ? static_cast<int>(now.bytesRead * 100 / now.bytesInAll) : 0);
    show();
}

} // namespace kernlane

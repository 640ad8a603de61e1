#include "app/gui/runs/load_queue.h"

#include "app/gui/common/dialogs.h"
#include "views/common/qt_text.h"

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

    connect(cancelButton, &QToolButton::clicked, this, &LoadQueue::cancelAll);
    connect(m_timer, &QTimer::timeout, this, &LoadQueue::showProgress);
}

void LoadQueue::cancelAll()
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
    m_timer->start(150); // A load that ends before the first tick shows no progress bar.
    m_job.start(
        [task = m_tasks.front(), given = m_options, progress = m_progress](const std::stop_token& stop) {
            LoadOptions options = given;
            options.read.stop = stop;
            options.onProgress = [&](const LoadProgress& now) {
                const std::scoped_lock lock(progress->mutex);
                progress->latest = now;
            };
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
    const bool isReading = now.bytesRead < now.totalBytes;
    m_label->setText(isReading
            ? tr("Reading %1 of %2 %3")
                  .arg(sizeText(now.bytesRead), sizeText(now.totalBytes), file.isEmpty() ? file : "· " + file)
            : tr("Arranging %1").arg(file));
    m_bar->setRange(0, isReading ? 100 : 0);
    m_bar->setValue(isReading ? static_cast<int>(now.bytesRead * 100 / now.totalBytes) : 0);
    show();
}

} // namespace kernlane

#include "app/gui/load_queue.h"

#include "parsers/runs.h"
#include "views/look.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLocale>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

#include <mutex>

namespace kernlane {

struct LoadQueue::SharedProgress {
    std::mutex mutex;
    LoadProgress latest;
};

namespace {

/// The inputs and files of `loaded` that this trace was made from.
RunOrigin originOf(const Trace& trace, const LoadResult& loaded)
{
    RunOrigin origin;
    for (const std::filesystem::path& file : filesOnDisk(trace)) {
        std::error_code ignored;
        origin.filesRead.emplace_back(file, std::filesystem::last_write_time(file, ignored));
    }
    for (const Input& input : loaded.inputs) {
        const std::string name = input.path.string();
        const auto isWithin = [&](std::string_view text) {
            return text.starts_with(name + "/") || text == name || text.starts_with(name + ":");
        };
        if (std::ranges::any_of(trace.sources(), isWithin, &Source::name)) {
            origin.inputs.push_back(input.path);
            std::ranges::copy_if(loaded.skipped, std::back_inserter(origin.skipped), isWithin, &Notice::label);
        }
    }
    return origin;
}

LoadedRuns loadRuns(
    const std::vector<std::vector<Input>>& batches, LoadTask::Grouping grouping, const LoadOptions& options)
{
    LoadedRuns result;
    for (const std::vector<Input>& batch : batches) {
        LoadResult loaded = load(batch, options);
        std::ranges::move(loaded.errors, std::back_inserter(result.errors));
        if (loaded.files.empty()) {
            continue;
        }
        for (const TracePtr& trace :
            grouping == LoadTask::Grouping::Guess ? asSeparateRuns(loaded) : std::vector{asOneRun(loaded)}) {
            result.runs.emplace_back(trace, originOf(*trace, loaded));
        }
    }
    return result;
}

} // namespace

LoadQueue::LoadQueue(unsigned threads, QWidget* parent)
    : QWidget(parent)
    , m_threads(threads)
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

void LoadQueue::enqueue(LoadTask task)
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
        [batches = m_tasks.front().batches, grouping = m_tasks.front().grouping, threads = m_threads,
            progress = m_progress](const std::stop_token& stop) {
            const auto report = [&](const LoadProgress& now) {
                const std::scoped_lock lock(progress->mutex);
                progress->latest = now;
            };
            return loadRuns(batches, grouping, {.read = {.threads = threads, .stop = stop}, .onProgress = report});
        },
        [this](LoadedRuns loaded) { finishTask(std::move(loaded)); },
        [this](const QString& message) { finishTask({.errors = {message.toStdString()}}); });
}

void LoadQueue::finishTask(LoadedRuns loaded)
{
    const LoadTask task = std::move(m_tasks.front());
    m_tasks.pop_front();
    startNext();
    task.onDone(std::move(loaded));
}

void LoadQueue::showProgress()
{
    const std::scoped_lock lock(m_progress->mutex);
    const LoadProgress& now = m_progress->latest;
    const QString file
        = fontMetrics().elidedText(displayText(now.file).section('/', -1), Qt::ElideMiddle, m_bar->width() * 2);
    const auto sizeText = [](std::uint64_t bytes) {
        return QLocale::c().formattedDataSize(static_cast<qint64>(bytes), 0, QLocale::DataSizeSIFormat);
    };
    const bool isReading = now.bytesRead < now.bytesInAll;
    m_label->setText(isReading ? tr("Reading %1: %2 of %3").arg(file, sizeText(now.bytesRead), sizeText(now.bytesInAll))
                               : tr("Arranging %1").arg(file));
    m_bar->setRange(0, isReading ? 100 : 0);
    m_bar->setValue(isReading ? static_cast<int>(now.bytesRead * 100 / now.bytesInAll) : 0);
    show();
}

} // namespace kernlane

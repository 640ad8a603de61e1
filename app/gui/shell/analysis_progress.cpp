#include "app/gui/shell/analysis_progress.h"

#include "views/common/style.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

namespace kernlane {

AnalysisProgress::AnalysisProgress(BackgroundJob::IsWanted isWanted)
    : m_isWanted(std::move(isWanted))
    , m_label(new QLabel)
    , m_bar(new QProgressBar)
    , m_cancel(makeButton(tr("Cancel")))
    , m_resume(makeButton(tr("Start again")))
{
    m_label->setObjectName("analysisStatus");
    m_cancel->setObjectName("cancelAnalyses");
    m_resume->setObjectName("resumeAnalyses");
    m_bar->setAccessibleName(tr("Working"));
    m_bar->setRange(0, 0);
    m_bar->setFixedWidth(fontMetrics().averageCharWidth() * 28);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addStretch();
    for (QWidget* widget : std::initializer_list<QWidget*>{m_label, m_bar, m_cancel, m_resume}) {
        layout->addWidget(widget);
    }
    connect(m_cancel, &QToolButton::clicked, this, [this] {
        BackgroundJob::interruptAnalyses();
        refresh();
    });
    connect(m_resume, &QToolButton::clicked, this, [this] {
        BackgroundJob::resumeAnalyses(m_isWanted);
        refresh();
    });
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &AnalysisProgress::refresh);
    timer->start(250);
}

void AnalysisProgress::refresh()
{
    // The status bar takes room from the page, which is not worth it for a short wait.
    const std::chrono::milliseconds age = BackgroundJob::ageOfAnalyses();
    const bool isSlow = age >= std::chrono::seconds(1);
    m_label->setText(isSlow ? tr("Working for %1 s").arg(age.count() / 1000) : tr("Cancelled"));
    m_bar->setVisible(isSlow);
    m_cancel->setVisible(isSlow);
    m_resume->setVisible(!isSlow);
    setVisible(isSlow || BackgroundJob::canResumeAnalyses(m_isWanted));
}

} // namespace kernlane

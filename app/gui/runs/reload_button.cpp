#include "app/gui/runs/reload_button.h"

#include "views/common/icons.h"
#include "views/common/qt_text.h"

#include <QTimer>

namespace kernlane {

ReloadButton::ReloadButton(const RunSet& runs)
    : m_runs(runs)
{
    setIcon(iconOf(Icon::Reload));
    setText(tr("Reload"));
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    // Poll in the background: traces are often on network drives, which notify no file watcher and can be slow.
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &ReloadButton::poll);
    timer->start(1500);
    connect(&runs, &RunSet::changed, this, &ReloadButton::refresh);
}

void ReloadButton::poll()
{
    if (m_runs.all().empty() || std::exchange(m_isPolling, true)) {
        return;
    }
    std::vector<RunOrigin> origins;
    std::ranges::transform(m_runs.all(), std::back_inserter(origins), &Run::origin);
    m_job.start(
        [origins](const std::stop_token& stop) {
            std::vector<bool> haveChanged;
            std::ranges::transform(origins, std::back_inserter(haveChanged),
                [&](const RunOrigin& origin) { return !stop.stop_requested() && origin.hasChangedOnDisk(); });
            return haveChanged;
        },
        [this, runs = std::vector<QPointer<Run>>(m_runs.all().begin(), m_runs.all().end())](
            const std::vector<bool>& haveChanged) {
            m_isPolling = false;
            m_changed.clear();
            for (std::size_t index = 0; index < runs.size(); ++index) {
                m_changed.push_back(haveChanged[index] ? runs[index] : nullptr);
            }
            refresh();
        },
        [this](const QString&) { m_isPolling = false; });
}

void ReloadButton::refresh()
{
    const std::vector<Run*> runs = runsChangedOnDisk();
    if (!runs.empty()) {
        const QString name = runs.size() > 1 ? tr("%1 runs").arg(runs.size())
                                             : fontMetrics().elidedText(runs.front()->name(), Qt::ElideMiddle, 300);
        setText(tr("%1 changed on disk: Reload (F5)").arg(menuText(name)));
    }
    setVisible(!runs.empty());
}

} // namespace kernlane

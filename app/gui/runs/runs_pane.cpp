#include "app/gui/runs/runs_pane.h"

#include "views/common/qt_text.h"

namespace kernlane {
namespace {

QTreeWidgetItem* makeRunItem(const Run& run)
{
    auto* item = new QTreeWidgetItem;
    const std::vector<Source>& sources = run.trace()->sources();
    item->setToolTip(0, plainToolTip(sources.size() == 1 ? displayText(sources.front().name) : run.name()));
    for (std::size_t i = 0; sources.size() > 1 && i < sources.size(); ++i) {
        const Source& source = sources[i];
        const bool isWholeRank = source.rank && source.recording.empty();
        QString text
            = isWholeRank ? RunsPane::tr("rank %1").arg(*source.rank) : displayText(source.name).section('/', -1);
        if (run.trace()->recordingCount() > 1) {
            text += RunsPane::tr(", recording %1").arg(run.trace()->recordingOf(static_cast<std::uint32_t>(i)));
        }
        auto* child = new QTreeWidgetItem(item, {text});
        child->setToolTip(0, plainToolTip(displayText(source.name)));
    }
    return item;
}

} // namespace

RunsPane::RunsPane(RunSet& runs)
    : m_runs(runs)
{
    setAccessibleName(tr("Runs"));
    setHeaderHidden(true);
    setFrameShape(NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    setIndentation(fontMetrics().height());
    setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(&runs, &RunSet::changed, this, &RunsPane::refresh);
    connect(this, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item != nullptr) {
            m_runs.activate(runOf(item));
        }
    });
}

QSize RunsPane::sizeHint() const { return {fontMetrics().averageCharWidth() * 46, fontMetrics().height() * 5}; }

void RunsPane::refresh()
{
    const QSignalBlocker blocker(this);
    if (m_listed != m_runs.all()) {
        m_listed = m_runs.all();
        clear();
        for (const Run* run : m_listed) {
            addTopLevelItem(makeRunItem(*run));
        }
    }
    for (int index = 0; index < topLevelItemCount(); ++index) {
        const Run* run = m_listed[index];
        QString text = run->trace()->isCutShort() ? tr("%1 (partial)").arg(run->name()) : run->name();
        if (m_runs.hasPair() && (run == m_runs.baseline() || run == m_runs.candidate())) {
            text.prepend(run == m_runs.baseline() ? "A  " : "B  ");
        }
        topLevelItem(index)->setText(0, text);
        if (run == m_runs.active() && (currentItem() == nullptr || runOf(currentItem()) != run)) {
            setCurrentItem(topLevelItem(index));
        }
    }
}

Run* RunsPane::runOf(const QTreeWidgetItem* item) const
{
    return m_listed[indexFromItem(item->parent() != nullptr ? item->parent() : item).row()];
}

} // namespace kernlane

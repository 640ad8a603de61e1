#include "app/gui/pages/detailed_item.h"

#include "views/table/table_panel.h"

namespace kernlane {

DetailedItem::DetailedItem(const RunSet& runs, QObject* parent)
    : QObject(parent)
    , m_runs(runs)
{
}

void DetailedItem::followActiveRun()
{
    if (m_trace != (m_runs.active() != nullptr ? m_runs.active()->trace().get() : nullptr)) {
        showActiveRun();
    }
}

void DetailedItem::showRow(const TablePanel& panel, bool isChosen)
{
    const TableView& view = *panel.view();
    const RowIndices rows = view.selectedTableRows();
    if (rows.empty() || m_runs.active() == nullptr) {
        if (isRowOf(panel)) {
            showActiveRun();
        }
        return;
    }
    const Details details = rowDetails(view.shown().table, rows.front(), view.columnsReadInFull(rows.front()));
    details.fields.empty() ? showActiveRun() : show(m_runs.active()->trace().get(), details);
    m_table = &panel;
    if (isChosen && !details.fields.empty()) {
        Q_EMIT chosen(true);
    }
}

void DetailedItem::showSlice(const TracePtr& trace, SliceRef slice)
{
    show(trace.get(), sliceDetails(*trace, stepsOf(*trace), slice));
    Q_EMIT chosen(false);
}

void DetailedItem::showSignpost(SignpostRef signpost)
{
    const Trace& trace = *m_runs.active()->trace();
    show(&trace, signpostDetails(trace, signpost));
    Q_EMIT chosen(false);
}

void DetailedItem::showLaunches(const TracePtr& trace, const SelectedLaunches& launches)
{
    show(trace.get(),
        launches.size() == 2 ? sideBySideDetails(*trace, stepsOf(*trace), launches.front(), launches.back())
                             : launchDetails(*trace, stepsOf(*trace), launches.front()));
    Q_EMIT chosen(false);
}

void DetailedItem::showActiveRun()
{
    const Run* active = m_runs.active();
    active != nullptr ? show(active->trace().get(), runDetails(*active->trace())) : show(nullptr, {});
}

void DetailedItem::show(const Trace* trace, const Details& details)
{
    m_trace = trace;
    m_slice = details.slice;
    m_table = nullptr;
    Q_EMIT changed(details);
}

const Steps& DetailedItem::stepsOf(const Trace& trace) const
{
    const Run* run = m_runs.find(&trace);
    return run != nullptr && run->selection() ? *run->selection()->allSteps : *trace.recordedSteps();
}

} // namespace kernlane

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
        if (m_table == &panel) {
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

void DetailedItem::showLaunches(const TracePtr& trace, const SelectedLaunches& launches, const TablePanel& panel)
{
    if (launches.size() == 2) {
        show(trace.get(), sideBySideDetails(*trace, stepsOf(*trace), launches.front(), launches.back()));
    } else {
        m_trace = trace.get();
        m_table = &panel;
        m_launch = launchDetails(*trace, stepsOf(*trace), launches.front());
        m_slice = m_launch->slice;
        m_titlesOnShow.reset();
        refill(panel);
    }
    Q_EMIT chosen(false);
}

void DetailedItem::refill(const TablePanel& panel)
{
    if (m_table != &panel) {
        return;
    }
    if (!m_launch) {
        showRow(panel);
        return;
    }
    const TableView& view = *panel.view();
    const RowIndices rows = panel.isVisible() ? view.selectedTableRows() : RowIndices();
    std::set<std::string> titles;
    for (const std::size_t column : rows.empty() ? std::vector<std::size_t>() : view.columnsReadInFull(rows.front())) {
        titles.insert(view.shown().table.columns[column].title);
    }
    if (std::exchange(m_titlesOnShow, titles) != titles) {
        Details details = *m_launch;
        std::erase_if(details.fields, [&](const Field& field) { return titles.contains(field.name); });
        Q_EMIT changed(details);
    }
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
    m_launch.reset();
    Q_EMIT changed(details);
}

const Steps& DetailedItem::stepsOf(const Trace& trace) const
{
    const Run* run = m_runs.find(&trace);
    return run != nullptr && run->selection() ? *run->selection()->allSteps : *trace.recordedSteps();
}

} // namespace kernlane

#include "views/table/launch_panel.h"

#include "model/reports/kernels/grouping.h"
#include "views/table/column_filter.h"

namespace kernlane {

LaunchPanel::LaunchPanel(const QString& name, const QString& title)
    : TablePanel(name, title)
{
    // The pane is narrow and the table above already names the kernel, so the numbers come first.
    view()->setLeadingColumns({"launch", "duration_ns", "start_ns", "step", "autotune", "since_issue_ns", "shape", "op",
        "grid", "dtype", "rank", "device", "stream"});
    setHasOwnDetails();
    setFoldableColumns({"kernel", "shape", "dtype", "op", "grid", "block", "rank", "device", "stream", "kind", "hash"});
    connect(this, &TablePanel::rowsSelected, this, &LaunchPanel::emitSelected);
    connect(this, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        emitSelected({row});
        Q_EMIT launchActivated();
    });
}

void LaunchPanel::showLaunchesOf(const SelectionPtr& selection, const RowIndices& rows,
    const std::function<const SelectedLaunches&(std::uint32_t row)>& launchesOf, const QString& textIfEmpty)
{
    m_isGathering = true;
    m_selection = selection;
    view()->markStale();
    m_gatherJob.start(
        [=](const std::stop_token& stop) {
            return selection ? gatherLaunches(*selection, rows, launchesOf, stop) : nullptr;
        },
        [this, textIfEmpty](LaunchListPtr list) { adopt(std::move(list), textIfEmpty); },
        [this](const QString& message) { adopt(nullptr, message); });
}

TableOrigin LaunchPanel::originByGroup(GroupBy by, const std::string& alsoWhere) const
{
    if (!m_shown || m_shown != m_gathered || m_isGathering) {
        return {};
    }
    const Trace& trace = *m_shown->trace;
    const std::string groups = groupCondition(*m_selection, m_shown->launches, by);
    TableOrigin origin{
        .selection = m_selection, .launchCondition = alsoWhere.empty() ? groups : alsoWhere + " AND (" + groups + ')'};
    if (by == GroupBy::Kernel && alsoWhere.empty() && groupLaunches(*m_selection, m_shown->launches, by).size() == 1) {
        origin.report = findReport("launches");
        origin.params.set({.name = "kernel"}, std::string(trace.text(m_shown->launches.front().ref, &Launch::kernel)));
    }
    return origin;
}

void LaunchPanel::keepDurations(TimeRange durations)
{
    m_keepsSomeDurations = true;
    setFilter("duration_ns", conditionValue(durations.begin) + ".." + conditionValue(durations.end));
}

void LaunchPanel::enter()
{
    Q_EMIT aboutToEnter();
    view()->setFocus();
    m_entersWhenShown = m_isGathering || m_shown != m_gathered;
    if (!m_entersWhenShown) {
        view()->selectRow(0);
    }
}

void LaunchPanel::adopt(LaunchListPtr list, const QString& textIfEmpty)
{
    m_isGathering = false;
    if (std::exchange(m_keepsSomeDurations, false)) {
        setFilter("duration_ns", {});
    }
    m_gathered = std::move(list);
    if (!m_gathered || m_gathered->launches.empty()) {
        setMessage(textIfEmpty);
        m_shown = m_gathered;
        m_entersWhenShown = false;
    } else {
        setTable(launchTable(m_gathered), std::nullopt, [this] {
            m_shown = m_gathered;
            if (!m_isGathering && std::exchange(m_entersWhenShown, false)) {
                view()->selectRow(0);
            }
        });
    }
    Q_EMIT gathered();
}

void LaunchPanel::emitSelected(const RowIndices& rows)
{
    std::vector<SelectedLaunch> launches;
    for (const std::uint32_t row : std::span(rows).first(rows.size() > 2 ? 1 : rows.size())) {
        launches.push_back(m_shown->launches[row]);
    }
    if (!launches.empty()) {
        Q_EMIT launchesSelected(m_shown->trace, launches);
    }
}

} // namespace kernlane

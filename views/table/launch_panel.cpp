#include "views/table/launch_panel.h"

#include "views/table/column_filter.h"

namespace kernlane {

LaunchPanel::LaunchPanel(const QString& name, const QString& title, QWidget* parent)
    : TablePanel(name, title, parent)
{
    // The kernel is known from the row above, and the pane is narrow.
    view()->setLeadingColumns({"launch", "duration_ns", "start_ns", "step", "autotune", "since_issue_ns", "shape", "op",
        "grid", "dtype", "rank", "device", "stream"});
    setHasOwnDetails();
    setFoldableColumns({"shape", "dtype", "op", "grid", "block", "rank", "device", "stream", "kind", "hash"});
    connect(this, &TablePanel::rowsSelected, this, &LaunchPanel::tellSelected);
    connect(this, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        tellSelected({row});
        Q_EMIT launchActivated();
    });
}

void LaunchPanel::showLaunches(std::function<LaunchListPtr()> gather, const QString& textIfEmpty)
{
    m_isGathering = true;
    view()->markStale();
    m_gatherJob.start([work = std::move(gather)](const std::stop_token&) { return work(); },
        [this, textIfEmpty](LaunchListPtr list) { adopt(std::move(list), textIfEmpty); },
        [this](const QString& message) { adopt(nullptr, message); });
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

void LaunchPanel::tellSelected(const RowIndices& rows)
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

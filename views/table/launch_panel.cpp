#include "views/table/launch_panel.h"

namespace kernlane {

LaunchPanel::LaunchPanel(const QString& name, const QString& title, QWidget* parent)
    : TablePanel(name, title, parent)
{
    // The kernel is known from the row above, and the pane is narrow.
    view()->setLeadingColumns({"launch", "duration_ns", "start_ns", "step", "autotune", "shape", "op", "grid", "dtype",
        "rank", "device", "stream"});
    connect(this, &TablePanel::tableShown, this, [this] {
        m_shown = m_next;
        if (!m_isExpecting && std::exchange(m_entersWhenShown, false)) {
            view()->selectRow(0);
        }
    });
    const auto tell = [this](std::uint32_t row) { Q_EMIT launchSelected(m_shown->trace, m_shown->launches[row]); };
    connect(this, &TablePanel::rowsSelected, this, [tell](const RowIndices& rows) {
        if (!rows.empty()) {
            tell(rows.front());
        }
    });
    connect(this, &TablePanel::rowActivated, this, [this, tell](std::uint32_t row) {
        tell(row);
        Q_EMIT launchActivated();
    });
}

void LaunchPanel::setLaunches(LaunchListPtr list, const QString& textIfEmpty)
{
    m_isExpecting = false;
    if (!list || list->launches.empty()) {
        m_next.reset();
        setMessage(textIfEmpty);
    } else {
        m_next = std::move(list);
        setTable(launchTable(m_next));
    }
}

void LaunchPanel::enter()
{
    view()->setFocus();
    m_entersWhenShown = m_isExpecting || m_shown != m_next;
    if (!m_entersWhenShown) {
        view()->selectRow(0);
    }
}

} // namespace kernlane

#include "views/table/totals_row.h"

#include "views/common/style.h"
#include "views/table/table_view.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>

namespace kernlane {

TotalsRow::TotalsRow(const TableView& view)
    : m_view(view)
{
    setAccessibleName(tr("Totals"));
    setFixedHeight(view.verticalHeader()->defaultSectionSize());
    hide();
    const auto redraw = [this] { update(); };
    connect(view.horizontalScrollBar(), &QScrollBar::valueChanged, this, redraw);
    connect(view.horizontalHeader(), &QHeaderView::sectionResized, this, redraw);
    connect(view.horizontalHeader(), &QHeaderView::sectionMoved, this, redraw);
}

void TotalsRow::refresh()
{
    const ShownTable& shown = m_view.shown();
    QStringList totals;
    for (std::size_t column = 0; column < shown.totals.size(); ++column) {
        if (!isEmpty(shown.totals[column])) {
            totals << toQString(shown.format->heading(column) + ' ' + shown.format->text(column, shown.totals[column]));
        }
    }
    setAccessibleDescription(totals.join(", "));
    setVisible(!totals.empty());
    update();
}

void TotalsRow::paintEvent(QPaintEvent* /*event*/)
{
    const ShownTable& shown = m_view.shown();
    const std::vector<std::size_t> columns = m_view.visibleColumns();
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, controlBorderColour(palette()));
    painter.setClipRect(0, 0, m_view.viewport()->width(), height());
    // Paint from right to left, because the frozen first column may cover the others.
    for (auto column = columns.rbegin(); column != columns.rend() && !shown.totals.empty(); ++column) {
        const int section = static_cast<int>(*column);
        const QRect cell(m_view.frozenColumn() == section ? 0 : m_view.columnViewportPosition(section), 0,
            m_view.columnWidth(section), height());
        const QRect room = cell.adjusted(space::medium, 0, -space::medium, 0);
        painter.fillRect(cell.adjusted(0, 1, 0, 0), palette().base());
        if (!isEmpty(shown.totals[*column])) {
            painter.drawText(
                room, Qt::AlignRight | Qt::AlignVCenter, toQString(shown.format->text(*column, shown.totals[*column])));
        } else if (*column == columns.front()) {
            painter.drawText(room, Qt::AlignVCenter,
                shown.rows.size() < shown.table.rowCount ? tr("Total of the shown rows") : tr("Total"));
        }
    }
}

} // namespace kernlane

#include "views/charts/wait_map_view.h"

#include "views/common/style.h"

#include <QMouseEvent>

#include <cmath>
#include <set>

namespace kernlane {

WaitMapView::WaitMapView()
    : ChartView(tr("Waiting by rank and step"))
{
}

void WaitMapView::setCollectives(const CollectivesPtr& collectives)
{
    constexpr QSize mostCells(120, 64);
    m_collectives = collectives;
    m_steps.clear();
    m_ranks.clear();
    m_places.clear();
    m_shown.clear();
    m_longest = {};
    const std::span rows = collectives ? std::span(collectives->waits) : std::span<const CollectiveRow>();
    std::set<std::int64_t> ranks;
    for (const CollectiveRow& row : rows) {
        if (row.wait) {
            ranks.insert(*row.rank);
        }
    }
    clear(collectives && ranks.empty() ? tr("To see who waits for whom, open the traces of all ranks together.")
                                       : QString());
    const std::vector order(ranks.begin(), ranks.end());
    std::ranges::transform(
        order, std::back_inserter(m_ranks), [](std::int64_t rank) { return tr("Rank %1").arg(rank); });
    const bool hasSteps
        = std::ranges::any_of(rows, [](const CollectiveRow& row) { return row.wait && row.worst->step; });
    std::vector<std::vector<Cell>> cells;
    for (const CollectiveRow* last = nullptr; const CollectiveRow& row : rows) {
        if (!row.wait) {
            continue;
        }
        const Maybe<std::int64_t> step = row.worst->step;
        if (last == nullptr || (hasSteps ? last->worst->step != step : last->worst != row.worst)) {
            const QString unnumbered = hasSteps ? tr("No step") : tr("Instance %1").arg(m_steps.size());
            m_steps << (step ? tr("Step %1").arg(*step) : unnumbered);
        }
        last = &row;
        m_places[static_cast<std::uint32_t>(&row - rows.data())] = {static_cast<int>(m_steps.size() - 1),
            static_cast<int>(std::ranges::lower_bound(order, *row.rank) - order.begin())};
        m_longest = std::max(m_longest, *row.wait);
        cells.push_back({toCell(step), toCell(row.rank), toCell(row.wait)});
    }
    m_cells = QSize(static_cast<int>(m_steps.size()), static_cast<int>(m_ranks.size())).boundedTo(mostCells);
    std::map<std::pair<qsizetype, qsizetype>, std::uint32_t> longestInCell;
    for (const auto& [row, place] : m_places) {
        std::uint32_t& kept = longestInCell
                                  .try_emplace({qsizetype{place.x()} * m_cells.width() / m_steps.size(),
                                                   qsizetype{place.y()} * m_cells.height() / m_ranks.size()},
                                      row)
                                  .first->second;
        kept = rows[row].wait > rows[kept].wait ? row : kept;
    }
    std::ranges::transform(longestInCell, std::back_inserter(m_shown), [](const auto& cell) { return cell.second; });
    if (!cells.empty()) {
        setData({"step", "rank", "wait_ns"}, cells);
    }
}

QRectF WaitMapView::mapArea() const
{
    const QFontMetrics metrics(fontOf(TypeRole::Caption));
    const int line = metrics.height() + space::medium;
    return viewport()->rect().adjusted(
        metrics.horizontalAdvance(m_ranks.back()) + 2 * space::large, line, -space::large, -line);
}

QRectF WaitMapView::cellOf(std::uint32_t row) const
{
    const QRectF area = mapArea();
    const QPoint place = m_places.at(row);
    const QSizeF size(area.width() / m_cells.width(), area.height() / m_cells.height());
    const qsizetype column = qsizetype{place.x()} * m_cells.width() / m_steps.size();
    const qsizetype line = qsizetype{place.y()} * m_cells.height() / m_ranks.size();
    return {
        area.topLeft() + QPointF(static_cast<double>(column) * size.width(), static_cast<double>(line) * size.height()),
        size};
}

std::optional<std::uint32_t> WaitMapView::rowAt(QPointF position) const
{
    const auto found = std::ranges::find_if(m_shown, [&](std::uint32_t row) { return cellOf(row).contains(position); });
    return found != m_shown.end() ? std::optional(*found) : std::nullopt;
}

void WaitMapView::drawLabels(QPainter& painter) const
{
    const QRectF area = mapArea();
    const QFontMetrics metrics = painter.fontMetrics();
    painter.setPen(mutedColour(palette()));
    painter.drawText(QRectF(area.left(), 0, area.width(), area.top()), Qt::AlignVCenter,
        tr("Waiting: up to %1. The palest rank is the late one.").arg(durationLabel(m_longest)));
    const double width = std::max(area.width(), 1.0) / static_cast<double>(m_steps.size());
    const double labelWidth = std::max<double>(width, metrics.horizontalAdvance(m_steps.back()) + space::large);
    const auto lastStep = static_cast<qsizetype>(std::floor((area.width() + 0.5 - labelWidth) / width));
    const qsizetype stride = std::llround(std::ceil(labelWidth / width));
    for (qsizetype step = 0; step <= std::min(lastStep, m_steps.size() - 1); step += stride) {
        painter.drawText(QRectF(area.left() + static_cast<double>(step) * width, area.bottom(), labelWidth, area.top()),
            labelWidth > width ? Qt::AlignVCenter : Qt::AlignCenter, m_steps[step]);
    }
    const double height = std::max(area.height(), 1.0) / static_cast<double>(m_ranks.size());
    const double labelHeight = std::max<double>(height, metrics.height());
    const qsizetype ranksInLabel = std::llround(std::ceil(labelHeight / height));
    for (qsizetype rank = 0; rank < m_ranks.size(); rank += ranksInLabel) {
        painter.drawText(
            QRectF(0, area.top() + static_cast<double>(rank) * height, area.left() - space::medium, labelHeight),
            Qt::AlignVCenter | Qt::AlignRight, m_ranks[rank]);
    }
}

void WaitMapView::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    if (m_shown.empty()) {
        return;
    }
    painter->setFont(fontOf(TypeRole::Caption));
    drawLabels(*painter);
    painter->setPen(plainColour(palette()));
    for (const std::uint32_t row : m_shown) {
        const Picoseconds wait = *m_collectives->waits[row].wait;
        const QRectF cell = cellOf(row);
        const double gap = std::min(cell.width(), cell.height()) > 6 ? 1 : 0;
        const auto share = static_cast<float>(percentOf(wait, m_longest).value_or(0) / 100);
        painter->fillRect(cell.adjusted(0, 0, -gap, -gap),
            blended(worseColour(palette()), palette().color(QPalette::Base), 0.04F + 0.56F * share));
        if (const QString text = durationLabel(wait); cell.height() >= painter->fontMetrics().height()
            && cell.width() > painter->fontMetrics().horizontalAdvance("000.0 ms") + space::small) {
            painter->drawText(cell, Qt::AlignCenter, text);
        }
    }
}

void WaitMapView::mouseMoveEvent(QMouseEvent* event)
{
    const std::optional<std::uint32_t> row = rowAt(event->position());
    QString text;
    if (row) {
        const CollectiveRow& cell = m_collectives->waits[*row];
        text = tr("%1, %2: waits %3")
                   .arg(m_steps[m_places.at(*row).x()], m_ranks[m_places.at(*row).y()], durationLabel(*cell.wait))
            + (cell.lateRank ? tr(", mostly for rank %1").arg(*cell.lateRank) : QString());
    }
    showToolTip(text);
}

void WaitMapView::mouseReleaseEvent(QMouseEvent* event)
{
    if (const std::optional<std::uint32_t> row = rowAt(event->position()); row && event->button() == Qt::LeftButton) {
        Q_EMIT rowClicked(*row);
    }
}

} // namespace kernlane

#pragma once

#include "model/reports/collectives/collectives.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// A heat map of the waiting in collectives, by rank and step. A cell is a row of `Collectives::waits`, and where
/// several rows share a cell, it shows the one that waits longest.
class WaitMapView : public ChartView {
    Q_OBJECT

public:
    WaitMapView();

    void setCollectives(const CollectivesPtr& collectives);
    /// Where the row's cell is drawn.
    [[nodiscard]] QRectF cellOf(std::uint32_t row) const;

protected:
    void drawForeground(QPainter* painter, const QRectF& rect) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] QRectF mapArea() const;
    [[nodiscard]] std::optional<std::uint32_t> rowAt(QPointF position) const;
    void drawLabels(QPainter& painter) const;

    CollectivesPtr m_collectives;
    /// The labels along the two sides.
    QStringList m_steps;
    QStringList m_ranks;
    /// By row, the indices of its step and its rank. Only rows with a known wait are here.
    std::map<std::uint32_t, QPoint> m_places;
    /// The rows of the cells, which are fewer than the rows if steps or ranks must share cells.
    std::vector<std::uint32_t> m_shown;
    QSize m_cells;
    Picoseconds m_longest{};
};

} // namespace kernlane

#pragma once

#include "views/charts/chart_view.h"

namespace kernlane {

/// Horizontal bars, each beside its name and value. The values stand in for an axis.
class RowChart : public ChartView {
    Q_OBJECT

public:
    using ChartView::ChartView;

protected:
    /// What bars consist of. The parts that have a name are in the legend.
    struct Part {
        QString name;
        QColor colour;
    };

    struct Bar {
        QString label;
        QString value;
        QString toolTip;
        /// The length of each part. The bar begins at `start`.
        std::vector<Picoseconds> lengths;
        Picoseconds start{};
        Maybe<std::uint32_t> row;
        bool isTotal = false;
    };

    /// Call `clear` first.
    void drawBars(std::vector<Part> parts, std::vector<Bar> bars);
    void resizeEvent(QResizeEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    [[nodiscard]] int valueWidth() const;
    [[nodiscard]] int legendHeight() const;
    void drawLegend(QPainter& painter) const;
    void layOut();

    std::vector<Part> m_parts;
    /// The bottom bar comes first, as in Qt's bar series.
    std::vector<Bar> m_bars;
};

/// A time with its unit, in as many digits as a table shows.
QString figureLabel(Picoseconds time, const TimeUnit& unit);

} // namespace kernlane

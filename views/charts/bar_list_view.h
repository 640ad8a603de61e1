#pragma once

#include "model/reports/compare/output/waterfall.h"
#include "model/reports/kernels/kernel_list.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Horizontal bars of time, each beside its name and value.
class BarListView : public ChartView {
    Q_OBJECT

public:
    using ChartView::ChartView;

    /// Draws the baseline's time, then the largest changes, then the candidate's time.
    void setWaterfall(const std::vector<WaterfallBar>& waterfall);
    /// Draws a bar for each of the largest rows, and one bar for all other rows.
    void setLargest(const KernelList& list);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    enum class Tone : std::uint8_t { Neutral, Orange, Blue };

    struct Bar : WaterfallBar {
        QString value;
        Tone tone = Tone::Neutral;
    };

    void draw(const std::vector<Bar>& bars);
    [[nodiscard]] int valueWidth() const;
    void layOut();

    /// The bottom bar comes first, as in Qt's bar series.
    std::vector<Bar> m_bars;
};

} // namespace kernlane

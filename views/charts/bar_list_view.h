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

    /// From the baseline's time, through the largest changes, to the candidate's.
    void setWaterfall(const std::vector<WaterfallBar>& waterfall);
    /// The largest rows, and the rest as one.
    void setLargest(const KernelList& list);

Q_SIGNALS:
    /// Of the comparison, or of the kernel list.
    void rowClicked(std::uint32_t row);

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

    /// From the bottom, as the chart counts.
    std::vector<Bar> m_bars;
};

} // namespace kernlane

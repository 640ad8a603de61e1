#pragma once

#include "model/analysis/compare/explanation.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// From the baseline's time, through the largest changes, to the candidate's.
class WaterfallView : public ChartView {
    Q_OBJECT

public:
    explicit WaterfallView(QWidget* parent = nullptr);

    void setBars(const std::vector<WaterfallBar>& bars);

Q_SIGNALS:
    /// Of the comparison.
    void rowClicked(std::uint32_t row);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] bool isTotal(const WaterfallBar& bar) const;
    [[nodiscard]] QString valueOf(const WaterfallBar& bar) const;
    void layOut();

    /// From the bottom, as the chart counts.
    std::vector<WaterfallBar> m_bars;
};

} // namespace kernlane

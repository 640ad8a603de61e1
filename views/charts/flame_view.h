#pragma once

#include "model/reports/compare/comparison.h"
#include "model/reports/tree/call_tree.h"
#include "model/table/text_filter.h"

#include <QAbstractScrollArea>

namespace kernlane {

/// A flame graph with its roots on top. A click selects a frame's row, and a double click zooms into the frame.
class FlameView : public QAbstractScrollArea {
    Q_OBJECT

public:
    FlameView();

    /// Each frame is coloured by its passes. Null clears the graph.
    void setTree(const CallTreePtr& tree);
    /// Each frame is as wide as its times in A and B together, and coloured by its change.
    void setComparison(const ComparisonPtr& comparison);
    /// Dims the frames whose names do not match.
    void setSearch(const QString& pattern);
    void markRow(std::optional<std::uint32_t> row);
    /// Where the deepest frame of this row is drawn. Empty if it is out of the zoom.
    [[nodiscard]] QRectF frameOfRow(std::uint32_t row) const;

Q_SIGNALS:
    void rowClicked(std::uint32_t row);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Frame {
        std::string name;
        std::string figures;
        std::size_t depth = 0;
        double width = 0;
        std::uint32_t row = 0;
        /// The shares of the forward, backward and recompute passes.
        std::array<double, 3> passes{};
        /// In a comparison, from -1 to 1.
        std::optional<double> change;
        double left = 0;
    };

    /// `frames` are depth first, and the first holds all others.
    void setFrames(std::vector<Frame> frames, QString legend);
    [[nodiscard]] QRectF boxOf(const Frame& frame) const;
    [[nodiscard]] std::optional<std::size_t> frameAt(QPointF position) const;
    void paintFrame(QPainter& painter, const Frame& frame, const QRectF& box) const;
    void updateRange();

    std::vector<Frame> m_frames;
    QString m_legend;
    std::size_t m_zoom = 0;
    std::optional<std::uint32_t> m_marked;
    std::optional<TextFilter> m_search;
};

} // namespace kernlane

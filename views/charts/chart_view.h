#pragma once

#include "model/table/display_format.h"

#include <QChartView>
#include <QScatterSeries>

class QCategoryAxis;

namespace kernlane {

/// Formats a number like "1,234.5".
QString axisNumber(double value);

/// A chart in the window's palette and font, which lets drops through to the window.
class ChartView : public QChartView {
    Q_OBJECT

public:
    explicit ChartView(const QString& accessibleName);

    /// Removes the series, the axes and the `whenThemeChanges` callback, and shows `message` instead.
    void clear(const QString& message = {});
    /// The chart takes ownership of the axis.
    void addAxis(QAbstractAxis* axis, Qt::Alignment side, const QString& title);
    /// Adds a linear axis with about `ticks` ticks at round numbers.
    QCategoryAxis* addNumberAxis(
        Qt::Alignment side, const QString& title, double low, double high, int ticks = 5, std::string_view unit = {});
    /// `low` and `high` are logarithms to base 10, as the positions along this axis must be.
    void addLogAxis(
        Qt::Alignment side, const QString& title, double low, double high, QString (*labelOf)(double) = axisNumber);
    /// Attaches the series to all axes, so add the axes first.
    void addSeries(QAbstractSeries* series);
    /// Stores the drawn values for the clipboard.
    void setData(const std::vector<std::string>& columnNames, const std::vector<std::vector<Cell>>& rows);
    /// The drawn values as tab-separated text, which is empty if nothing is drawn.
    [[nodiscard]] const QString& dataText() const { return m_dataText; }
    /// Shows `text` literally. An empty text hides the tooltip.
    static void showToolTip(const QString& text);

Q_SIGNALS:
    /// `row` is the index of the table row that the clicked bar or point stands for.
    void rowClicked(std::uint32_t row);

protected:
    struct Point {
        QPointF position;
        std::uint32_t row = 0;
        QString toolTip;
        /// The diameter in pixels, or 0 for the usual one.
        double size = 0;
    };

    /// Add the axes before the points.
    void addPoints(const QString& name, const std::vector<Point>& points, const QColor& colour,
        QScatterSeries::MarkerShape shape = QScatterSeries::MarkerShapeCircle);
    void paintEvent(QPaintEvent* event) override;

private:
    void fillSeries(QScatterSeries* series, const std::vector<Point>& points);

    QString m_message;
    QString m_dataText;
};

/// A linear axis whose labels are appended one by one, each at its value.
QCategoryAxis* makeLabelAxis(double low, double high);

} // namespace kernlane

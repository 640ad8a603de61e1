#pragma once

#include "model/table/table.h"

#include <QChartView>

class QCategoryAxis;

namespace kernlane {

/// A chart in the window's palette and font, which lets drops through to the window.
class ChartView : public QChartView {
    Q_OBJECT

public:
    explicit ChartView(const QString& accessibleName, QWidget* parent = nullptr);

    /// Removes the series and the axes, and shows a sentence in their place. Whoever draws next says how to draw again
    /// with `whenThemeChanges`.
    void clear(const QString& message = {});
    /// The chart takes the axis.
    void addAxis(QAbstractAxis* axis, Qt::Alignment side, const QString& title);
    /// A linear axis with about `ticks` round numbers on it.
    QCategoryAxis* addNumberAxis(
        Qt::Alignment side, const QString& title, double low, double high, int ticks = 5, std::string_view unit = {});
    /// On all axes.
    void addSeries(QAbstractSeries* series);
    /// What is drawn, for the clipboard.
    void setData(const std::vector<std::string>& columnNames, const std::vector<std::vector<Cell>>& rows);
    /// Tab-separated; empty if nothing is drawn.
    [[nodiscard]] const QString& dataText() const { return m_dataText; }
    /// Text from a file stays text. Null for none.
    static void showHint(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_message;
    QString m_dataText;
};

/// A linear axis whose labels are appended one by one, each at its value.
QCategoryAxis* makeLabelAxis(double low, double high);
/// An axis takes each label only once, and as rich text. This makes the label at `place` unique without showing it.
QString categoryLabel(const QString& html, qsizetype place);
/// "1,234.5".
QString axisNumber(double value);
/// Round numbers from `low` to `high`, about `count` of them.
std::vector<double> roundTicks(double low, double high, int count);

} // namespace kernlane

#pragma once

#include <QHeaderView>

#include <map>

namespace kernlane {

class TableView;

/// A title above several columns, such as the name of a run.
struct ColumnBand {
    /// "A" or "B", or empty.
    QString badge;
    QString title;
    /// The names of the columns, each with the shorter heading that it has below the title.
    std::map<std::string, QString> headings;
};

/// A table's headings, below their bands if there are any. The frozen column's heading stays while the others scroll.
class TableHeader : public QHeaderView {
    Q_OBJECT

public:
    explicit TableHeader(TableView& view);

    void setBands(std::vector<ColumnBand> bands);
    /// With the column's unit.
    [[nodiscard]] QString headingOf(int column) const;
    /// The width that the column needs for its band's title to be read, or 0.
    [[nodiscard]] int shareOfBandTitle(int column) const;
    /// Where each band lies in the viewport. A band whose columns were moved apart has several parts.
    [[nodiscard]] std::vector<std::pair<const ColumnBand*, QRect>> bandAreas() const;
    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void paintSection(QPainter* painter, const QRect& rect, int column) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] const ColumnBand* bandOf(int column) const;

    TableView& m_view;
    std::vector<ColumnBand> m_bands;
};

} // namespace kernlane

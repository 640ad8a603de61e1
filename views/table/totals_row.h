#pragma once

#include <QWidget>

namespace kernlane {

class TableView;

/// A row of totals below a TableView, which stays aligned with the columns as they scroll.
class TotalsRow : public QWidget {
    Q_OBJECT

public:
    explicit TotalsRow(const TableView& view);

    /// Call this after the view's table changes.
    void refresh();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const TableView& m_view;
};

} // namespace kernlane

#pragma once

#include <QWidget>

namespace kernlane {

class TableView;

/// The totals of a TableView, below its columns however it is scrolled.
class TotalsRow : public QWidget {
    Q_OBJECT

public:
    explicit TotalsRow(const TableView& view);

    /// After the view got another table.
    void refresh();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const TableView& m_view;
};

} // namespace kernlane

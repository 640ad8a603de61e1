#pragma once

#include "views/table/table_model.h"

#include <QTableView>
#include <QTimer>

#include <set>

namespace kernlane {

/// Shows a ShownTable, or a message if it has no rows, and manages the columns' order, width and visibility. The first
/// column is frozen.
class TableView : public QTableView {
    Q_OBJECT

public:
    static constexpr int cellPadding = 6;

    explicit TableView(QWidget* parent = nullptr);

    void setShown(ShownTable shown);
    [[nodiscard]] const ShownTable& shown() const { return m_model->shown(); }
    /// Dims the current table if its replacement takes a while to arrive.
    void markStale();
    void setEmptyText(const QString& text);
    /// The columns with these names are shown first. Exports keep the table's own order.
    void setLeadingColumns(std::vector<std::string> names);

    // The user's column settings, by column name.
    [[nodiscard]] const std::set<std::string>& hiddenByUser() const { return m_hiddenByUser; }
    [[nodiscard]] const std::vector<std::string>& orderByUser() const { return m_orderByUser; }
    void setColumnsByUser(std::set<std::string> hidden, std::vector<std::string> order);
    void toggleColumn(const std::string& name);

    /// The selected rows as indices into the Table, in display order.
    [[nodiscard]] RowIndices selectedTableRows() const;
    /// All columns that the user has not hidden.
    [[nodiscard]] std::vector<std::size_t> chosenColumns() const;
    /// In display order.
    [[nodiscard]] std::vector<std::size_t> visibleColumns() const;
    /// The first column while the others are scrolled under it, or else -1.
    [[nodiscard]] int frozenColumn() const;
    /// The column that is visible at `x`, which may be the frozen column.
    [[nodiscard]] int columnUnder(int x) const;

    [[nodiscard]] QModelIndex indexAt(const QPoint& point) const override;
    void scrollTo(const QModelIndex& index, ScrollHint hint = EnsureVisible) override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void paintFrozenColumn(QPainter& painter, int column) const;
    void orderColumns();
    void rememberOrder();
    void sizeColumns();
    void fitToViewport();

    TableModel* m_model;
    QString m_emptyText;
    std::vector<std::string> m_leading;
    std::set<std::string> m_hiddenByUser;
    std::vector<std::string> m_orderByUser;
    std::vector<int> m_contentWidths;
    QTimer m_staleTimer;
    bool m_isDimmed = false;
    /// True while the view resizes its own columns, so that the changes are not taken for the user's.
    bool m_isSizing = false;
    bool m_wasSizedByUser = false;
};

} // namespace kernlane

#pragma once

#include "views/table/table_model.h"

#include <QTableView>
#include <QTimer>

#include <set>

namespace kernlane {

/// Shows a ShownTable: its columns' order, width and visibility, and a sentence when it has no rows. The first column
/// stays in sight.
class TableView : public QTableView {
    Q_OBJECT

public:
    static constexpr int cellPadding = 6;

    explicit TableView(QWidget* parent = nullptr);

    void setShown(ShownTable shown);
    [[nodiscard]] const ShownTable& shown() const { return m_model->shown(); }
    /// Another table is on its way. If that takes a while, this one is dimmed.
    void markStale();
    [[nodiscard]] bool isDimmed() const { return m_isDimmed; }
    void setEmptyText(const QString& text);
    /// The columns with these names are shown first. Exports keep the table's own order.
    void setLeadingColumns(std::vector<std::string> names);

    // What the user chose, by the columns' names.
    [[nodiscard]] const std::set<std::string>& hiddenByUser() const { return m_hiddenByUser; }
    [[nodiscard]] const std::vector<std::string>& orderByUser() const { return m_orderByUser; }
    void setColumnsByUser(std::set<std::string> hidden, std::vector<std::string> order);
    void toggleColumn(const std::string& name);

    /// Rows of the Table, from top to bottom.
    [[nodiscard]] RowIndices selectedTableRows() const;
    /// All but those that the user hid.
    [[nodiscard]] std::vector<std::size_t> chosenColumns() const;
    /// From left to right.
    [[nodiscard]] std::vector<std::size_t> visibleColumns() const;
    /// The first, while the others are scrolled under it; else -1.
    [[nodiscard]] int frozenColumn() const;
    /// The one that is seen at `x`.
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
    /// The header's changes are ours, and not the user's.
    bool m_isSizing = false;
    bool m_wasSizedByUser = false;
};

} // namespace kernlane

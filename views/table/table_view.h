#pragma once

#include "views/table/table_model.h"

#include <QTableView>

#include <set>

namespace kernlane {

/// Shows a ShownTable: its columns' order, width and visibility, and a sentence when it has no rows.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(QWidget* parent = nullptr);

    void setShown(ShownTable shown);
    [[nodiscard]] const ShownTable& shown() const { return m_model->shown(); }
    void setEmptyText(const QString& text);
    /// The columns with these names are shown first. Exports keep the table's own order.
    void setLeadingColumns(std::vector<std::string> names);

    /// Rows of the Table, from top to bottom.
    [[nodiscard]] RowIndices selectedTableRows() const;
    /// All but those that the user hid.
    [[nodiscard]] std::vector<std::size_t> chosenColumns() const;
    /// From left to right.
    [[nodiscard]] std::vector<std::size_t> visibleColumns() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void orderColumns();
    void sizeColumns();
    void fitToViewport();
    void showColumnMenu(QPoint position);

    TableModel* m_model;
    QString m_emptyText;
    std::vector<std::string> m_leading;
    std::set<std::string> m_hiddenByUser;
    std::vector<int> m_contentWidths;
    bool m_isSizing = false;
    bool m_wasSizedByUser = false;
};

} // namespace kernlane
